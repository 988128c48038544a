/** What to know of a task's base and prerequisites before it starts. The dialog, the command and the tool all say this. */
import type { PrerequisiteWork, StartAction } from "../commands/order.ts";
import type { BaseBranch, ComputerDescription } from "../link/description.ts";
import { count } from "../wording.ts";
import { taskBranches } from "../worktrees/branch-names.ts";

export type RepositoryOverview = ComputerDescription["folders"][number]["repository"];

export function repositoryOn(description: ComputerDescription | null, projectId: string): RepositoryOverview {
  return description?.folders.find((entry) => entry.projectId === projectId)?.repository;
}

/** Whether the start goes on in a worktree that the task already has. */
export function hasWorktree(repository: RepositoryOverview, { task }: StartAction): boolean {
  return repository?.worktrees.some(({ branch }) => branch && taskBranches(task.key).includes(branch)) ?? false;
}

/** The branch that a new worktree would begin at, as far as the computer has said. */
export function expectedBase(repository: RepositoryOverview, action: StartAction): BaseBranch | undefined {
  if (action.where === "cloud" || hasWorktree(repository, action)) return undefined;
  return repository?.bases?.find(({ name }) => name === (action.base ?? repository.defaultBase));
}

/** For whoever is asked to allow a start. It is empty if the order leaves everything to the computer. */
export function describeBase({ base, fromUpstream, allowMissing }: StartAction): string {
  const said = [base, fromUpstream && "from its upstream", allowMissing && "even without a prerequisite's work"];
  return said.some(Boolean) ? [base ?? "The usual one", ...said.slice(1)].filter(Boolean).join(", ") : "";
}

export function describeLag({ name, lag }: BaseBranch): string | undefined {
  if (!lag) return undefined;
  const own = lag.ahead > 0 ? `, which lacks ${count(lag.ahead, "commit")} of ${name}` : "";
  return `${name} is ${count(lag.behind, "commit")} behind ${lag.upstream}${own}.`;
}

export function workElsewhere({ prerequisiteWork = [] }: StartAction, computerId: string): PrerequisiteWork[] {
  return prerequisiteWork.filter((work) => work.computerId !== computerId);
}

export function isUnpushed({ state }: PrerequisiteWork): boolean {
  return state === "unmerged" || state === "conflicting";
}

/** A start fails without this work, unless its order has `allowMissing`. */
export function isRequired(work: PrerequisiteWork): boolean {
  return isUnpushed(work) || work.state === "pushed";
}

export function describeElsewhere(work: PrerequisiteWork): string {
  const { task, computerName, state, base } = work;
  const where = computerName ?? "another computer";
  if (isUnpushed(work)) return `The work of ${task} lies unmerged on ${where}, and has not been pushed.`;
  if (state === "pushed") return `The work of ${task} was pushed from ${where}, and is fetched at the start.`;
  const branch = base ?? "its base";
  if (state === "merged")
    return `${task} was merged on ${where}. Its work arrives once ${branch} is pushed and pulled.`;
  return `${task} ran on ${where}. Whatever it changed arrives only if it was pushed.`;
}
