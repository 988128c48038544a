/** An id for a worktree. It lies in git's record of it, so a later worktree in the same folder has another. */
import { randomUUID } from "node:crypto";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Environment } from "./git.ts";
import { readText, recordsByPath } from "./list.ts";
import { findRepository } from "./repository.ts";

const FILE = "handback-identity";

async function fileFor(folder: string, environment: Environment): Promise<string | undefined> {
  const repository = existsSync(folder) && (await findRepository(folder, environment));
  if (!repository) return undefined;
  // The repository's own folder is a worktree to a project that lies in a linked one.
  return join(recordsByPath(repository).get(repository.top) ?? repository.common, FILE);
}

/** Of the worktree that git would work in from this folder. */
export async function readWorktreeId(folder: string, environment: Environment): Promise<string | undefined> {
  const file = await fileFor(folder, environment);
  return (file && readText(file)) || undefined;
}

/** Gives it one if it has none. */
export async function ensureWorktreeId(folder: string, environment: Environment): Promise<string | undefined> {
  const file = await fileFor(folder, environment);
  if (file && !readText(file)) writeWorktreeId(dirname(file), randomUUID());
  return file && readText(file);
}

/** `record` is git's folder about the worktree. */
export function worktreeIdIn(record: string): string | undefined {
  return readText(join(record, FILE)) || undefined;
}

export function writeWorktreeId(record: string, id: string): void {
  rmSync(join(record, FILE), { force: true });
  writeFileSync(join(record, FILE), id, { flag: "wx" });
}
