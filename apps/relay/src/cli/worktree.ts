/** `handback worktree`: lists deleted worktrees and restores them. Neither needs the relay or the server. */
import type { DeletedWorktree } from "@handback/protocol/link/description";
import { describeKept } from "@handback/protocol/worktrees/wording";
import { messageOf } from "../printable.ts";
import { type ProjectFolder, ProjectFolders } from "../store/project-folders.ts";
import type { Environment } from "../worktrees/git.ts";
import { Repositories, restoreDeleted } from "../worktrees/repositories.ts";
import { Setups } from "../worktrees/setups.ts";
import { commandLine, type JsonOption, paths, pick, show, table, warn } from "./context.ts";
import { refreshRelay } from "./relay-client.ts";

const projects = new ProjectFolders(paths);
const environments = { general: async (): Promise<Environment> => process.env };
const repositories = new Repositories({ paths, projects, environments, log: warn });

/** One project whose repository cannot be read does not hide the others. */
async function findAll(): Promise<(DeletedWorktree & { project: ProjectFolder })[]> {
  const found = new Map<string, DeletedWorktree & { project: ProjectFolder }>();
  for (const project of projects.list()) {
    try {
      for (const deleted of await (await repositories.of(project)).deleted()) {
        found.set(deleted.id, { ...deleted, project });
      }
    } catch (error) {
      warn(`${project.key}: ${messageOf(error)}`);
    }
  }
  return [...found.values()].sort((one, other) => other.deletedAt - one.deletedAt);
}

export async function listDeleted(options: JsonOption): Promise<void> {
  const all = (await findAll()).map((deleted) => ({ ...deleted, project: deleted.project.key }));
  const rows = all.map((one) => [one.id, one.project, new Date(one.deletedAt).toLocaleString(), describeKept(one)]);
  const mend = `To bring one back: ${commandLine("worktree restore ID")}`;
  const text = `${table([["ID", "PROJECT", "DELETED", "KEPT"], ...rows])}\n\n${mend}`;
  show(options, all, rows.length > 0 ? text : "Nothing is kept of any deleted worktree.");
}

export async function restore(typed: string, options: JsonOption): Promise<void> {
  const { id, project } = pick(await findAll(), typed, "deleted worktree", "worktree deleted");
  const { name, path, branch } = await restoreDeleted({ repositories, setups: new Setups(paths) }, project, id);
  await refreshRelay();
  show(options, { name, path, branch }, `Restored the worktree ${name} in ${path}, on the branch ${branch}.`);
}
