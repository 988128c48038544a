import { randomBytes, randomUUID } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { AwsClient } from "aws4fetch";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { parseS3Url } from "../../apps/cloud/src/platform/config/s3-location.ts";
import { type FileStore, MissingFile } from "../../apps/cloud/src/platform/files/file-store.ts";
import { openFolderStore } from "../../apps/cloud/src/platform/files/folder-store.ts";
import { openS3Store } from "../../apps/cloud/src/platform/files/s3-store.ts";
import { startTestCloud } from "../support/cloud.ts";
import { openTestPlatform } from "../support/platform.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { type Seaweed, startSeaweed } from "../support/seaweed.ts";

const newKey = (workspaceId: string = randomUUID()) => ({ workspaceId, id: randomUUID() });

async function listed(store: FileStore, workspaceId?: string) {
  const files = [];
  for await (const file of store.list(workspaceId)) files.push(file);
  return files;
}

function testStore(open: () => FileStore) {
  test("gives back what was put last, byte for byte, until it is removed", async () => {
    const [store, key, content] = [open(), newKey(), randomBytes(9 * 1024 * 1024)];
    await store.check();
    await expect(store.read(key)).rejects.toBeInstanceOf(MissingFile);
    await store.put(key, Buffer.from("earlier"));
    await store.put({ ...key, id: key.id.toUpperCase() }, content);
    expect((await buffer(await store.read(key))).equals(content)).toBe(true);
    expect(await listed(store)).toEqual([{ ...key, bytes: content.length, storedAt: expect.any(Date) }]);
    expect(Math.abs((await listed(store))[0].storedAt.getTime() - Date.now())).toBeLessThan(3_600_000);
    await store.remove(key);
    await store.remove(key);
    await expect(store.read(key)).rejects.toBeInstanceOf(MissingFile);
  });

  test("lists and removes by workspace, and touches no other", async () => {
    const [store, one, other] = [open(), randomUUID(), randomUUID()];
    const keys = [one, other].flatMap((workspaceId) => Array.from({ length: 7 }, () => newKey(workspaceId)));
    for (const key of keys) await store.put(key, Buffer.from("image"));
    const ids = (files) => files.map(({ id }) => id).sort();
    expect(ids(await listed(store))).toEqual(ids(keys));
    expect(ids(await listed(store, one))).toEqual(ids(keys.slice(0, 7)));
    await store.removeWorkspace(one);
    await store.removeWorkspace(one);
    for (const name of ["", "..", other.slice(0, 8)]) await expect(store.removeWorkspace(name)).rejects.toThrow("UUID");
    await expect(store.put({ workspaceId: one, id: "../x" }, Buffer.from(""))).rejects.toThrow("UUID");
    expect(ids(await listed(store))).toEqual(ids(keys.slice(7)));
  });
}

describe("a folder", () => testStore(() => openFolderStore(makeScratchFolder())));

test("S3_URL names a bucket by path or by host, and a wrong one is refused without its secret", () => {
  expect(parseS3Url("https://KEY:a%2Fb@s3.example.com/shots/a/b/?region=eu-west-1&style=host")).toEqual({
    bucketUrl: "https://shots.s3.example.com",
    prefix: "a/b/",
    region: "eu-west-1",
    accessKeyId: "KEY",
    secretAccessKey: "a/b",
  });
  for (const rest of ["@host", "/x@host/b", "%@host/b", "@host/b?regoin=x", "@host/b/a b"]) {
    expect(() => parseS3Url(`https://KEY:hunter2${rest}`), rest).toThrow(/^S3_URL (?!.*hunter2)/);
  }
});

describe("S3", { tags: ["services"] }, () => {
  let seaweed: Seaweed;
  beforeAll(async () => {
    seaweed = await startSeaweed();
  });
  afterAll(() => seaweed.stop());

  // A listing has three files to a page.
  testStore(() => openS3Store(parseS3Url(seaweed.url(`team/${randomUUID()}`)), 3));

  test("a listing goes on past a stranger's file whose name XML has to escape", async () => {
    const location = parseS3Url(seaweed.url(randomUUID()));
    const [store, key] = [openS3Store(location, 1), newKey()];
    await store.put(key, Buffer.from("ours"));
    const strangers = `${location.bucketUrl}/${location.prefix}images/%26z`;
    const answer = await new AwsClient({ ...location, service: "s3" }).fetch(strangers, {
      method: "PUT",
      body: "theirs",
    });
    expect(answer.status).toBe(200);
    expect(await listed(store)).toMatchObject([key]);
  });

  test("a wrong secret or a missing bucket stops the start", async () => {
    const wrong = seaweed.url("a").replace(/:made.*@/, ":hunter2@");
    await expect(openTestPlatform({ S3_URL: wrong })).rejects.toThrow(/^Cannot use S3_URL(?!.*hunter2).*403/);
    const missing = seaweed.url("a").replace("/handback/", "/absent/");
    await expect(openTestPlatform({ S3_URL: missing })).rejects.toThrow(/^Cannot use S3_URL.*NoSuchBucket/);
  });

  test("the folder's images move to a new bucket at the start, and /readyz fails once that is gone", async () => {
    const [home, key] = [makeScratchFolder(), newKey()];
    await openFolderStore(home).put(key, Buffer.from("from before"));
    const cloud = await startTestCloud({ HANDBACK_HOME: home, S3_URL: seaweed.url("moved") });
    onTestFinished(cloud.close);
    expect(await listed(cloud.services.files)).toMatchObject([key]);
    expect(String(await buffer(await cloud.services.files.read(key)))).toBe("from before");
    expect(readdirSync(join(home, "cloud"))).toContainEqual(expect.stringMatching(/^images-copied-/));
    expect(await listed(openFolderStore(home))).toEqual([]);

    expect((await fetch(`${cloud.url}/readyz`)).status).toBe(200);
    await seaweed.stop();
    await expect.poll(async () => (await fetch(`${cloud.url}/readyz`)).status).toBe(503);
  });
});
