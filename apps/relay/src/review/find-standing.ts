/** Works out from git whether a session's work is merged, pushed or conflicting, however it came to be so. */
import type { Standing } from "@handback/protocol/review/changes";
import type { WorkState } from "@handback/protocol/review/vocabulary";
import type { SeenWork, SessionRecord } from "../sessions/records.ts";
import { requireProject } from "../store/project-folders.ts";
import type { Git } from "../worktrees/git.ts";
import { taskBranch } from "../worktrees/names.ts";
import { branchOf, type Checkout } from "./checkout.ts";
import { type ComparisonParts, divertObjects, findComparison, openComparison, targetFolderOf } from "./comparison.ts";
import { takeSnapshot } from "./snapshot.ts";

type Judgement = { workState: WorkState | null; seenWork: SeenWork | undefined };
export type Finding = Standing & Judgement;

async function resolve(git: Git, name: string): Promise<string | undefined> {
  return (await git.attempt("rev-parse", "--verify", "--quiet", name)).output.trim() || undefined;
}

/** Work counts as merged if merging it would change nothing, so a squash or a cherry-pick counts too. */
async function judge(target: Checkout, work: SeenWork): Promise<Judgement> {
  const { git } = target;
  const { head, tree, mergedAt } = work;
  // Later commits may change the same lines, and the user may check out a branch that lacks the work.
  if (mergedAt && (await git.contains(`refs/heads/${mergedAt.branch}`, mergedAt.commit))) {
    return { workState: "merged", seenWork: work };
  }
  const unknown = { workState: null, seenWork: work };
  const [targetHead, committed] = await Promise.all([git.head(), resolve(git, `${head}^{tree}`)]);
  if (!targetHead || !committed || !(await resolve(git, `${tree}^{tree}`))) return unknown;
  const commit = tree === committed ? head : await git.commit(tree, [head], "Uncommitted work");
  const { status, output } = await git.attempt("merge-tree", "--write-tree", "--no-messages", "-z", targetHead, commit);
  const [result] = output.split("\0");
  if (!result) return unknown;
  if (status === 0 && result === (await resolve(git, `${targetHead}^{tree}`))) {
    const branch = await branchOf(target);
    return {
      workState: "merged",
      seenWork: { ...work, mergedAt: branch ? { branch, commit: targetHead } : undefined },
    };
  }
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
async function judgeEarlier(target: Checkout, seenWork: SeenWork | undefined): Promise<Judgement> {
  const earlier = seenWork && (await judge(target, seenWork));
  return earlier?.workState === "merged" ? earlier : { workState: null, seenWork };
}

async function judgeWorktree(parts: ComparisonParts, record: SessionRecord, scratch: string): Promise<Judgement> {
  const comparison = await divertObjects(await findComparison(parts, record.sessionId), scratch);
  const { target } = comparison;
  const snapshot = await takeSnapshot(comparison, scratch);
  const hasChanges = snapshot.tree !== (await resolve(target.git, `${snapshot.base}^{tree}`));
  return hasChanges ? judge(target, updated(record.seenWork, snapshot)) : judgeEarlier(target, record.seenWork);
}

/** The worktree is gone. Its task's branch speaks for it if that has moved on, and otherwise the work last seen. */
async function judgeRemains(target: Checkout, seenWork: SeenWork | undefined, tip?: string): Promise<Judgement> {
  const { git } = target;
  if (!tip || tip === seenWork?.head) return seenWork ? judge(target, seenWork) : { workState: null, seenWork };
  const hasChanges = (await git.attempt("diff-tree", "--quiet", "--merge-base", "HEAD", tip)).status === 1;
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
  const { target } = await divertObjects(inPlace, scratch);
  const tip = brief ? await resolve(target.git, `refs/heads/${taskBranch(brief.key)}`) : undefined;
  const isReplaceable = tip !== undefined || (brief !== null && project.isolate === "off");
  return {
    ...(await judgeRemains(target, record.seenWork, tip)),
    worktreeState: isReplaceable ? "replaceable" : "gone",
  };
}
