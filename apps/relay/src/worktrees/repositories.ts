/** Opens each project's worktrees, and keeps up with what git says of them, whoever changes it. */
import { EventEmitter } from "node:events";
import { type FSWatcher, watch } from "node:fs";
import { join } from "node:path";
import { gitName, type ProjectIdentity } from "@handback/protocol/commands/order";
import { LIMITS } from "@handback/protocol/limits";
import { type ComputerDescription, deletedWorktree } from "@handback/protocol/link/description";
import { isBranchName } from "@handback/protocol/worktrees/branch-names";
import pLimit, { type LimitFunction } from "p-limit";
import { messageOf } from "../printable.ts";
import type { Log } from "../store/log.ts";
import type { Paths } from "../store/paths.ts";
import { type ProjectFolder, type ProjectFolders, requireProject } from "../store/project-folders.ts";
import type { Environment } from "./git.ts";
import { ensureWorktreeId, readWorktreeId } from "./identity.ts";
import type { Worktree } from "./list.ts";
import { ProjectWorktrees } from "./project-worktrees.ts";
import { findRepository } from "./repository.ts";
import type { Setups } from "./setups.ts";

/** What it takes to find a project's worktrees, or to say how to give the project a folder. */
export type WorktreeParts = { program: string; projects: ProjectFolders; repositories: Repositories };
type Parts = { paths: Paths; projects: ProjectFolders; environments: { general(): Promise<Environment> }; log: Log };
type Overview = ComputerDescription["folders"][number]["repository"];

interface Followed {
  folder: string;
  worktrees: Promise<ProjectWorktrees>;
  overview?: Overview;
  stopWatching?: () => void;
  inTurn: LimitFunction;
  problem?: string;
}

/** As many as a description takes. */
const MOST_WORKTREES = 1000;

async function readOverview(worktrees: ProjectWorktrees, project: ProjectFolder | undefined): Promise<Overview> {
  const isNameable = (name: string | null): boolean => name === null || gitName.safeParse(name).success;
  const [listed, branches, deleted, hasCommit] = await Promise.all([
    worktrees.list(),
    worktrees.branches("-committerdate"),
    worktrees.deleted(),
    worktrees.hasCommit(),
  ]);
  const defaultBase = [project?.base, listed[0]?.branch].find((name): name is string => isBranchName(name ?? ""));
  return {
    ...(project?.isolate === "on" && { bases: await worktrees.bases(branches, defaultBase), defaultBase }),
    worktrees: listed
      .filter(({ hidden, name, branch }) => !hidden && isNameable(name) && isNameable(branch))
      .slice(0, MOST_WORKTREES)
      .map(({ name, branch, health, managed, locked }) => ({
        name,
        branch,
        health,
        managed,
        ...(locked && { locked }),
      })),
    ...(!hasCommit && { lacksCommit: true }),
    freeBranches: branches
      .filter(({ name, unavailable }) => !unavailable && isNameable(name))
      .slice(0, LIMITS.list)
      .map(({ name, remote }) => ({ name, mode: remote ? "track_remote" : "existing_local" })),
    deleted: deleted.filter((one) => deletedWorktree.safeParse(one).success).slice(0, LIMITS.list),
  };
}

/** For a folder that is no repository yet. `git init` makes its folder before the files that make it one. */
function watchForGit(folder: string, onChange: () => void): () => void {
  let inner: FSWatcher | undefined;
  const outer = watch(folder, { persistent: false }, (_event, file) => {
    if (file !== ".git") return;
    inner?.close();
    try {
      inner = watch(join(folder, file), { persistent: false }, onChange).on("error", onChange);
    } catch {
      // It has gone again.
    }
    onChange();
  }).on("error", onChange);
  return () => {
    outer.close();
    inner?.close();
  };
}

export class Repositories extends EventEmitter<{ changed: [projectId: string]; followed: [project: ProjectFolder] }> {
  private readonly followed = new Map<string, Followed>();

  constructor(private readonly parts: Parts) {
    super();
    this.setMaxListeners(0);
  }

