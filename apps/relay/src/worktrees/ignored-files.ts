/**
 * Finds the files that git ignores in a worktree, and copies them out of it and back. A file's name need not be UTF-8,
 * so paths inside a worktree are raw: each character stands for one byte.
 */
import { constants } from "node:fs";
import { copyFile, link, lstat, mkdir, readdir, readlink, symlink, utimes } from "node:fs/promises";
import { posix } from "node:path";
import { LIMITS } from "@handback/protocol/limits";
import { REBUILT_FOLDERS } from "@handback/protocol/worktrees/vocabulary";
import type { Git } from "./git.ts";

export interface IgnoredFiles {
  /** The path of a folder ends with a slash. */
  kept: string[];
  /** Folders of installed packages or build output that are too large to keep. */
  dropped: string[];
}

const OWNER_ACCESS = 0o700;

export function at(root: string, raw: string): Buffer {
  return Buffer.concat([Buffer.from(`${root}/`), Buffer.from(raw, "latin1")]);
}

async function childrenOf(root: string, folder: string): Promise<string[]> {
  return (await readdir(at(root, folder), "latin1")).map((name) => posix.join(folder, name));
}

/** Stops counting once it has passed `limit`. It follows no link. */
async function bytesUpTo(root: string, path: string, limit: number): Promise<number> {
  const stats = await lstat(at(root, path));
  if (!stats.isDirectory()) return stats.size;
  let bytes = 0;
  for (const child of await childrenOf(root, path)) {
    bytes += await bytesUpTo(root, child, limit - bytes);
    if (bytes > limit) break;
  }
  return bytes;
}

/** `git` works in the worktree. */
export async function findIgnored(git: Git): Promise<IgnoredFiles> {
  const options = ["--porcelain", "-z", "--no-renames", "-uall", "--ignored=matching", "--ignore-submodules=dirty"];
  const found: IgnoredFiles = { kept: [], dropped: [] };
  for (const line of await git.rawFields(["status", ...options])) {
    if (!line.startsWith("!")) continue;
    const path = line.slice(3);
    const isRebuilt = path.endsWith("/") && REBUILT_FOLDERS.includes(posix.basename(path));
    const isDropped = isRebuilt && (await bytesUpTo(git.folder, path, LIMITS.rebuiltBytes)) > LIMITS.rebuiltBytes;
    found[isDropped ? "dropped" : "kept"].push(path);
  }
  return found;
}

/** Fails if a link or a file has the folder's name, so that nothing is written through a link. */
async function ensureFolder(from: string, to: string, folder: string): Promise<void> {
  if (folder === ".") return;
  await ensureFolder(from, to, posix.dirname(folder));
  if ((await lstat(at(to, folder)).catch(() => null))?.isDirectory()) return;
  await mkdir(at(to, folder), (await lstat(at(from, folder))).mode | OWNER_ACCESS);
}

/** A socket or a pipe holds nothing, and is left out. */
async function copyEntry(from: string, to: string, path: string): Promise<void> {
  const [source, target] = [at(from, path), at(to, path)];
  const stats = await lstat(source);
  if (stats.isSymbolicLink()) await symlink(await readlink(source, "buffer"), target);
  else if (stats.isDirectory()) {
    await ensureFolder(from, to, path);
    for (const child of await childrenOf(from, path)) await copyEntry(from, to, child);
  } else if (stats.isFile()) {
    // A hard link takes no time and no room, but cannot reach another file system.
    await link(source, target).catch(async () => {
      await copyFile(source, target, constants.COPYFILE_EXCL);
      await utimes(target, stats.atime, stats.mtime);
    });
  }
}

/** Copies these paths, or else everything, and leaves `from` as it is. Links stay links. It fails rather than overwrite. */
export async function copyPaths(from: string, to: string, paths?: string[]): Promise<void> {
  for (const path of paths ?? (await childrenOf(from, "."))) {
    await ensureFolder(from, to, posix.dirname(path));
    await copyEntry(from, to, path.replace(/\/$/, ""));
  }
}
