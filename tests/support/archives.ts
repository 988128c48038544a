// Packs and unpacks archives in memory, as a map from each file's name to its content.
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { readArchive, writeArchive } from "../../apps/cloud/src/platform/files/archive.ts";

export type Files = Record<string, Buffer | string>;

export const EMPTY_WORKSPACE: Files = {
  "workspace.json": JSON.stringify({ format: "handback-workspace", version: 1, name: "Empty" }),
  "end.json": "{}",
};

export async function packArchive(files: Files): Promise<Buffer> {
  let packed: Buffer;
  await writeArchive(
    async (add) => {
      for (const [name, content] of Object.entries(files)) await add({ name, content: Buffer.from(content) });
    },
    async (archive) => {
      packed = await buffer(archive);
    },
  );
  return packed;
}

export async function unpackArchive(packed: Buffer): Promise<Files> {
  const files: Files = {};
  const bounds = { entryBytes: Infinity, totalBytes: Infinity };
  for await (const { name, content } of readArchive(Readable.from([packed]), bounds)) files[name] = content;
  return files;
}
