/** Facts on their way to the server: a file each, kept until the server has dealt with it. */
import { randomUUID } from "node:crypto";
import { copyFileSync, existsSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import type { Fact } from "@handback/protocol/link/facts";
import { fact } from "@handback/protocol/link/facts";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { z } from "zod";
import { copyPath, listUploads, removeCopies } from "../store/image-files.ts";
import type { Log } from "../store/log.ts";
import type { Paths } from "../store/paths.ts";
import { makePrivateFolder } from "../store/private-files.ts";
import { StoredFile, StoredFolder } from "../store/stored-file.ts";

const entry = z.object({ sequence: z.int().positive(), at: z.int(), fact });
export type Entry = z.output<typeof entry>;

const rejection = z.object({ entry, reason: z.string() });

/** `used` is the highest sequence number that no entry's file shows any longer. */
const identity = z.object({ id: z.uuid(), used: z.int() });

function identityFile(paths: Paths): StoredFile<z.output<typeof identity>> {
  return new StoredFile(`${paths.outbox}.json`, { version: 1, schema: identity });
}

function entryFolder(paths: Paths): StoredFolder<Entry> {
  return new StoredFolder(paths.outbox, { version: 1, schema: entry });
}

function rejectionFolder(paths: Paths): StoredFolder<z.output<typeof rejection>> {
  return new StoredFolder(paths.rejected, { version: 1, schema: rejection });
}

function imagesOf({ fact: told }: Entry): string[] {
  return (told.type === "tool" && told.images?.map(({ id }) => id)) || [];
}

export async function readOutboxId(paths: Paths): Promise<string> {
  const file = identityFile(paths);
  return (file.read() ?? (await file.update((current) => current ?? { id: randomUUID(), used: 0 }))).id;
}

export class Outbox {
  /** Oldest first. */
  readonly entries: Entry[];
  private readonly folder: StoredFolder<Entry>;
  private lastSequence: number;

  /** `id` comes from `readOutboxId`. */
  constructor(
    private readonly paths: Paths,
    readonly id: string,
    readonly log: Log,
  ) {
    this.folder = entryFolder(paths);
    const sequences = this.folder.names().map((name) => Number(name) || 0);
    this.lastSequence = sequences.reduce((one, other) => Math.max(one, other), identityFile(paths).read()?.used ?? 0);
    this.entries = this.folder.readAll((message, name) => this.setDamagedAside(message, name));
    this.entries.sort((one, other) => one.sequence - other.sequence);
    // No agent waits any longer for the answer to a call that an earlier relay took.
    for (const { fact: told } of this.entries) if (told.type === "tool") told.late = true;
    // A crash can leave an image whose entry was never written, or is gone.
    makePrivateFolder(paths.images);
    this.discardImages(readdirSync(paths.images));
  }

  /** Removes the copies that no entry names. */
  discardImages(ids: string[]): void {
    if (ids.length === 0) return;
    const named = new Set(this.entries.flatMap(imagesOf));
    removeCopies(
      this.paths,
      ids.filter((id) => !named.has(id)),
    );
  }

  append(told: Fact, at: number): Entry {
    const added = { sequence: this.lastSequence + 1, at, fact: told };
    this.folder.file(String(added.sequence)).write(added);
    this.lastSequence = added.sequence;
    this.entries.push(added);
    return added;
  }

  /** An entry that is never to be sent. */
  number(told: Fact, at: number): Entry {
    this.lastSequence++;
    this.saveLastSequence();
    return { sequence: this.lastSequence, at, fact: told };
  }

  remove(done: Entry): void {
    if (done.sequence === this.lastSequence) this.saveLastSequence();
    this.folder.file(String(done.sequence)).remove();
    this.entries.splice(this.entries.indexOf(done), 1);
    this.discardImages(imagesOf(done));
  }

  /** Keeps a copy of an entry that the server would not take, and of its images. */
  keepAside(
    rejected: Entry,
    reason: string,
    images: string[] = imagesOf(rejected).map((id) => copyPath(this.paths, id)),
  ): void {
    const file = rejectionFolder(this.paths).file(this.asideName(String(rejected.sequence)));
    file.write({ entry: rejected, reason });
    for (const [index, image] of images.entries()) {
      if (existsSync(image)) copyFileSync(image, file.path.replace(/json$/, `image-${index + 1}`));
    }
    this.log(`A ${rejected.fact.type} entry could not be delivered. It is kept in ${file.path}`);
  }

  private saveLastSequence(): void {
    identityFile(this.paths).write({ id: this.id, used: this.lastSequence });
  }

  private asideName(name: string): string {
    return `${shortId(this.id)}-${name}`;
  }

  private setDamagedAside(message: string, name: string): void {
    const aside = join(this.paths.rejected, `${this.asideName(name)}.json`);
    this.saveLastSequence();
    makePrivateFolder(this.paths.rejected);
    renameSync(this.folder.file(name).path, aside);
    this.log(`An entry of the outbox could not be read, and was moved to ${aside} (${message})`);
  }
}

function describeFact(told: Fact): string {
  if (told.type === "tool") return `${told.tool} on ${told.caller.brief?.key ?? "no task"}`;
  if (told.type === "outcome") return `The outcome of command ${told.commandId}`;
  if (told.type === "request") return `Request ${shortId(told.request.id)}`;
  if (told.type === "question") return `A question on ${told.caller.brief?.key ?? "no task"}`;
  if (told.type === "queue") return "The state of the queue";
  if (told.type === "image_refused") return "An image, which lies beside this file";
  if (told.type === "worktree_renamed") return `The new name of the worktree ${told.to}`;
  return `An update on session ${shortId(told.sessionId)} (${told.type})`;
}

export interface OutboxSummary {
  waiting: number;
  rejected: { file: string; reason: string }[];
}

/** For commands that only look at the outbox. */
export function summarizeOutbox(paths: Paths): OutboxSummary {
  const folder = rejectionFolder(paths);
  const rejected = folder.names().map((name) => {
    const file = folder.file(name);
    try {
      const found = file.read();
      return { file: file.path, reason: found ? `${describeFact(found.entry.fact)}: ${found.reason}` : "Removed." };
    } catch {
      return { file: file.path, reason: "Its file is damaged." };
    }
  });
  return { waiting: entryFolder(paths).names().length + listUploads(paths).length, rejected };
}

/** How many calls of agents' tools wait in the outbox. */
export function countQueuedCalls(paths: Paths): number {
  return entryFolder(paths)
    .readAll(() => undefined)
    .filter((waiting) => waiting.fact.type === "tool").length;
}
