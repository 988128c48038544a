/** Refs that keep a session's work, as it was at each review, from git's garbage collection. They last as long as its worktree. */
import { worktreeIdIn } from "./identity.ts";
import { recordsByPath } from "./list.ts";
import type { Repository } from "./repository.ts";

const PREFIX = "refs/handback/reviews/";

export function reviewRefsOf(worktreeId: string, sessionId: string): string {
  return `${PREFIX}${worktreeId}/${sessionId}/`;
}

/** Deletes those of every worktree that is gone, also one that was removed with git. */
export async function dropLeftReviews(repository: Repository): Promise<void> {
  const { git, common } = repository;
  const refs = (await git.run("for-each-ref", "--format=%(refname)", PREFIX)).split("\n").filter(Boolean);
  const present = [common, ...recordsByPath(repository).values()].map(worktreeIdIn);
  const left = refs.filter((ref) => !present.includes(ref.slice(PREFIX.length).split("/")[0]));
  // A ref that is locked now goes the next time.
  if (left.length > 0) await git.attemptBytes(["update-ref", "--stdin"], left.map((ref) => `delete ${ref}\n`).join(""));
}
