/** Each project's folder on this computer. */
import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, sep } from "node:path";
import { type ProjectIdentity, projectIdentity } from "@handback/protocol/commands/order";
import { Refusal } from "@handback/protocol/refusal";
import { PROJECT_KEY } from "@handback/protocol/tasks/keys";
import { z } from "zod";
import { messageOf } from "../printable.ts";
import type { Paths } from "./paths.ts";
import { projectSettings } from "./project-settings.ts";
import { StoredFile } from "./stored-file.ts";

const projectFolder = projectIdentity.extend({
  folder: z.string(),
  ...projectSettings.shape,
  /** By the task's key. */
  taskFolders: z.record(z.string(), z.string()).default({}),
});
export type ProjectFolder = z.output<typeof projectFolder>;

export function expandHome(path: string): string {
  return path.replace(/^~(?=$|[\\/])/, () => homedir());
}

export function isWithin(outer: string, folder: string): boolean {
  return join(folder, sep).startsWith(join(outer, sep));
}

/** The real path of a folder that the user can enter. */
export function checkFolder(given: string): string {
  const folder = expandHome(given);
  if (!isAbsolute(folder)) {
    throw new Refusal("invalid_input", `"${given}" is not a whole path. Give one such as ~/code/shop.`);
  }
  try {
    if (statSync(folder).isDirectory()) {
      accessSync(folder, constants.R_OK | constants.X_OK);
      return realpathSync.native(folder);
    }
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const problem = code === "ENOENT" ? "does not exist" : `cannot be opened (${code})`;
    throw new Refusal("invalid_input", `The folder ${folder} ${problem} on this computer.`);
  }
  throw new Refusal("invalid_input", `${folder} is a file, not a folder.`);
}

export class ProjectFolders {
  private readonly file: StoredFile<ProjectFolder[]>;

  constructor(paths: Paths) {
    this.file = new StoredFile(paths.projects, { version: 1, schema: z.array(projectFolder) });
  }

  list(): ProjectFolder[] {
    return this.file.read() ?? [];
  }

  find(projectId: string): ProjectFolder | undefined {
    return this.list().find(({ id }) => id === projectId);
  }

  named(typedKey: string): ProjectFolder {
    return named(this.list(), typedKey);
  }

  /** Undefined if no project here has that key. */
  withKey(typedKey: string, folder?: string): ProjectFolder | undefined {
    return withKey(this.list(), typedKey, folder);
  }

  holding(folder: string): ProjectFolder | undefined {
    return holding(this.list(), folder);
  }

  /** Its settings stay. */
  async set(project: ProjectIdentity, given: string): Promise<void> {
    const folder = checkFolder(given);
    await this.file.update((all = []) =>
      checkApart([
        ...all.filter(({ id }) => id !== project.id),
        projectFolder.parse({ ...all.find(({ id }) => id === project.id), ...project, folder }),
      ]),
    );
  }

  async change(typedKey: string, changes: (project: ProjectFolder) => Partial<ProjectFolder>): Promise<void> {
    await this.file.update((all = []) => {
      const chosen = named(all, typedKey);
      return checkApart(all.map((project) => (project === chosen ? { ...project, ...changes(project) } : project)));
    });
  }

  async remove(typedKey: string): Promise<void> {
    await this.file.update((all = []) => {
      const chosen = named(all, typedKey);
      return all.filter((project) => project !== chosen);
    });
  }
}

/** The innermost project that holds the folder. */
function holding(all: ProjectFolder[], folder: string): ProjectFolder | undefined {
  const holders = all.filter((project) => isWithin(project.folder, folder));
  return holders.sort((one, other) => other.folder.length - one.folder.length)[0];
}

/** A task's branch and worktree are named by its key, so two workspaces' projects of one key cannot share a folder. */
function checkApart(all: ProjectFolder[]): ProjectFolder[] {
  for (const outer of all) {
    if (all.some((inner) => inner !== outer && inner.key === outer.key && isWithin(outer.folder, inner.folder))) {
      const problem = `Another project ${outer.key}, deleted since or in another workspace, has a folder that overlaps this one`;
      const mend = `Use a separate clone, or run this in that folder first: handback project remove ${outer.key}`;
      throw new Refusal("conflict", `${problem}, and their tasks would share branches. ${mend}`);
    }
  }
  return all;
}

/** Where projects of several workspaces have the key, it means the one that the command is run in. An id also does. */
function withKey(all: ProjectFolder[], typedKey: string, folder: string = "."): ProjectFolder | undefined {
  const key = typedKey.trim().toUpperCase();
  const matches = all.filter((project) => project.key === key || project.id.toUpperCase() === key);
  if (matches.length < 2) return matches[0];
  const here = holding(matches, realpathSync.native(folder));
  if (here) return here;
  const choices = matches.map(({ id, folder }) => `${folder} (${id})`).join(", ");
  const mend = `Run this in the folder of the one you mean: ${choices}.`;
  throw new Refusal("invalid_input", `Several workspaces have a project ${key} on this computer. ${mend}`);
}

function named(all: ProjectFolder[], typedKey: string): ProjectFolder {
  const key = typedKey.trim().toUpperCase();
  const found = withKey(all, key);
  if (found) return found;
  const choices = all.map((project) => project.key).join(", ") || "none";
  throw new Refusal("not_found", `Project ${key} has no folder on this computer. Those that have: ${choices}.`);
}

/** Refuses, saying how to mend it, unless the project has a folder here that can be entered. */
export function requireProject(
  { projects, program }: { projects: ProjectFolders; program: string },
  { id, key }: ProjectIdentity,
): ProjectFolder {
  // It goes in a line that the user is told to paste.
  if (!PROJECT_KEY.test(key)) throw new Refusal("invalid_input", "The project's key is not a key.");
  const mend = `In the project's folder, run:\n${program} project add --key ${key}`;
  const project = projects.find(id);
  if (!project) throw new Refusal("conflict", `Project ${key} has no folder on this computer. ${mend}`);
  try {
    return { ...project, folder: checkFolder(project.folder) };
  } catch (error) {
    throw new Refusal("conflict", `${messageOf(error)} ${mend}`);
  }
}
