/** Where a launch runs: in its project's folder, its task's, a worktree, or wherever its session ran before. */

import { existsSync } from "node:fs";
import type { LaunchAction } from "@handback/protocol/commands/actions";
import type { StartAction } from "@handback/protocol/commands/order";
import type { BaseBranch } from "@handback/protocol/link/description";
import { Refusal } from "@handback/protocol/refusal";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import type { Brief } from "@handback/protocol/tasks/brief";
import { parseTaskKey } from "@handback/protocol/tasks/keys";
import { workElsewhere } from "@handback/protocol/tasks/starting-point";
import { DEFAULT_WORKTREE } from "@handback/protocol/worktrees/vocabulary";
import { placeOf, taskOf } from "../policy/launch-action.ts";
import { messageOf } from "../printable.ts";
import type { Environments } from "../programs/environment.ts";
import type { SessionRecords } from "../sessions/records.ts";
import type { Log } from "../store/log.ts";
import { pairingFile } from "../store/pairing.ts";
import type { Paths } from "../store/paths.ts";
import { checkFolder, isWithin, type ProjectFolder, requireProject } from "../store/project-folders.ts";
import { Git } from "../worktrees/git.ts";
import type { Worktree } from "../worktrees/list.ts";
import { sameName } from "../worktrees/names.ts";
import type { ProjectWorktrees } from "../worktrees/project-worktrees.ts";
import { findWorktree, type WorktreeParts } from "../worktrees/repositories.ts";
import type { Setups } from "../worktrees/setups.ts";
import type { TaskRequest } from "../worktrees/task-worktree.ts";
import { appTaskOf, hostOf } from "./app-launch.ts";
import { followMovedSessions } from "./moved-sessions.ts";

export type LocationParts = WorktreeParts & {
  paths: Paths;
  records: SessionRecords;
  setups: Setups;
  environments: Environments;
  log: Log;
} & Pick<TaskRequest, "commitWork">;

