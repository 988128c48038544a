import { hash, randomBytes, randomUUID } from "node:crypto";
import sharp from "sharp";
import { expect, onTestFinished, test } from "vitest";
import {
  createAgentToken,
  listAgentTokens,
  revokeAgentToken,
} from "../../apps/cloud/src/core/accounts/agent-tokens.ts";
import { sendOrder } from "../../apps/cloud/src/core/commands/send-order.ts";
import { imagePath, thumbnailPath } from "../../apps/cloud/src/core/links.ts";
import { writeBack } from "../../apps/cloud/src/core/reports/send-back.ts";
import { answerQuestion } from "../../apps/cloud/src/core/sessions/questions.ts";
import { createTask } from "../../apps/cloud/src/core/tasks/create-task.ts";
import { updateTask } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { pruneUploads } from "../../apps/cloud/src/core/upkeep/prune-uploads.ts";
import { upload } from "../support/attachments.ts";
import { connectAgent } from "../support/mcp-client.ts";
import { IMAGES, MINUTE, useBench, withoutChange } from "./bench.ts";

const bench = useBench();
const stored = (name: string, content: string | Buffer = name) => upload(bench.user.ctx, name, content);
const setFiles = (task: string, attachments) => updateTask(bench.user.ctx, { task, attachments });
const bytesOf = async (response: Response) => Buffer.from(await response.arrayBuffer());
const urlsIn = (text: string) => text.match(/http\S+\/api\/downloads\/\S+/g) ?? [];
const fetchAll = (text: string) => Promise.all(urlsIn(text).map(async (url) => (await fetch(url)).text()));

function asPerson(pathOf: typeof imagePath, id: string, query = "", init: RequestInit = {}) {
  const { ctx, cookie } = bench.user;
  return fetch(bench.cloud.url + pathOf(ctx.workspaceId, id) + query, { ...init, headers: { cookie } });
}

const put = (query: Record<string, string>, body: Buffer | string, id = randomUUID()) =>
  asPerson(imagePath, id, `?${new URLSearchParams(query)}`, { method: "PUT", body });

test("a file comes back byte for byte, and only its content makes it a picture", async () => {
  const page = Buffer.from("\ufeff<h1>Olá</h1>\r\n", "utf16le");
  const file = await (await put({ name: "página 1.png", type: "image/png" }, page)).json();
  expect(file).toMatchObject({ type: "application/octet-stream", size: page.length, sha256: hash("sha256", page) });
  const response = await asPerson(imagePath, file.id);
  expect(response.headers.get("content-type")).toBe("application/octet-stream");
  expect(response.headers.get("content-disposition")).toMatch(/^attachment; filename=/);
  expect(await bytesOf(response)).toEqual(page);
  expect(await (await put({ name: "shot", type: "" }, IMAGES.png)).json()).toMatchObject({ type: "image/png" });
});

