/**
 * A branch is named by its task's key, and a clone may serve two projects of one key in turn. Each task's branch is
 * therefore marked with its project in git's config, where the mark follows a renaming and goes with a deletion.
 */
import { Refusal } from "@handback/protocol/refusal";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { taskBranches } from "@handback/protocol/worktrees/branch-names";
import type { Git } from "./git.ts";
import type { Branch, WorktreeContext } from "./list.ts";
import { findTaskBranch } from "./task-branch.ts";

export interface BranchClaim {
  /** Only its first 8 digits count, since an import keeps those. */
  projectId?: string;
  /** The project for which that task last ran in the repository. It decides for a branch that has no mark. */
  lastProjectOf?(task: string, top: string): string | undefined;
  /** Whether a session runs in the worktree at that path. */
  isInUse?(path: string): boolean;
}

const markOf = (branch: string): string => `branch.${branch}.handbackProject`;
const asideName = (branch: string, owner: string): string => `${branch}.of-${owner}`;

/** A config that cannot be written does not stop a launch. */
export async function markBranch(git: Git, branch: string, { projectId }: BranchClaim): Promise<void> {
  if (projectId) await git.attempt("config", "--local", markOf(branch), shortId(projectId));
}

async function setAside(context: WorktreeContext, branch: string, owner: string, claim: BranchClaim): Promise<string> {
  const { git } = context.repository;
  const holder = context.entries.find(({ worktree }) => worktree.branch === branch);
  // That project still has a folder in this repository.
  if (holder?.withheld === "foreign")
    throw new Refusal("conflict", `${branch} is checked out in another project's worktree.`);
  if (holder && claim.isInUse?.(holder.worktree.path)) {
    const problem = `${branch} holds the work of another project with this key, whose session runs in ${holder.worktree.path}.`;
    throw new Refusal("conflict", `${problem} Stop that session first.`);
  }
  const name = asideName(branch, owner);
  await git.run("branch", "--move", "--", branch, name);
  return `${branch} held the work of another project with this key. That branch is now ${name}.`;
}

/**
 * Renames the branches of these tasks that are another project's, and gives this project's own their names back.
 * Returns a remark on each branch that it renamed.
 */
export async function claimBranches(
  context: WorktreeContext,
  branches: Branch[],
  tasks: string[],
  claim: BranchClaim,
): Promise<string[]> {
  if (!claim.projectId) return [];
  const { git, top } = context.repository;
  const own = shortId(claim.projectId);
  const remarks: string[] = [];
  for (const task of new Set(tasks)) {
    const branch = findTaskBranch(branches, task)?.name;
    if (branch) {
      const mark = (await git.attempt("config", "--local", "--get", markOf(branch))).output.trim();
      const owner = shortId(mark || (claim.lastProjectOf?.(task, top) ?? own));
      if (!mark) await markBranch(git, branch, { projectId: owner });
      if (owner === own) continue;
      remarks.push(await setAside(context, branch, owner, claim));
    }
    const name = taskBranches(task).find((each) =>
      branches.some((other) => !other.remote && other.name === asideName(each, own)),
    );
    if (!name) continue;
    await git.run("branch", "--move", "--", asideName(name, own), name);
    remarks.push(`${task} has its branch ${name} back.`);
  }
  return remarks;
}
