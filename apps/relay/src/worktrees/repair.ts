/** Links worktrees to git again after the folder that holds them was renamed or moved. */
import { existsSync, lstatSync, realpathSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { staysInside } from "./copy.ts";
import { readText, recordsByPath, WORKTREES_FOLDER } from "./list.ts";
import type { Repository } from "./repository.ts";

/** The folder that a worktree of ours would be in now, if there is one. `path` is where git last knew it. */
export function findMoved({ top }: Repository, path: string): string | undefined {
  const inside = join(WORKTREES_FOLDER, basename(path));
  const moved = join(top, inside);
  return !existsSync(path) && existsSync(moved) && staysInside(top, inside) ? moved : undefined;
}

/** A folder that is linked to another living record is some other worktree. */
function belongsTo(record: string, folder: string): boolean {
  const file = join(folder, ".git");
  if (!lstatSync(file, { throwIfNoEntry: false })?.isFile()) return false;
  const target = resolve(folder, readText(file).replace(/^gitdir: /, ""));
  return existsSync(target) ? realpathSync(target) === record : basename(target) === basename(record);
}

export function listMoved(repository: Repository): string[] {
  return [...recordsByPath(repository)].flatMap(([path, record]) => {
    const moved = findMoved(repository, path);
    return moved && belongsTo(record, moved) ? moved : [];
  });
}

/** One that git cannot repair stays missing, and a launch then says so. */
export async function repairMoved(repository: Repository): Promise<void> {
  const moved = listMoved(repository);
  if (moved.length > 0) await repository.git.attempt("worktree", "repair", "--", ...moved);
}
