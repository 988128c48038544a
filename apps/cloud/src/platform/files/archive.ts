// A gzipped tar of small files, written and read one file at a time. Backups and exported workspaces are such archives.
import { Readable, type Writable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { constants, createGunzip, createGzip } from "node:zlib";
import { extract, pack } from "tar-stream";

/** A tar names each file's size before its content, so long text is cut into parts of about this size. */
const PART_BYTES = 1024 ** 2;
const NEWLINE = 0x0a;

export interface Entry {
  name: string;
  content: Buffer;
}

export interface Bounds {
  entryBytes: number;
  /** Of the whole tar, once it is decompressed. */
  totalBytes: number;
}

export class PastBounds extends Error {}

export function jsonEntry(name: string, value: object): Entry {
  return { name, content: Buffer.from(`${JSON.stringify(value)}\n`) };
}

/** Cuts lines into numbered files, each of whole lines. */
export async function* inParts(folder: string, ending: string, lines: AsyncIterable<Buffer>): AsyncGenerator<Entry> {
  let held: Buffer[] = [];
  let size = 0;
  let parts = 0;
  const part = (content: Buffer): Entry => ({
    name: `${folder}/${String(++parts).padStart(6, "0")}${ending}`,
    content,
  });
  for await (const chunk of lines) {
    size += chunk.length;
    const cut = size < PART_BYTES ? 0 : chunk.lastIndexOf(NEWLINE) + 1;
    if (cut > 0) {
      yield part(Buffer.concat([...held, chunk.subarray(0, cut)]));
      held = [];
      size = chunk.length - cut;
    }
    held.push(chunk.subarray(cut));
  }
  if (size > 0) yield part(Buffer.concat(held));
}

export type AddEntry = (entry: Entry) => Promise<void>;

/** `add` waits for the reader. The archive gets its end only if `fill` succeeds, and settles only after `fill` has. */
export async function writeArchive(
  fill: (add: AddEntry) => Promise<void>,
  deliver: (archive: Readable) => Promise<void>,
): Promise<void> {
  const tar = pack();
  const gzip = createGzip({ level: constants.Z_BEST_SPEED });
  const stopped = new AbortController();
  const add: AddEntry = ({ name, content }) =>
    new Promise((resolve, reject) => {
      const { signal } = stopped;
      signal.throwIfAborted();
      const giveUp = (): void => reject(signal.reason);
      signal.addEventListener("abort", giveUp);
      const done = (error?: Error | null): void => {
        signal.removeEventListener("abort", giveUp);
        if (error) reject(error);
        else resolve();
      };
      tar.entry({ name, mode: 0o600 }, content, done).on("error", () => {});
    });
  const stop = (error: unknown): void => {
    stopped.abort(error);
    gzip.destroy(error as Error);
  };
  await Promise.all([
    deliver(gzip).catch(stop),
    pipeline(Readable.from(tar as AsyncIterable<Buffer>, { objectMode: false }), gzip).catch(stop),
    fill(add).then(() => tar.finalize(), stop),
  ]);
  stopped.signal.throwIfAborted();
}

/** Ends without an error only if the source did, and gzip's checksum held. Folders are passed over. */
export async function* readArchive(source: Readable, bounds: Bounds): AsyncGenerator<Entry> {
  const tar = extract();
  async function* weigh(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let total = 0;
    for await (const chunk of chunks) {
      total += chunk.length;
      if (total > bounds.totalBytes) throw new PastBounds("It unpacks to more than a workspace may hold here.");
      yield chunk;
    }
  }
  const flow = pipeline(source, createGunzip(), weigh, tar as unknown as Writable);
  // The failure also comes out of the entries.
  flow.catch(() => {});
  try {
    for await (const file of tar) {
      const { name, size, type } = file.header;
      if (size > bounds.entryBytes) throw new PastBounds("One of its files is too large.");
      if (type === "directory") file.resume();
      else yield { name, content: await buffer(file as AsyncIterable<Buffer>) };
    }
    await flow;
  } finally {
    source.destroy();
  }
}
