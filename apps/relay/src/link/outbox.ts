/** Facts on their way to the server: a file each, kept until the server has dealt with it. */
import { randomUUID } from "node:crypto";
import { copyFileSync, existsSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Fact } from "@handback/protocol/link/facts";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import type { Image } from "../images/read-images.ts";
import type { Log } from "../store/log.ts";
import type { Paths } from "../store/paths.ts";
import { makePrivateFolder, replaceFile } from "../store/private-files.ts";
import type { StoredFolder } from "../store/stored-file.ts";
import { type Entry, entryFolder, identityFile, rejectionFolder } from "./outbox-files.ts";

export function imagesOf({ fact: told }: Entry): string[] {
  return (told.type === "tool" && told.images) || [];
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
    const named = new Set(this.entries.flatMap(imagesOf));
    makePrivateFolder(paths.images);
    for (const name of readdirSync(paths.images)) if (!named.has(name)) this.removeImage(name);
  }

  /** To be called before the entry that names it is appended. */
  storeImage({ id, content }: Pick<Image, "id" | "content">): void {
    replaceFile(join(this.paths.images, id), content);
  }

  readImage(id: string): Uint8Array {
    return readFileSync(join(this.paths.images, id));
  }

  removeImage(id: string): void {
    rmSync(join(this.paths.images, id), { force: true });
  }

  append(told: Fact, at: number): Entry {
    const added = { sequence: this.lastSequence + 1, at, fact: told };
    this.save(added);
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

  /** Stores a change to an entry that is still waiting. */
  save(changed: Entry): void {
    this.folder.file(String(changed.sequence)).write(changed);
  }

  remove(done: Entry): void {
    if (done.sequence === this.lastSequence) this.saveLastSequence();
    this.folder.file(String(done.sequence)).remove();
    this.entries.splice(this.entries.indexOf(done), 1);
    for (const id of imagesOf(done)) this.removeImage(id);
  }

  /** Keeps a copy of an entry that the server would not take. */
  keepAside(rejected: Entry, reason: string): void {
    const file = rejectionFolder(this.paths).file(this.asideName(String(rejected.sequence)));
    file.write({ entry: rejected, reason });
    for (const [index, id] of imagesOf(rejected).entries()) {
      const image = join(this.paths.images, id);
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
