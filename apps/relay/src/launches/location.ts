/** Where a launch runs: in its project's folder, its task's, a worktree, or wherever its session ran before. */

import type { LaunchAction } from "@handback/protocol/commands/actions";
import { Refusal } from "@handback/protocol/refusal";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import type { Brief } from "@handback/protocol/tasks/brief";
import { DEFAULT_WORKTREE } from "@handback/protocol/worktrees/vocabulary";
import { placeOf, taskOf } from "../policy/launch-action.ts";
import { messageOf } from "../printable.ts";
import type { Environments } from "../programs/environment.ts";
import type { SessionRecords } from "../sessions/records.ts";
import type { Log } from "../store/log.ts";
import { checkFolder, type ProjectFolder, requireProject } from "../store/project-folders.ts";
import { Git } from "../worktrees/git.ts";
import type { Worktree } from "../worktrees/list.ts";
import { sameName } from "../worktrees/names.ts";
import { findWorktree, type WorktreeParts } from "../worktrees/repositories.ts";
import type { Setups } from "../worktrees/setups.ts";

export type LocationParts = WorktreeParts & {
  records: SessionRecords;
  setups: Setups;
  environments: Environments;
  log: Log;
};

export interface Location {
  folder: string;
  /** Its name. Left out for the project's or the task's own folder. */
  worktree?: string;
  worktreeId?: string;
  /** As in a session's record. */
  startCommit?: string | null;
  base?: string;
  /** The task is to run in a worktree of this folder, if it is in a repository. */
  isToIsolate?: boolean;
  /** The name of the worktree that the session ran in before, which has gone. */
  lostWorktree?: string;
}

function locationIn({ name, folder, health }: Worktree): Location {
  if (health !== "clean") throw new Refusal("conflict", `The worktree ${name} is ${health}, so nothing can run there.`);
  return { folder: checkFolder(folder), worktree: name === DEFAULT_WORKTREE ? undefined : name };
}

function taskFolder({ program }: LocationParts, project: ProjectFolder, { key }: Brief): string {
  try {
    return checkFolder(project.taskFolders[key] ?? project.folder);
  } catch (error) {
    const mend = `It is the folder of ${key}. To use the project's instead, run:\n${program} task-folder ${key}`;
    throw new Refusal("conflict", `${messageOf(error)} ${mend}`);
  }
}

/** The user's own checkout, whichever worktree of it the launch runs in. */
export function usersFolderOf(parts: LocationParts, action: LaunchAction): string {
  const { folder, taskFolders } = requireProject(parts, action.project);
  return taskFolders[taskOf(action)?.key ?? ""] ?? folder;
}

export function pendingSetup(
  { setups, projects }: LocationParts,
  projectId: string,
  folder: string,
): string | undefined {
  return (setups.isPending(folder) && projects.find(projectId)?.setup) || undefined;
}

/** Another worktree may have been made in the same folder since, or the folder may have lost its link to git. */
async function isStillThere({ repositories }: LocationParts, { folder, worktreeId }: Location): Promise<boolean> {
  return worktreeId !== undefined && worktreeId === (await repositories.worktreeIdAt(folder));
}

/** Changes nothing, so it is safe for a launch that has yet to be allowed. */
export async function findLocation(parts: LocationParts, action: LaunchAction): Promise<Location> {
  const project = requireProject(parts, action.project);
  if (action.type === "new_session") {
    const isDefault = sameName(action.worktree, DEFAULT_WORKTREE);
    return isDefault ? { folder: project.folder } : locationIn(await findWorktree(parts, project, action.worktree));
  }
  const earlier = action.type === "start" ? undefined : parts.records.get(action.sessionId);
  if (earlier && (!earlier.worktree || (await isStillThere(parts, earlier)))) {
    const { worktree, worktreeId, startCommit, base } = earlier;
    return { folder: checkFolder(earlier.folder), worktree, worktreeId, startCommit, base };
  }
  if (!action.task) {
    const gone = `The worktree that session ${shortId(earlier?.sessionId ?? "")} ran in is gone. Start a new session.`;
    throw new Refusal("conflict", gone);
  }
  // A vendor's cloud starts from a branch that was pushed, which a task's new one is not.
  const isToIsolate = project.isolate === "on" && placeOf(action) !== "cloud";
  return {
    folder: taskFolder(parts, project, action.task),
    isToIsolate,
    lostWorktree: earlier?.worktree,
    base: earlier?.base,
  };
}

/** Only for a launch that was allowed. */
export async function prepareLocation(parts: LocationParts, action: LaunchAction, found: Location): Promise<Location> {
  const location = await isolate(parts, action, found);
  return location.worktree
    ? { ...location, worktreeId: await parts.repositories.identifyWorktreeAt(location.folder) }
    : location;
}

/** For a session's record. */
export async function findStartCommit(parts: LocationParts, location: Location): Promise<Location["startCommit"]> {
  if (location.worktree || location.startCommit !== undefined) return location.startCommit;
  const git = Git.at(location.folder, await parts.environments.general());
  // A launch in a plain folder needs no git.
  return git.head().catch(() => undefined);
}

/** Makes the task's worktree if it has none. */
async function isolate(parts: LocationParts, action: LaunchAction, location: Location): Promise<Location> {
  const { repositories, setups, log } = parts;
  const task = taskOf(action);
  if (!task || !location.isToIsolate) return location;
  const project = requireProject(parts, action.project);
  const worktrees = await (location.folder === project.folder
    ? repositories.of(project)
    : repositories.ofTaskFolder(project, location.folder, task.id));
  const dependencies = action.type === "start" ? action.buildsOn : [];
  const found = await worktrees.forTask({
    task: task.key,
    dependencies,
    copy: project.copy,
    lostWorktree: location.lostWorktree,
    onMade: (folder) => setups.markPending(folder),
  });
  if (!found) return location;
  if (found.saved)
    log(`The worktree of ${task.key} was missing or half made. What git held of it is in ${found.saved.ref}.`);
  if (found.isNew) await repositories.refresh(project.id);
  return { ...locationIn(found.worktree), base: found.origin.base ?? location.base };
}
