import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { LIMITS } from "@handback/protocol/limits";
import { expect, onTestFinished, test } from "vitest";
import { scratchHome } from "../../test/scratch-home.ts";
import { Outbox } from "./outbox.ts";
import { OutboxSender } from "./outbox-sender.ts";

const brief = { id: randomUUID(), key: "DEV-1", title: "Greet", description: "", doneWhen: [], reply: null };
const caller = { workspaceId: randomUUID(), sessionId: randomUUID(), run: 1, brief };
const HAND_BACK = { caller, tool: "finish_task", arguments: { summary: "Done.", images: [{ path: "a.png" }] } };
const newImages = () => [{ id: randomUUID(), content: Buffer.from("image") }];

/** The server answers each upload with the next of these. */
async function setUp(...statuses: number[]) {
  const server = createServer((_, response) => response.writeHead(statuses.shift() ?? 400).end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const paths = scratchHome();
  const outboxSender = new OutboxSender(new Outbox(paths, randomUUID(), () => {}), Date.now);
  const sent = [];
  const connection = {
    pairing: { url: `http://127.0.0.1:${server.address().port}` },
    ended: new AbortController().signal,
    call: async () => "/upload",
    send: ({ fact }) => sent.push(fact),
  };
  return { paths, outboxSender, sent, connect: () => outboxSender.connect(connection) };
}

test("an entry, and those after it, wait for its images, which may be there already", async () => {
  const { outboxSender, connect, sent } = await setUp(503, 409);
  const images = newImages();
  await outboxSender.reportTool(HAND_BACK, images);
  outboxSender.report({ type: "activity", ...caller, activity: "idle" });
  connect();
  expect(sent).toEqual([]);
  await outboxSender.caughtUp();
  expect(sent).toMatchObject([{ images: [images[0].id] }, { type: "activity" }]);
});

test("an image that the server will not take refuses a waiting agent, and never loses a queued hand-back", async () => {
  const { outboxSender, connect, sent, paths } = await setUp(413, 413);
  await outboxSender.reportTool(HAND_BACK, newImages());
  connect();
  expect(await outboxSender.reportTool(HAND_BACK, newImages())).toMatchObject({
    ok: false,
    message: expect.stringContaining("413"),
  });
  expect(sent).toMatchObject([{ images: undefined, arguments: { summary: "Done.", images: undefined } }]);
  expect(sent[0].arguments.details).toContain("did not take this report's images");
  expect([readdirSync(paths.rejected).length, readdirSync(paths.images)]).toEqual([2, []]);
});

test("word of the missing images never takes a hand-back past its limit", async () => {
  const { outboxSender, connect, sent } = await setUp(413);
  const details = "x".repeat(LIMITS.document);
  await outboxSender.reportTool({ ...HAND_BACK, arguments: { ...HAND_BACK.arguments, details } }, newImages());
  connect();
  await outboxSender.caughtUp();
  expect(sent).toMatchObject([{ arguments: { details } }]);
});

test("a hand-back whose images meet the quota goes without them, and the waiting agent is told", async () => {
  const { outboxSender, connect, sent, paths } = await setUp(403);
  connect();
  const answered = outboxSender.reportTool(HAND_BACK, newImages());
  await expect.poll(() => sent).toMatchObject([{ images: undefined, arguments: { summary: "Done." } }]);
  outboxSender.applied(1, { ok: true, value: "Handed back." });
  expect(await answered).toEqual({ ok: true, value: expect.stringMatching(/^Handed back.*images were left out/s) });
  expect(readdirSync(paths.rejected)).not.toEqual([]);
});

test("when a pairing ends, its queued calls are kept aside and sent to nobody", async () => {
  const { outboxSender, connect, sent, paths } = await setUp();
  await outboxSender.reportTool(HAND_BACK);
  outboxSender.abandonAll();
  connect();
  expect([sent, readdirSync(paths.rejected).length]).toEqual([[], 1]);
});
