/** Works out what the merge of a pull request means for its task. It moves no branch of the user's. */
import type { PullRequestStatus } from "@handback/protocol/pull-requests/status";
import { type ComparisonParts, targetFolderOf } from "../review/comparison.ts";
import type { Standings } from "../review/standings.ts";
import type { SeenWork, SessionRecord } from "../sessions/records.ts";
import { requireProject } from "../store/project-folders.ts";
import { Git } from "../worktrees/git.ts";
import type { Followed } from "./followed.ts";
import type { Sighting } from "./read-pull-requests.ts";

async function holdsWork(git: Git, merged: string, pushed: string, { head, tree }: SeenWork): Promise<boolean> {
  const treeOf = (commit: string): Promise<string | undefined> => git.resolve(`${commit}^{tree}`);
  const mergedTree = await treeOf(merged);
  // A head that is unknown here was made on GitHub, on top of the last push.
  if (!mergedTree) return tree === (await treeOf(pushed));
  return tree === mergedTree || (tree === (await treeOf(head)) && (await git.contains(merged, head)));
}

/** Notes the work as merged if all of it was. Returns why the task is not done by that, if it is not. */
export async function settleMerge(
  parts: ComparisonParts & { standings: Standings },
  record: SessionRecord,
  { base, pushed }: Followed,
  { baseRefName, headRefOid, mergeCommit, mergedBy }: Sighting,
): Promise<PullRequestStatus["caveat"]> {
  if (baseRefName !== base) return "other_base";
  await parts.standings.check(record);
  const folder = targetFolderOf(requireProject(parts, record.project), record);
  const git = Git.at(folder, await parts.environments.general()).with({ GIT_NO_REPLACE_OBJECTS: "1" });
  const work = record.seenWork;
  if (!work || !(await holdsWork(git, headRefOid, pushed, work))) return "later_work";
  if (mergeCommit) {
    const mergedAt = { branch: base, commit: mergeCommit.oid, isRemote: true };
    parts.standings.noteDelivery(record.sessionId, { ...work, base: work.head }, { mergedAt });
  }
  return mergedBy?.__typename === "User" ? undefined : "not_a_person";
}
