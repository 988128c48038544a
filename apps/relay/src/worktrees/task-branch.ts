/** Finds a task's branch, or a name for it that none of the repository's branches stands in the way of. */
import { Refusal } from "@handback/protocol/refusal";
import { taskBranches } from "@handback/protocol/worktrees/branch-names";
import type { Branch, Entry, WorktreeContext } from "./list.ts";

export function findTaskBranch(branches: Branch[], task: string): Branch | undefined {
  return taskBranches(task).flatMap((name) => branches.filter((each) => !each.remote && each.name === name))[0];
}

/** The worktree that has the task's branch, or that was made for it and has another checked out now. */
export function findTaskEntry({ entries }: WorktreeContext, task: string): Entry | undefined {
  const names = taskBranches(task);
  return (
    entries.find(({ worktree }) => names.includes(worktree.branch ?? "")) ??
    entries.find(({ note }) => names.includes(note?.taskBranch ?? ""))
  );
}

/** Git keeps branches as files, and some disks ignore letter case. A remote's branch would be in the way of a push. */
function isInTheWay({ localName: other }: Branch, name: string): boolean {
  const [theirs, ours] = [other.split("/"), name.split("/")];
  const index = ours.findIndex((part, at) => part !== theirs[at]);
  if (index < 0) return theirs.length > ours.length;
  return theirs[index] === undefined || theirs[index].toLowerCase() === ours[index];
}

export function nameTaskBranch(branches: Branch[], task: string): string {
  const names = taskBranches(task);
  const obstacles = names.map((name) => branches.find((other) => isInTheWay(other, name)));
  const name = findTaskBranch(branches, task)?.name ?? names[obstacles.indexOf(undefined)];
  if (name) return name;
  const problem = `the branches ${obstacles.map((each) => each?.name).join(" and ")} stand in the way of ${names.join(" and ")}`;
  throw new Refusal("conflict", `${task} can have no branch, since ${problem}. Rename one with \`git branch --move\`.`);
}
