/**
 * What is left of deleted worktrees. Their work is under git refs. Their ignored files, which are often secrets, are in
 * the relay's private folder, beside a record of what the worktree was.
 */
import { existsSync, readdirSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { LIMITS } from "@handback/protocol/limits";
import type { DeletedWorktree } from "@handback/protocol/link/description";
import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import { messageOf } from "../printable.ts";
import { makePrivateFolder } from "../store/private-files.ts";
import { StoredFolder } from "../store/stored-file.ts";
import { copyPaths } from "./ignored-files.ts";
import { type Notes, originSchema } from "./list.ts";
import type { Repository } from "./repository.ts";

export const SAVED = "refs/handback/saved/";
/** Comes before the worktree's name in the subject of a saved commit. */
export const SAVED_SUBJECT = "Uncommitted in ";
const KEPT_MILLISECONDS = LIMITS.ignoredFilesDays * 24 * 60 * 60_000;

const deletionRecord = z.object({
  /** Also the end of the name of its ref, if it has one. */
  id: z.string(),
  /** The name of the notes of the project that deleted it. */
  owner: z.string(),
  name: z.string(),
  path: z.string(),
  branch: z.string().nullable(),
  head: z.string().nullable(),
  taskBranch: z.string().optional(),
  origin: originSchema.optional(),
  /** The id by which its sessions know it. */
  identity: z.string().optional(),
  deletedAt: z.int(),
  hasRef: z.boolean(),
  /** Some of its ignored files were too large to keep. */
  hasDropped: z.boolean(),
});
type DeletionRecord = z.output<typeof deletionRecord>;

/** Work that release 0.1.0 saved has no record. `files` is the folder of its ignored files, while they are kept. */
export type Deleted = DeletedWorktree & { record?: DeletionRecord | undefined; files?: string | undefined };

/** `notesFolder` holds every project's notes. */
function openRecords(notesFolder: string): StoredFolder<DeletionRecord> {
  return new StoredFolder(join(notesFolder, "deleted"), { version: 1, schema: deletionRecord });
}

/** Removes the ignored files that have been kept long enough. Saved work stays for as long as its ref does. */
export async function expireIgnoredFiles(notesFolder: string, now: number): Promise<void> {
  const records = openRecords(notesFolder);
  if (!existsSync(records.path)) return;
  for (const { id, deletedAt, hasRef } of records.readAll(() => undefined)) {
    if (deletedAt + KEPT_MILLISECONDS > now) continue;
    await rm(join(records.path, id), { recursive: true, force: true });
    if (!hasRef) records.file(id).remove();
  }
  // A crash in the middle of keeping leaves files with no record.
  for (const name of readdirSync(records.path)) {
    const stats = statSync(join(records.path, name));
    const isStray = stats.isDirectory() && !existsSync(records.file(name).path);
    if (isStray && stats.mtimeMs + KEPT_MILLISECONDS <= now) await rm(join(records.path, name), { recursive: true });
  }
}

/** Those of one project. */
export class DeletedWorktrees {
  private readonly records: StoredFolder<DeletionRecord>;
  private readonly owner: string;

  constructor(
    private readonly repository: Repository,
    notes: Notes,
  ) {
    this.records = openRecords(dirname(notes.path));
    this.owner = basename(notes.path);
  }

  /** Keeps these ignored paths of the worktree, and writes its record last. If that fails, it keeps nothing. */
  async add(record: Omit<DeletionRecord, "owner" | "deletedAt">, ignored: string[]): Promise<void> {
    const files = this.filesOf(record.id);
    try {
      makePrivateFolder(this.records.path);
      if (ignored.length > 0) makePrivateFolder(files);
      await copyPaths(record.path, files, ignored);
      this.records.file(record.id).write({ ...record, owner: this.owner, deletedAt: Date.now() });
    } catch (error) {
      await this.forget(record.id).catch(() => undefined);
      const problem = `what ${record.name} holds could not be kept in ${this.records.path}: ${messageOf(error)}`;
      throw new Refusal("unavailable", `Nothing was deleted, since ${problem}`);
    }
  }

  /** Newest first. A damaged record hides no saved work, and its files stay where they are. */
  async list(): Promise<Deleted[]> {
    const format = "--format=%(refname:lstrip=3) %(committerdate:unix) %(subject)";
    const lines = (await this.repository.git.run("for-each-ref", format, SAVED)).split("\n");
    const found = new Map<string, Deleted>();
    for (const line of lines) {
      const [, id, seconds, name] = new RegExp(`^([\\w-]+) (\\d+) ${SAVED_SUBJECT}(.+)`).exec(line) ?? [];
      if (!id || !name) continue;
      found.set(id, { id, name, deletedAt: Number(seconds) * 1000, hasWork: true, filesKeptUntil: null });
    }
    for (const record of this.records.readAll(() => undefined)) {
      const { id, name, deletedAt, owner } = record;
      const files = existsSync(this.filesOf(id)) ? this.filesOf(id) : undefined;
      const hasWork = found.delete(id);
      if (owner !== this.owner || !(hasWork || files)) continue;
      const filesKeptUntil = files ? deletedAt + KEPT_MILLISECONDS : null;
      found.set(id, { id, name, deletedAt, hasWork, filesKeptUntil, record, files });
    }
    return [...found.values()].sort((one, other) => other.deletedAt - one.deletedAt);
  }

  async forget(id: string): Promise<void> {
    await this.repository.git.run("update-ref", "-d", `${SAVED}${id}`);
    await rm(this.filesOf(id), { recursive: true, force: true });
    this.records.file(id).remove();
  }

  private filesOf(id: string): string {
    return join(this.records.path, id);
  }
}
