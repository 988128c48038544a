/** Works out from git whether a session's work is merged, pushed or conflicting, however it came to be so. */
import type { Standing } from "@handback/protocol/review/changes";
import type { WorkState } from "@handback/protocol/review/vocabulary";
import type { SeenWork, SessionRecord } from "../sessions/records.ts";
import { requireProject } from "../store/project-folders.ts";
import { findLanding, withParts } from "../worktrees/landing.ts";
import { listBranches } from "../worktrees/list.ts";
import { findTaskBranch } from "../worktrees/task-branch.ts";
import { branchOf, type Checkout } from "./checkout.ts";
import { type ComparisonParts, divertObjects, findComparison, openComparison, targetFolderOf } from "./comparison.ts";
import { takeSnapshot } from "./snapshot.ts";

type Judgement = { workState: WorkState | null; seenWork: SeenWork | undefined };
export type Finding = Standing & Judgement;

/** `base` is the task's. Without one, the work is for whichever branch the folder has checked out. */
type Target = Checkout & { base: string | undefined };

function refOf({ base }: Target): string {
  return base === undefined ? "HEAD" : `refs/heads/${base}`;
}

async function judge(target: Target, work: SeenWork): Promise<Judgement> {
  const { git, base } = target;
  const { head, tree, mergedAt } = work;
  if (mergedAt?.isRemote) return { workState: "merged", seenWork: work };
  // The user may check out a branch that lacks the work, and git may have dropped a deleted branch's commits.
  if (mergedAt && (await git.contains(`refs/heads/${base ?? mergedAt.branch}`, mergedAt.commit))) {
    return { workState: "merged", seenWork: work };
  }
  const unknown = { workState: null, seenWork: work };
  const [tip, committed] = await Promise.all([git.resolve(refOf(target)), git.resolve(`${head}^{tree}`)]);
  // A base is often deleted once it has been merged itself.
  if (!tip && mergedAt) return { workState: "merged", seenWork: work };
  if (!tip || !committed || !(await git.resolve(`${tree}^{tree}`))) return unknown;
  const commit = tree === committed ? head : await git.commit(tree, [head], "Uncommitted work");
  const { at, parts } = await findLanding(git, tip, commit);
  if (at) {
    const branch = base ?? (await branchOf(target));
    return { workState: "merged", seenWork: { ...work, mergedAt: branch ? { branch, commit: at } : undefined } };
  }
  const merged = await withParts(git, tip, parts);
  const { status, output } = await git.attempt("merge-tree", "--write-tree", "--no-messages", merged, commit);
  if (!output) return unknown;
  // A remote's branch is often deleted once its pull request is merged, so a push is remembered.
  const isPushed =
    work.isPushed || (await git.run("for-each-ref", "--count=1", "--contains", commit, "refs/remotes")) !== "";
  const workState = isPushed ? "pushed" : status === 0 ? "unmerged" : "conflicting";
  return { workState, seenWork: { head, tree, isPushed } };
}

/** What is known of the same files still holds, whichever commit has them now. */
function updated(seen: SeenWork | undefined, { head, tree }: SeenWork): SeenWork {
  return { ...(seen?.tree === tree && seen), head, tree };
}

/** With no changes left, the earlier ones were merged, or were given up, or there never were any. */
async function judgeEarlier(target: Target, seenWork: SeenWork | undefined): Promise<Judgement> {
  const earlier = seenWork && (await judge(target, seenWork));
  return earlier?.workState === "merged" ? earlier : { workState: null, seenWork };
}

async function judgeWorktree(parts: ComparisonParts, record: SessionRecord, scratch: string): Promise<Judgement> {
  const comparison = await divertObjects(await findComparison(parts, record.sessionId), scratch);
  const target = { ...comparison.target, base: record.base };
  const snapshot = await takeSnapshot(comparison, scratch);
  // The diff leaves out work that was squashed, though this may be the first look at it.
  const isSquashed = snapshot.squashed.includes(snapshot.head) && snapshot.head !== comparison.origin?.start;
  const hasChanges = isSquashed || snapshot.tree !== (await target.git.resolve(`${snapshot.ownBase}^{tree}`));
  return hasChanges ? judge(target, updated(record.seenWork, snapshot)) : judgeEarlier(target, record.seenWork);
}

/** The worktree is gone. Its task's branch speaks for it if that has moved on, and otherwise the work last seen. */
async function judgeRemains(target: Target, seenWork: SeenWork | undefined, tip?: string): Promise<Judgement> {
  const { git } = target;
  if (!tip || tip === seenWork?.head) return seenWork ? judge(target, seenWork) : { workState: null, seenWork };
  const hasChanges = (await git.attempt("diff-tree", "--quiet", "--merge-base", refOf(target), tip)).status === 1;
  if (!hasChanges) return judgeEarlier(target, seenWork);
  return judge(target, updated(seenWork, { head: tip, tree: await git.run("rev-parse", `${tip}^{tree}`) }));
}

/** Changes nothing in the repository. Refuses if that cannot be read. */
export async function findStanding(parts: ComparisonParts, record: SessionRecord, scratch: string): Promise<Finding> {
  const { folder, worktreeId, brief } = record;
  if (worktreeId && worktreeId === (await parts.repositories.worktreeIdAt(folder))) {
    return { ...(await judgeWorktree(parts, record, scratch)), worktreeState: "present" };
  }
  const project = requireProject(parts, record.project);
  const targetFolder = targetFolderOf(project, record);
  const environment = await parts.environments.general();
  const inPlace = await openComparison({
    folder: targetFolder,
    targetFolder,
    environment,
    subject: "",
    worktree: null,
  });
  const target = { ...(await divertObjects(inPlace, scratch)).target, base: record.base };
  const tip = brief ? findTaskBranch(await listBranches(inPlace.repository, []), brief.key)?.commit : undefined;
  const isReplaceable = tip !== undefined || (brief !== null && project.isolate === "off");
  return {
    ...(await judgeRemains(target, record.seenWork, tip)),
    worktreeState: isReplaceable ? "replaceable" : "gone",
  };
}
