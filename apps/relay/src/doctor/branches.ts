/** Checks that a project's tasks could each get a branch and a worktree. */
import { parseTaskKey } from "@handback/protocol/tasks/keys";
import { messageOf } from "../printable.ts";
import type { ProjectFolder } from "../store/project-folders.ts";
import { findBase } from "../worktrees/bases.ts";
import { checkWorktreesFolder } from "../worktrees/create.ts";
import type { Environment } from "../worktrees/git.ts";
import { listBranches } from "../worktrees/list.ts";
import { findRepository } from "../worktrees/repository.ts";
import { nameTaskBranch } from "../worktrees/task-branch.ts";
import { broken, type Finding } from "./finding.ts";

export async function checkBranches(
  check: string,
  project: ProjectFolder,
  environment: Environment,
): Promise<Finding[]> {
  if (project.isolate === "off") return [];
  try {
    const repository = await findRepository(project.folder, environment);
    const branches = repository ? await listBranches(repository, []) : [];
    if (project.base) findBase(branches, project.base);
    if (repository) checkWorktreesFolder(repository.top);
    // A branch can be in the way of all tasks, or of the one that it names.
    const named = branches.map(({ localName }) => localName.split("/")[1]?.toUpperCase() ?? "");
    const tasks = new Set([
      `${project.key}-1`,
      ...named.filter((key) => parseTaskKey(key)?.projectKey === project.key),
    ]);
    for (const task of tasks) nameTaskBranch(branches, task);
    return [];
  } catch (error) {
    return [broken(check, messageOf(error), null)];
  }
}