test("a repeated upload stores nothing twice, and a bad one stores nothing", async () => {
  const first = await (await put({ name: "a.log" }, "one")).json();
  const { quotas } = bench.cloud.services.config;
  const { images } = quotas;
  onTestFinished(() => void Object.assign(quotas, { images }));
  await withoutChange(bench.cloud, async () => {
    const refusal = async (...sent: Parameters<typeof put>) => (await (await put(...sent)).json()).error;
    expect(await (await put({ name: "a.log" }, "one", first.id)).json()).toEqual(first);
    expect(await refusal({ name: "a.log" }, "two", first.id)).toContain("Another file has that id");
    expect(await refusal({ name: "a.log" }, "")).toContain("a.log is empty");
    expect(await refusal({ name: " " }, "one")).toContain("name must not be blank");
    Object.assign(quotas, { images: 1 });
    expect(await refusal({ name: "b.log" }, "two")).toMatch(/for images and attachments\. The server's operator/);
  });
});

test("a task takes only the very files that the server has, and that no other task has", async () => {
  const [file, other] = [await stored("a.log"), await bench.addTask()];
  for (const wrong of [{ sha256: "0".repeat(64) }, { name: "b.log" }, { id: randomUUID() }]) {
    const refused = () => expect(setFiles(other, [{ ...file, ...wrong }])).rejects.toThrow("no longer has");
    await withoutChange(bench.cloud, refused);
  }
  const { key } = await createTask(bench.user.ctx, { project: bench.project, title: "Mend", attachments: [file] });
  expect((await bench.detail(key)).task.attachments).toEqual([file]);
  await expect(setFiles(other, [file])).rejects.toThrow("no longer has");
});

test("a file that is attached later is in no start that was shown before, and in no approved copy", async () => {
  const [shown, running] = [await bench.addTask(), await bench.addTask()];
  const { value: start } = await bench.link.call("prepare_start", { task: shown });
  const agent = await bench.launch(running);
  for (const task of [shown, running]) await setFiles(task, [await stored("later.log")]);
  await expect(sendOrder(bench.user.ctx, bench.computer.order(start))).rejects.toThrow("after it was shown");
  const told = await agent.call("start_task", { task: running });
  expect(told).toContain("has been edited since");
  expect(told).not.toContain("later.log");
});

test("a hosted agent fetches the files of a task, an answer and a reply", async () => {
  const { ctx } = bench.user;
  const task = await bench.addTask();
  await setFiles(task, [await stored("task.log")]);
  expect(await fetchAll(await bench.hosted.call("start_task", { task }))).toEqual(["task.log"]);

  await bench.hosted.call("report_progress", { task, kind: "question", message: "Which?" });
  const [{ id: questionId }] = (await bench.detail(task)).sessions[0].questions;
  const answered = await stored("answer.log");
  await answerQuestion(ctx, { questionId, text: "This", attachments: [answered] });
  expect(await fetchAll(await bench.hosted.call("report_progress", { task, message: "On" }))).toEqual(["answer.log"]);

  await bench.hosted.call("finish_task", { task, summary: "Done" });
  const { reports, answerFiles } = await bench.detail(task);
  expect(answerFiles).toEqual([answered]);
  const reply = { kind: "changes" as const, text: "Like this", attachments: [await stored("reply.log")] };
  await writeBack(ctx, { task, reportId: reports[0].id, reply });
  expect(await fetchAll(await bench.hosted.call("start_task", { task }))).toEqual(["reply.log", "task.log"]);
  await bench.hosted.call("finish_task", { task, summary: "Done again" });
  expect(await fetchAll(await bench.hosted.call("get_task", { task }))).toEqual(["task.log"]);
});

test("a large image's thumbnail is small, upright and made once", async () => {
  const raw = { width: 2000, height: 1000, channels: 3 } as const;
  const noise = sharp(randomBytes(raw.width * raw.height * raw.channels), { raw });
  const photo = await stored("photo.jpg", await noise.withMetadata({ orientation: 6 }).jpeg().toBuffer());
  const thumbnail = await bytesOf(await asPerson(thumbnailPath, photo.id));
  expect(await sharp(thumbnail).metadata()).toMatchObject({ format: "webp", width: 320, height: 640 });
  expect(thumbnail.length).toBeLessThan(photo.size / 10);
  await bench.cloud.services.files.remove({ workspaceId: bench.user.ctx.workspaceId, id: photo.id });
  expect(await bytesOf(await asPerson(thumbnailPath, photo.id))).toEqual(thumbnail);

  const [small, damaged, log] = [
    await stored("small.png", IMAGES.png),
    await stored("damaged.png", Buffer.concat([IMAGES.png.subarray(0, 33)], 100_000)),
    await stored("a.log"),
  ];
  expect(await bytesOf(await asPerson(thumbnailPath, small.id))).toEqual(IMAGES.png);
  for (const { id } of [damaged, log]) expect((await asPerson(thumbnailPath, id)).status).toBe(404);
});

test("an address stops working when its token is revoked, and after an hour", async () => {
  const { ctx } = bench.user;
  const task = await bench.addTask();
  await setFiles(task, [await stored("a.log")]);
  const agent = await connectAgent(`${bench.cloud.url}/api/mcp`, await createAgentToken(ctx, { name: "Brief" }));
  const urls = [await agent.call("get_task", { task }), await bench.local.call("get_task", { task })].flatMap(urlsIn);
  await agent.client.close();
  const statuses = () => Promise.all(urls.map(async (url) => (await fetch(url)).status));
  expect(await statuses()).toEqual([200, 200]);
  await revokeAgentToken(ctx, { tokenId: (await listAgentTokens(ctx)).find(({ name }) => name === "Brief").id });
  expect(await statuses()).toEqual([404, 200]);
  bench.cloud.advanceClock(60 * MINUTE);
  expect(await statuses()).toEqual([404, 404]);
});

test("a file that no task has is pruned a day after it was sent or removed", async () => {
  const task = await bench.addTask();
  const [kept, removed, unused] = [await stored("kept"), await stored("removed"), await stored("unused")];
  const { services, advanceClock } = bench.cloud;
  async function leftAfterTwoDays(act = async () => {}) {
    advanceClock(48 * 60 * MINUTE);
    await act();
    await pruneUploads(services);
    const ids = [];
    for await (const { id } of services.files.list()) ids.push(id);
    return [kept, removed, unused].filter(({ id }) => ids.includes(id));
  }
  await setFiles(task, [kept, removed]);
  expect(await leftAfterTwoDays(async () => void (await setFiles(task, [kept])))).toEqual([kept, removed]);
  expect(await leftAfterTwoDays()).toEqual([kept]);
});