  of(project: ProjectFolder): Promise<ProjectWorktrees> {
    return this.open(project, project.folder, project.id);
  }

  /** For a task's own folder. In its project's repository, its worktree is one of the project's. */
  async ofTaskFolder(project: ProjectFolder, folder: string, taskId: string): Promise<ProjectWorktrees> {
    const environment = await this.parts.environments.general();
    const [own, projects] = await Promise.all([folder, project.folder].map((at) => findRepository(at, environment)));
    return this.open(project, folder, own?.common === projects?.common ? project.id : taskId);
  }

  async worktreeIdAt(folder: string): Promise<string | undefined> {
    return readWorktreeId(folder, await this.parts.environments.general());
  }

  async identifyWorktreeAt(folder: string): Promise<string | undefined> {
    return ensureWorktreeId(folder, await this.parts.environments.general());
  }

  /** Undefined for a folder that is in no repository. */
  overviewOf(projectId: string): Overview {
    return this.followed.get(projectId)?.overview;
  }

  /** Takes in the projects' folders as they are now. */
  async follow(): Promise<void> {
    const projects = this.parts.projects.list();
    for (const { stopWatching } of this.followed.values()) stopWatching?.();
    const earlier = new Map(this.followed);
    this.followed.clear();
    for (const project of projects) {
      const { id, folder } = project;
      const overview = earlier.get(id)?.folder === folder ? earlier.get(id)?.overview : undefined;
      const { problem } = earlier.get(id) ?? {};
      this.followed.set(id, { folder, overview, problem, worktrees: this.of(project), inTurn: pLimit(1) });
    }
    await Promise.all(projects.map(({ id }) => this.refresh(id)));
    for (const project of projects) this.emit("followed", project);
  }

  /** Never fails. */
  async refresh(projectId: string): Promise<void> {
    const followed = this.followed.get(projectId);
    await followed?.inTurn(async () => {
      try {
        await this.read(projectId, followed);
      } catch (error) {
        const problem = `The worktrees of ${followed.folder} cannot be followed: ${messageOf(error)}`;
        if (problem !== followed.problem) this.parts.log(problem);
        Object.assign(followed, { problem, overview: undefined });
      }
      this.emit("changed", projectId);
    });
  }

  private async open(project: ProjectFolder, folder: string, notesName: string): Promise<ProjectWorktrees> {
    const { environments, paths, projects } = this.parts;
    const pathOf = (name: string): string => join(paths.worktrees, `${name}.json`);
    const others = (): string[] => projects.list().flatMap(({ id }) => (id === project.id ? [] : [pathOf(id)]));
    return new ProjectWorktrees(folder, await environments.general(), pathOf(notesName), others);
  }

  private async read(projectId: string, followed: Followed): Promise<void> {
    const worktrees = await followed.worktrees;
    const onChange = (): void => void this.refresh(projectId);
    const isRepository = await worktrees.isRepository();
    if (!followed.stopWatching || isRepository !== (followed.overview !== undefined)) {
      await worktrees.repair();
      const stop = (await worktrees.watch(onChange)) ?? watchForGit(followed.folder, onChange);
      followed.stopWatching?.();
      followed.stopWatching = stop;
      if (this.followed.get(projectId) !== followed) return stop();
    }
    followed.overview = isRepository ? await readOverview(worktrees, this.parts.projects.find(projectId)) : undefined;
  }
}

export async function findWorktree(parts: WorktreeParts, project: ProjectIdentity, name: string): Promise<Worktree> {
  return (await parts.repositories.of(requireProject(parts, project))).named(name);
}

export async function restoreDeleted(
  { repositories, setups }: { repositories: Repositories; setups: Pick<Setups, "markPending"> },
  project: ProjectFolder,
  id: string,
): Promise<Worktree> {
  const onMade = (folder: string): void => setups.markPending(folder);
  return (await repositories.of(project)).restore({ id, projectKey: project.key, copy: project.copy, onMade });
}
