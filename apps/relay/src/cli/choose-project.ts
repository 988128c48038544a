/** Which project and workspace a command means. */
import { realpathSync } from "node:fs";
import { Refusal } from "@handback/protocol/refusal";
import { parseTaskKey } from "@handback/protocol/tasks/keys";
import { type ProjectFolder, ProjectFolders } from "../store/project-folders.ts";
import { commandLine, paths } from "./context.ts";

export interface ProjectOptions {
  project?: string;
  workspace?: string;
}

/** The one named, else the one whose folder this is, else the only one. */
export function chooseProject(typedKey: string | undefined): ProjectFolder {
  const projects = new ProjectFolders(paths);
  if (typedKey !== undefined) return projects.named(typedKey);
  const all = projects.list();
  const found = projects.holding(realpathSync(".")) ?? (all.length === 1 ? all[0] : undefined);
  if (found) return found;
  const mend =
    all.length > 0
      ? `Name one with --project: ${all.map(({ key }) => key).join(", ")}.`
      : `To make it one, run: ${commandLine("project add")}`;
  throw new Refusal("invalid_input", `This folder is no project's. ${mend}`);
}

/** As the server's calls take them. A project that is named needs no folder on this computer. */
export function projectTarget({ project, workspace }: ProjectOptions): { project: string; workspace?: string } {
  if (project !== undefined && workspace !== undefined) return { project, workspace };
  const here = project === undefined ? chooseProject(undefined) : new ProjectFolders(paths).withKey(project);
  return { project: here?.key ?? project ?? "", workspace: workspace ?? here?.workspaceId };
}

/** What a list covers: the project named, else the one whose folder that is, else every project of this computer's workspaces. */
export function listingTargets({ project, workspace }: ProjectOptions, folder: string): ProjectOptions[] {
  if (workspace !== undefined) return [{ project, workspace }];
  const projects = new ProjectFolders(paths);
  const here = project === undefined ? projects.holding(realpathSync(folder)) : projects.withKey(project, folder);
  if (here || project !== undefined) return [{ project: here?.key ?? project, workspace: here?.workspaceId }];
  const workspaces = [...new Set(projects.list().map(({ workspaceId }) => workspaceId))];
  return workspaces.length > 0 ? workspaces.map((id) => ({ workspace: id })) : [{}];
}

/** The id of the workspace whose project on this computer has the task's key. */
export function workspaceOf(task: string, folder?: string): string | undefined {
  return new ProjectFolders(paths).withKey(parseTaskKey(task)?.projectKey ?? "", folder)?.workspaceId;
}
