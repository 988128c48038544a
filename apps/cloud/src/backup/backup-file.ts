// A backup on disk: an archive inside an age file, which every byte of is checked by the passphrase.
import { randomUUID } from "node:crypto";
import { createWriteStream, lstatSync, renameSync } from "node:fs";
import { type FileHandle, open, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { Decrypter, Encrypter } from "age-encryption";
import { z } from "zod";
import { type AddEntry, type Entry, readArchive, writeArchive } from "../platform/files/archive.ts";

export const MANIFEST = "backup.json";
export const FORMAT_VERSION = 1;
const AGE_HEADER = "age-encryption.org/v1\n";
/** Whoever made it had the passphrase, and it holds whatever the server did. */
const UNBOUNDED = { entryBytes: Number.POSITIVE_INFINITY, totalBytes: Number.POSITIVE_INFINITY };

/** The first file. After it come `tables/NAME/PART` in the text form of Postgres's COPY, and `images/WORKSPACE/ID`. */
export const manifest = z.object({
  version: z.literal(FORMAT_VERSION),
  madeAt: z.iso.datetime(),
  secret: z.string(),
  migrations: z.array(z.string()).min(1),
  columns: z.record(z.string(), z.array(z.string())),
  sequences: z.record(z.string(), z.string()),
});
export type Manifest = z.output<typeof manifest>;

export interface Contents {
  rows: number;
  images: number;
}

/** Counted in bytes, since the default would hold thousands of chunks. */
function toWeb(stream: Readable): ReadableStream<Uint8Array> {
  const strategy = new ByteLengthQueuingStrategy({ highWaterMark: stream.readableHighWaterMark });
  return Readable.toWeb(stream, { strategy }) as ReadableStream<Uint8Array>;
}

function fromWeb(stream: ReadableStream<Uint8Array>): Readable {
  return Readable.fromWeb(stream as Parameters<typeof Readable.fromWeb>[0]);
}

export function refuseExisting(file: string): void {
  if (lstatSync(file, { throwIfNoEntry: false })) throw new Error(`${file} exists. Choose another name, or remove it.`);
}

/** Works on a draft beside the file, which gets the name once all of it is on the disk. */
export async function writeBackupFile(
  file: string,
  { passphrase, signal }: { passphrase: string; signal?: AbortSignal | undefined },
  fill: (add: AddEntry) => Promise<void>,
): Promise<void> {
  const draft = `${file}.${randomUUID().slice(0, 8)}.partial`;
  const encrypter = new Encrypter();
  encrypter.setPassphrase(passphrase);
  try {
    await writeArchive(fill, async (archive) => {
      const encrypted = fromWeb(await encrypter.encrypt(toWeb(archive)));
      await pipeline(encrypted, createWriteStream(draft, { flags: "wx", mode: 0o600, flush: true }), { signal });
    });
    refuseExisting(file);
    renameSync(draft, file);
    const folder = await open(dirname(file));
    await folder.sync().finally(() => folder.close());
  } catch (cause) {
    const { code, syscall, path = draft } = cause as NodeJS.ErrnoException;
    const isOfFile = path === draft && (syscall === "open" || syscall === "write");
    throw isOfFile
      ? new Error(`Cannot write ${file} (${code}). Check the folder, and its free space.`, { cause })
      : cause;
  } finally {
    await rm(draft, { force: true });
  }
}

async function openAgeFile(file: string): Promise<FileHandle> {
  const handle = await open(file).catch((cause: NodeJS.ErrnoException) => {
    throw new Error(`Cannot read ${file} (${cause.code}).`, { cause });
  });
  const start = Buffer.alloc(AGE_HEADER.length);
  if ((await handle.stat()).isFile()) await handle.read(start, 0, start.length, 0);
  if (start.toString() === AGE_HEADER) return handle;
  await handle.close();
  throw new Error(`${file} is not a file that \`handback-cloud backup\` made, or is damaged.`);
}

/** Damage shows only when the reading gets there, so nothing is to be trusted before the end. */
export async function* readBackupFile(file: string, passphrase: string): AsyncGenerator<Entry> {
  const source = (await openAgeFile(file)).createReadStream({ start: 0 });
  const decrypter = new Decrypter();
  decrypter.addPassphrase(passphrase);
  try {
    yield* readArchive(fromWeb(await decrypter.decrypt(toWeb(source))), UNBOUNDED);
  } catch (cause) {
    const isLocked = (cause as Error).message.startsWith("no identity matched");
    const problem = isLocked
      ? `That is not the passphrase of ${file}, or the file's first lines are damaged.`
      : `${file} is damaged or cut short. Use another copy of it.`;
    throw new Error(problem, { cause });
  } finally {
    source.destroy();
  }
}
