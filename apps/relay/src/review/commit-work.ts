/** Commits what an agent left uncommitted on its own branch, so that another task can build on it. */
import { Refusal } from "@handback/protocol/refusal";
import { isActive } from "@handback/protocol/sessions/vocabulary";
import { isWithin } from "../store/project-folders.ts";
import { adoptCommit, whyNotCommit, writeCommit } from "./commit.ts";
import { type ComparisonParts, findComparison, withScratch } from "./comparison.ts";
import { takeSnapshot } from "./snapshot.ts";
import { whyWorkIsUnfit } from "./unfit-work.ts";

/** It needs the repository's turn. Answers false if a task's agent is still at work in that worktree, or none ran there. */
export async function commitWork(parts: ComparisonParts, path: string): Promise<boolean> {
  const worktreeId = await parts.repositories.worktreeIdAt(path);
  const sessions = parts.records
    .list()
    .filter((record) => record.brief && record.worktreeId === worktreeId && isWithin(path, record.folder));
  const [session] = sessions;
  if (!session || sessions.some(({ state, process }) => isActive(state) && process !== "ended")) return false;
  const comparison = await findComparison(parts, session.sessionId);
  const snapshot = await withScratch(parts.paths.reviews, (scratch) => takeSnapshot(comparison, scratch));
  const problem =
    whyNotCommit(comparison, snapshot) ??
    (await whyWorkIsUnfit(comparison, snapshot, "commit")) ??
    (await adoptCommit(comparison, snapshot, await writeCommit(comparison, snapshot)));
  if (problem) throw new Refusal("conflict", problem);
  return true;
}
