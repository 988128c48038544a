// Chooses the file store, and readies a bucket for a server.
import { randomUUID } from "node:crypto";
import { rename } from "node:fs/promises";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import type { Config } from "../config/config.ts";
import type { S3Location } from "../config/s3-location.ts";
import type { Logger } from "../monitoring/log.ts";
import type { FileKey, FileStore } from "./file-store.ts";
import { imagesFolder, openFolderStore } from "./folder-store.ts";
import { openS3Store } from "./s3-store.ts";

/** No workspace has this id. */
const PROBE_FOLDER = "00000000-0000-0000-0000-000000000000";
const PARALLEL_COPIES = 8;

export function openFileStore({ s3, home }: Config): FileStore {
  return s3 ? openS3Store(s3) : openFolderStore(home);
}

/** Uses each permission once, so that a missing one shows now and not at someone's hand-back. */
async function probe(bucket: FileStore, { bucketUrl }: S3Location): Promise<void> {
  const key = { workspaceId: PROBE_FOLDER, id: randomUUID() };
  try {
    await bucket.check();
    await bucket.put(key, Buffer.from("probe"));
    await buffer(await bucket.read(key));
    await bucket.remove(key);
  } catch (error) {
    const { message, cause } = error as Error & { cause?: NodeJS.ErrnoException };
    throw new Error(
      `Cannot use S3_URL at ${bucketUrl}: ${cause?.message || cause?.code || message}. ` +
        "Check the address and region, that the bucket exists, and that the key may list, read, write and delete.",
    );
  }
}

/** The folder is set aside only once all of it has arrived, so a start that is cut short begins again. */
async function takeOverFolder(bucket: FileStore, home: string, log: Logger): Promise<void> {
  const folder = openFolderStore(home);
  let copied = 0;
  const copy = async (file: FileKey): Promise<void> => {
    if (copied++ === 0) log.warn("Copying the data folder's images to S3");
    await bucket.put(file, await buffer(await folder.read(file)));
  };
  await Readable.from(folder.list()).forEach(copy, { concurrency: PARALLEL_COPIES });
  if (copied === 0) return;
  const aside = `${imagesFolder(home)}-copied-${Date.now()}`;
  await rename(imagesFolder(home), aside);
  log.warn({ copied, folder: aside }, "The images are in S3, and this folder can be deleted");
}

export async function prepareFileStore(files: FileStore, { s3, home }: Config, log: Logger): Promise<void> {
  if (!s3) return;
  await probe(files, s3);
  await takeOverFolder(files, home, log);
}
