// Images' bytes in an S3 bucket, as PREFIX/images/WORKSPACE/ID.
import { hash } from "node:crypto";
import { Readable } from "node:stream";
import { AwsClient } from "aws4fetch";
import type { S3Location } from "../config/s3-location.ts";
import {
  type FileKey,
  type FileStore,
  isFileKey,
  MissingFile,
  nameOf,
  type StoredFile,
  segmentOf,
} from "./file-store.ts";

/** Until the answer begins, with its retries. An upload's transaction waits for it, and is given up after 30 seconds. */
const ANSWER_MILLISECONDS = 20_000;
const CHECK_MILLISECONDS = 5000;
/** Anyone can ask for `/readyz`, and a bucket charges for each request. */
const CHECK_HOLDS_MILLISECONDS = 1000;
const RETRIES = 2;
/** The most that S3 lists at once. */
const PAGE_SIZE = 1000;
const PARALLEL_REMOVALS = 16;

/** The parts of a listing that are read hold no character that XML escapes. */
function textOf(xml: string, element: string): string {
  return new RegExp(`<${element}>([^<]*)</${element}>`).exec(xml)?.[1] ?? "";
}

async function requireSuccess(response: Response): Promise<Response> {
  if (response.ok) return response;
  // The rest of the body may quote the access key.
  throw new Error(`S3 answered ${response.status} ${textOf(await response.text(), "Code")}`.trim());
}

export function openS3Store({ bucketUrl, prefix, ...signing }: S3Location, pageSize: number = PAGE_SIZE): FileStore {
  const client = new AwsClient({ ...signing, service: "s3", retries: RETRIES });
  const root = `${prefix}images/`;
  let lastCheck = { until: 0, outcome: Promise.resolve("") };
  const pathOf = (key: FileKey): string => root + nameOf(key);

  async function send(path: string, request: RequestInit, patience = ANSWER_MILLISECONDS): Promise<Response> {
    const giveUp = new AbortController();
    const timer = setTimeout(() => giveUp.abort(new Error("S3 does not answer")), patience);
    return client
      .fetch(`${bucketUrl}/${path}`, { ...request, redirect: "manual", signal: giveUp.signal })
      .finally(() => clearTimeout(timer));
  }

  async function listPage(query: Record<string, string>, patience?: number): Promise<string> {
    const path = `?${new URLSearchParams({ "list-type": "2", ...query })}`;
    const page = await (await requireSuccess(await send(path, {}, patience))).text();
    if (!page.includes("<ListBucketResult")) throw new Error("S3 answered with something that is no listing");
    return page;
  }

  async function* list(workspaceId?: string): AsyncGenerator<StoredFile> {
    const query = {
      prefix: workspaceId === undefined ? root : `${root}${segmentOf(workspaceId)}/`,
      "max-keys": `${pageSize}`,
    };
    let last = "";
    for (;;) {
      const page = await listPage(last ? { ...query, "start-after": last } : query);
      const entries = page.split("<Contents>").slice(1);
      for (const entry of entries) {
        last = textOf(entry, "Key");
        const [folder = "", ...rest] = last.slice(root.length).split("/");
        const key = { workspaceId: folder, id: rest.join("/") };
        if (!isFileKey(key)) continue;
        yield { ...key, bytes: Number(textOf(entry, "Size")), storedAt: new Date(textOf(entry, "LastModified")) };
      }
      if (entries.length === 0 || textOf(page, "IsTruncated") !== "true") return;
    }
  }

  async function remove(key: FileKey): Promise<void> {
    await (await requireSuccess(await send(pathOf(key), { method: "DELETE" }))).text();
  }

  return {
    list,
    remove,

    async put(key, content) {
      // With the digest in the signature, S3 refuses bytes that changed on the way.
      const headers = { "x-amz-content-sha256": hash("sha256", content) };
      const body = content as Uint8Array<ArrayBuffer>;
      await (await requireSuccess(await send(pathOf(key), { method: "PUT", headers, body }))).text();
    },

    async read(key) {
      const response = await send(pathOf(key), {});
      if (response.status === 404 && textOf(await response.clone().text(), "Code") === "NoSuchKey") {
        throw new MissingFile(key);
      }
      return Readable.fromWeb((await requireSuccess(response)).body as Parameters<typeof Readable.fromWeb>[0]);
    },

    async removeWorkspace(workspaceId) {
      await Readable.from(list(workspaceId)).forEach(remove, { concurrency: PARALLEL_REMOVALS });
    },

    async check() {
      if (performance.now() >= lastCheck.until) {
        const outcome = listPage({ prefix: root, "max-keys": "1" }, CHECK_MILLISECONDS);
        lastCheck = { until: performance.now() + CHECK_HOLDS_MILLISECONDS, outcome };
      }
      await lastCheck.outcome;
    },
  };
}