export interface Location {
  folder: string;
  /** Its name. Left out for the project's or the task's own folder. */
  worktree?: string;
  worktreeId?: string;
  /** As in a session's record. */
  startCommit?: string | null;
  base?: string;
  builtOn?: string[];
  remarks?: string[];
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
  const task = taskOf(action) ?? appTaskOf(parts, action) ?? hostOf(parts, action)?.brief;
  return taskFolders[task?.key ?? ""] ?? folder;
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

/** Makes nothing, so it is safe for a launch that has yet to be allowed. */
export async function findLocation(parts: LocationParts, action: LaunchAction): Promise<Location> {
  const project = requireProject(parts, action.project);
  const host = hostOf(parts, action);
  if (action.type === "new_session" && !(host && sameName(action.worktree, host.worktree ?? DEFAULT_WORKTREE))) {
    const isDefault = sameName(action.worktree, DEFAULT_WORKTREE);
    return isDefault ? { folder: project.folder } : locationIn(await findWorktree(parts, project, action.worktree));
  }
  const earlier = "sessionId" in action ? parts.records.get(action.sessionId) : host;
  if (earlier?.worktree && !existsSync(earlier.folder)) await followMovedSessions(parts, project);
  if (earlier && (!earlier.worktree || (await isStillThere(parts, earlier)))) {
    const { worktree, worktreeId, startCommit, base } = earlier;
    return { folder: checkFolder(earlier.folder), worktree, worktreeId, startCommit, base };
  }
  if (action.type === "second_opinion") {
    throw new Refusal("conflict", `The worktree of ${action.taskKey} is gone, so there is no work to judge.`);
  }
  if (!("task" in action && action.task)) {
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

function worktreesAt(
  { repositories }: LocationParts,
  project: ProjectFolder,
  folder: string,
  task: Brief,
): Promise<ProjectWorktrees> {
  return folder === project.folder ? repositories.of(project) : repositories.ofTaskFolder(project, folder, task.id);
}

/** A task's own folder may be another repository, or have been chosen for its branch. */
function baseSetting(project: ProjectFolder, { folder }: Location): string | undefined {
  return (folder === project.folder && project.base) || undefined;
}

/** A task with no worktree works on whatever its folder has checked out, so that must be its base. */
async function checkBaseInPlace(parts: LocationParts, action: StartAction, location: Location): Promise<void> {
  const project = requireProject(parts, action.project);
  const base = action.base ?? baseSetting(project, location);
  const problem = `${action.task.key} gets no worktree here, so it cannot start from`;
  if (action.fromUpstream) throw new Refusal("conflict", `${problem} an upstream. Pull in ${location.folder} instead.`);
  if (base === undefined) return;
  const [own] = await (await worktreesAt(parts, project, location.folder, action.task)).list();
  if (own?.branch === base) return;
  const mend = `Check that branch out in ${location.folder}, or clear the ${action.base ? "task's" : "project's"} base.`;
  throw new Refusal("conflict", `${problem} its base ${base}. ${mend}`);
}

/** Refuses a base that the start cannot have. Returns the one that a new branch would begin at, and makes nothing. */
export async function checkBase(
  parts: LocationParts,
  action: StartAction,
  location: Location,
): Promise<BaseBranch | undefined> {
  if (!location.isToIsolate) return void (await checkBaseInPlace(parts, action, location));
  const project = requireProject(parts, action.project);
  const worktrees = await worktreesAt(parts, project, location.folder, action.task);
  return worktrees.baseFor(action.task.key, action.base ?? baseSetting(project, location));
}

/** What only a start says of where the task's branch begins. */
function startingPoint({ records, paths, commitWork }: LocationParts, action: StartAction): Partial<TaskRequest> {
  const { base, fromUpstream, allowMissing, buildsOn } = action;
  // They become parts of branches' names.
  if (!buildsOn.every(parseTaskKey)) throw new Refusal("invalid_input", "A prerequisite's key is not a key.");
  const landings = records.list().flatMap(({ project, brief, seenWork }) => {
    const isPrerequisite = project.id === action.project.id && buildsOn.includes(brief?.key ?? "");
    if (!isPrerequisite || !seenWork?.mergedAt) return [];
    const { commit, branch, isRemote } = seenWork.mergedAt;
    return { tree: seenWork.tree, at: commit, remoteBranch: isRemote ? branch : undefined };
  });
  const elsewhere = workElsewhere(action, pairingFile(paths).read()?.computerId ?? "");
  return { base, fromUpstream, allowMissing, dependencies: buildsOn, elsewhere, landings, commitWork };
}

/** Makes the task's worktree if it has none. */
async function isolate(parts: LocationParts, action: LaunchAction, location: Location): Promise<Location> {
  const { repositories, records, setups, log } = parts;
  const task = taskOf(action);
  if (!task) return location;
  const project = requireProject(parts, action.project);
  const found =
    location.isToIsolate &&
    (await (
      await worktreesAt(parts, project, location.folder, task)
    ).forTask({
      task: task.key,
      projectId: project.id,
      lastProjectOf: (key, top) =>
        records.list().find(({ brief, worktree, folder }) => brief?.key === key && worktree && isWithin(top, folder))
          ?.project.id,
      defaultBase: location.base ?? baseSetting(project, location),
      ...(action.type === "start" && startingPoint(parts, action)),
      copy: project.copy,
      lostWorktree: location.lostWorktree,
      onMade: (folder) => setups.markPending(folder),
      isInUse: (path) => records.withProcess("live").some(({ folder }) => isWithin(path, folder)),
    }));
  if (!found) {
    if (action.type === "start") await checkBaseInPlace(parts, action, location);
    return location;
  }
  const { worktree, origin, remarks } = found;
  if (found.saved)
    log(`The worktree of ${task.key} was missing or half made. What git held of it is in ${found.saved.ref}.`);
  if (found.isNew) await repositories.refresh(project.id);
  // Its earlier sessions show the same work, so they have the same base.
  for (const record of found.isNew ? [] : records.list()) {
    const isOwn = record.brief?.id === task.id && record.folder === worktree.folder;
    if (isOwn && origin.base && record.base !== origin.base) records.change(record, { base: origin.base });
  }
  const builtOn = origin.prerequisites?.map((prerequisite) => prerequisite.task);
  return { ...locationIn(worktree), base: origin.base ?? location.base, builtOn, remarks };
}
