// Images' bytes in an S3 bucket, as PREFIX/images/WORKSPACE/ID.

import { hash } from "node:crypto";
import { Readable } from "node:stream";
import { parseXml, XmlElement } from "@rgrove/parse-xml";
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

/** Null for a body that is no XML, such as a proxy's error page. */
async function readXml(response: Response): Promise<XmlElement | null> {
  const body = await response.text();
  try {
    return parseXml(body).root;
  } catch {
    return null;
  }
}

function childrenOf(parent: XmlElement | null, name: string): XmlElement[] {
  return parent?.children.filter((child) => child instanceof XmlElement).filter((child) => child.name === name) ?? [];
}

function textOf(parent: XmlElement | null, name: string): string {
  return childrenOf(parent, name)[0]?.text ?? "";
}

async function requireSuccess(response: Response): Promise<Response> {
  if (response.ok) return response;
  // The rest of the body may quote the access key.
  throw new Error(`S3 answered ${response.status} ${textOf(await readXml(response), "Code")}`.trim());
}

export function openS3Store({ bucketUrl, prefix, ...signing }: S3Location, pageSize: number = PAGE_SIZE): FileStore {
  const client = new AwsClient({ ...signing, service: "s3", retries: RETRIES });
  const root = `${prefix}images/`;
  let lastCheck = { until: 0, outcome: Promise.resolve<unknown>(null) };
  const pathOf = (key: FileKey): string => root + nameOf(key);

  async function send(path: string, request: RequestInit, timeout = ANSWER_MILLISECONDS): Promise<Response> {
    const giveUp = new AbortController();
    const timer = setTimeout(() => giveUp.abort(new Error("S3 does not answer")), timeout);
    return client
      .fetch(`${bucketUrl}/${path}`, { ...request, redirect: "manual", signal: giveUp.signal })
      .finally(() => clearTimeout(timer));
  }

  async function listPage(query: Record<string, string>, timeout?: number): Promise<XmlElement> {
    const path = `?${new URLSearchParams({ "list-type": "2", ...query })}`;
    const page = await readXml(await requireSuccess(await send(path, {}, timeout)));
    if (page?.name !== "ListBucketResult") throw new Error("S3 answered with something that is no listing");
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
      const entries = childrenOf(page, "Contents");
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
      if (response.status === 404 && textOf(await readXml(response.clone()), "Code") === "NoSuchKey") {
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
