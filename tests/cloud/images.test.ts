import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { request } from "node:http";
import { join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import {
  createAgentToken,
  listAgentTokens,
  revokeAgentToken,
} from "../../apps/cloud/src/core/accounts/agent-tokens.ts";
import { removeComputer } from "../../apps/cloud/src/core/computers/manage-computer.ts";
import { imagePath } from "../../apps/cloud/src/core/links.ts";
import { connectAgent } from "../support/mcp-client.ts";
import { pairWireComputer } from "../support/wire.ts";
import { IMAGES, MINUTE, useBench, withoutChange } from "./bench.ts";

const bench = useBench();
const put = (url: string, body: Buffer = IMAGES.png) => fetch(url, { method: "PUT", body });
const uploadUrl = async (task: string, caption?: string, agent = bench.user.agent) =>
  /http\S+/.exec(await agent.call("attach_image", { task, caption }))[0];
const refusedPut = (url: string, body?: Buffer) =>
  withoutChange(bench.cloud, async () => (await put(url, body)).text());

async function running() {
  const task = await bench.addTask();
  await bench.takeUp(task);
  return task;
}

test("the curl line uploads once, and only the workspace's members see the image", async () => {
  const task = await running();
  const [line] = /^curl.*/m.exec(await bench.hosted.call("attach_image", { task, caption: "The footer" }));
  const cwd = bench.cloud.services.config.home;
  await writeFile(join(cwd, "shot.txt"), IMAGES.png);
  const curl = () =>
    promisify(execFile)("sh", ["-c", line.replace(" FILE ", " shot.txt ")], { cwd, env: { PATH: process.env.PATH } });
  expect((await curl()).stdout).toBe('Attached "The footer": 1×1 PNG, 70 bytes.\n');
  await withoutChange(bench.cloud, () =>
    expect(curl()).rejects.toMatchObject({ stdout: expect.stringContaining("has been used") }),
  );

  const [{ id }] = (await bench.detail(task)).sessions[0].images;
  const get = (headers, workspaceId = bench.user.ctx.workspaceId) =>
    fetch(bench.cloud.url + imagePath(workspaceId, id), { headers });
  const own = await get({ cookie: bench.user.cookie });
  expect([own.headers.get("content-type"), own.headers.get("x-content-type-options")]).toEqual([
    "image/png",
    "nosniff",
  ]);
  expect(Buffer.from(await own.arrayBuffer())).toEqual(IMAGES.png);
  const { cookie, ctx } = await bench.cloud.addUser();
  const denied = [
    await get({ cookie }),
    await get({ cookie }, ctx.workspaceId),
    await get({}),
    await get({ authorization: `Bearer ${bench.user.token}` }),
  ];
  expect(denied.map((response) => response.status)).toEqual([404, 404, 401, 401]);
});

test("types are told by content, and a refused file does not use the URL up", async () => {
  const task = await running();
  const url = await uploadUrl(task);
  for (const content of [
    Buffer.alloc(0),
    Buffer.from("<svg onload='alert(1)'/>"),
    IMAGES.png.subarray(0, 12),
    IMAGES.jpeg.subarray(0, 30),
  ]) {
    expect(await refusedPut(url, content)).toContain("not a PNG, JPEG, GIF or WebP");
  }
  expect((await put(url)).ok).toBe(true);
  for (const [type, content] of Object.entries(IMAGES))
    expect(await (await put(await uploadUrl(task), content)).text()).toContain(`1×1 ${type.toUpperCase()}`);
});

test("over 20 MB is refused with its size before a byte is sent, and 20 MB is taken", async () => {
  const url = await uploadUrl(await running());
  const sending = request(url, { method: "PUT", headers: { "content-length": 25 * 1024 * 1024 } });
  sending.flushHeaders();
  const [response] = await once(sending, "response");
  expect(await readText(response)).toContain("25 MB");
  sending.destroy();
  expect((await put(url, Buffer.concat([IMAGES.png], 20 * 1024 * 1024))).ok).toBe(true);
});

test("a URL stops working after 10 minutes, when altered, and when its token is revoked", async () => {
  const task = await running();
  const url = await uploadUrl(task);
  expect(await refusedPut(url.slice(0, -4))).toContain("attach_image");
  bench.cloud.advanceClock(10 * MINUTE);
  expect(await refusedPut(url)).toContain("expired");

  const { ctx } = bench.user;
  const agent = await connectAgent(`${bench.cloud.url}/api/mcp`, await createAgentToken(ctx, { name: "Brief" }));
  const orphan = await uploadUrl(task, undefined, agent);
  await revokeAgentToken(ctx, { tokenId: (await listAgentTokens(ctx)).find(({ name }) => name === "Brief").id });
  expect(await refusedPut(orphan)).toContain("expired");
});

test("an image joins the coming report, or after a hand-back the last one", async () => {
  await bench.hosted.refuses("attach_image", { task: await bench.addTask() }, "no session yet");
  const task = await running();
  await bench.hosted.refuses("attach_image", { task, path: "/shot.png" }, "no `path`");
  await bench.local.refuses("attach_image", { task, path: " " }, "empty");
  await put(await uploadUrl(task, "Before"));
  expect(await bench.hosted.call("finish_task", { task, summary: "Done" })).toContain("1 image");
  await put(await uploadUrl(task, "After"));
  expect((await bench.detail(task)).reports[0].images.map((image) => image.caption)).toEqual(["Before", "After"]);
});

test("a session takes 40 images, also when uploads race", async () => {
  const task = await running();
  const url = () => uploadUrl(task);
  for (let held = 0; held < 38; held++) await put(await url());
  const responses = await Promise.all([await url(), await url(), await url(), await url()].map((one) => put(one)));
  expect(responses.filter((response) => response.ok)).toHaveLength(2);
  await bench.hosted.refuses("attach_image", { task }, "40 images");
});

const relayUrl = async (imageId: string) => {
  const { value } = await bench.link.call("upload_path", { imageId });
  return value && bench.cloud.url + value;
};

test("a launched agent's hand-back with an image is one report, and its retry's copy is not wanted", async () => {
  const task = await bench.addTask();
  const { attempt } = await bench.launch(task);
  const ids = [randomUUID(), randomUUID()];
  for (const id of ids) {
    const named = [{ id, digest: "a".repeat(64) }];
    const { text } = await attempt("finish_task", { task, summary: "Done", images: [{ path: "a.png" }] }, named);
    expect(text).toContain("1 image");
  }
  expect((await bench.detail(task)).reports).toHaveLength(1);
  expect([await relayUrl(ids[0]), await relayUrl(ids[1])]).toEqual([expect.any(String), null]);
});

test("a report is stored before its images, which keep their places and count towards the quota", async () => {
  const task = await bench.addTask();
  const { attempt } = await bench.launch(task);
  const ids = [randomUUID(), randomUUID(), randomUUID()];
  const images = ["Two", "Three"].map((caption) => ({ path: "a.png", caption }));
  const shown = async () => (await bench.detail(task)).reports[0].images;
  const used = async () =>
    Number((await bench.cloud.sql("SELECT sum(amount) FROM storage_entries WHERE kind = 'images'"))[0].sum);
  const before = await used();
  await attempt("attach_image", { task, path: "a.png", caption: "One" }, ids.slice(0, 1));
  expect((await attempt("finish_task", { task, summary: "Done", images }, ids.slice(1))).text).toContain("3 images");
  expect(await shown()).toMatchObject(Array(3).fill({ width: 0, refusal: null }));
  const headers = { cookie: bench.user.cookie };
  expect((await fetch(bench.cloud.url + imagePath(bench.user.ctx.workspaceId, ids[0]), { headers })).status).toBe(404);

  const url = await relayUrl(ids[2]);
  expect((await Promise.all([put(url), put(url)])).map(({ status }) => status).sort()).toEqual([200, 409]);
  await put(await relayUrl(ids[0]));
  for (const imageId of ids) await bench.link.tell({ type: "image_refused", imageId, reason: "no_room" });
  expect(await shown()).toMatchObject([
    { caption: "One", width: 1, refusal: null },
    { caption: "Two", width: 0, refusal: expect.stringContaining("no room") },
    { caption: "Three", width: 1, refusal: null },
  ]);
  expect(await bench.hosted.call("get_task", { task })).toContain("2 images");
  expect((await used()) - before).toBe(2 * IMAGES.png.length);
});

test("an image that a removed computer had not sent is awaited no more", async () => {
  const task = await bench.addTask();
  const laptop = await pairWireComputer(bench.cloud, bench.user, "laptop");
  const { attempt } = await bench.launch(task, await laptop.connect());
  await attempt("finish_task", { task, summary: "Done", images: [{ path: "a.png" }] }, [randomUUID()]);
  await removeComputer(bench.user.ctx, laptop);
  expect((await bench.detail(task)).reports[0].images).toMatchObject([{ refusal: expect.stringContaining("removed") }]);
});
