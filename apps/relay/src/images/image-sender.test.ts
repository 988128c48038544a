import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { scratchHome } from "../../test/scratch-home.ts";
import { Outbox, summarizeOutbox } from "../link/outbox.ts";
import { OutboxSender } from "../link/outbox-sender.ts";
import { copyPath, listUploads } from "../store/image-files.ts";
import { ImageSender } from "./image-sender.ts";

const brief = { id: randomUUID(), key: "DEV-1", title: "Greet", description: "", doneWhen: [], reply: null };
const caller = { workspaceId: randomUUID(), sessionId: randomUUID(), run: 1, brief };
const JSON_TYPE = { "content-type": "application/json" };

/** The server answers an upload with the status and headers that `answers` has for its content. */
async function setUp(answers = {}) {
  const [arrived, sent] = [[], []];
  const server = createServer(async (request, response) => {
    const content = await text(request);
    if (!answers[content]) arrived.push(content);
    response.writeHead(...(answers[content] ?? [200])).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const [paths, outboxId] = [scratchHome(), randomUUID()];

  function startRelay() {
    const outboxSender = new OutboxSender(new Outbox(paths, outboxId, () => {}), Date.now);
    const imageSender = new ImageSender({ paths, outboxSender, log: () => {} });
    outboxSender.sendImages = (workspaceId, images) => imageSender.hold(workspaceId, images)();
    const ending = new AbortController();
    onTestFinished(() => ending.abort());
    const connection = {
      pairing: { url: `http://127.0.0.1:${server.address().port}` },
      ended: ending.signal,
      call: async () => "/upload",
      send({ fact, sequence }) {
        sent.push(fact);
        setImmediate(() => outboxSender.applied(sequence, { ok: true }));
      },
    };
    function connect() {
      outboxSender.connect(connection);
      imageSender.connect(connection);
    }
    async function handBack(...contents: string[]) {
      const images = contents.map(() => ({ id: randomUUID() }));
      for (const [index, { id }] of images.entries()) writeFileSync(copyPath(paths, id), contents[index]);
      await outboxSender.reportTool({ caller, tool: "finish_task", arguments: { summary: "Done." }, images });
      return images.map(({ id }) => id);
    }
    return { outboxSender, imageSender, connect, handBack, stop: () => ending.abort() };
  }
  const keptImages = () =>
    readdirSync(paths.rejected)
      .filter((name) => name.includes(".image-"))
      .map((name) => readFileSync(join(paths.rejected, name), "utf8"));
  return { paths, arrived, sent, startRelay, keptImages, ...startRelay() };
}

test("an image that the server fails to take holds up nothing, and the next relay sends it", async () => {
  const answers = { first: [503], second: [403, { "content-type": "text/html" }] };
  const { paths, connect, handBack, outboxSender, sent, arrived, stop, startRelay } = await setUp(answers);
  connect();
  await handBack("first", "second", "third");
  await outboxSender.deliver({ type: "activity", ...caller, activity: "idle" });
  await expect.poll(() => summarizeOutbox(paths)).toEqual({ waiting: 2, rejected: [] });
  expect([sent.map(({ type }) => type), arrived]).toEqual([["tool", "activity"], ["third"]]);

  stop();
  Object.assign(answers, { first: undefined, second: undefined });
  startRelay().connect();
  await expect.poll(() => listUploads(paths)).toEqual([]);
  expect(new Set(arrived)).toEqual(new Set(["first", "second", "third"]));
});

test("a final refusal costs only its image, which is kept, and the server is told why", async () => {
  const answers = { full: [403, JSON_TYPE], text: [400, JSON_TYPE], large: [413] };
  const { paths, connect, handBack, sent, arrived, keptImages } = await setUp(answers);
  const ids = await handBack("full", "text", "large", "lost", "good");
  rmSync(copyPath(paths, ids[3]));
  connect();
  await expect.poll(() => arrived).toEqual(["good"]);
  const reasons = ["no_room", "not_an_image", "too_large", "lost"];
  expect(sent.slice(1)).toMatchObject(reasons.map((reason, index) => ({ reason, imageId: ids[index] })));
  expect(keptImages().sort()).toEqual(["full", "large", "text"]);
});

test("when a pairing ends, its queued calls and images are kept aside and sent to nobody", async () => {
  const { paths, outboxSender, imageSender, connect, handBack, sent, keptImages } = await setUp({ taken: [503] });
  connect();
  await handBack("taken");
  outboxSender.disconnect();
  await handBack("queued");
  outboxSender.abandonAll();
  imageSender.abandonAll();
  connect();
  expect([sent.length, summarizeOutbox(paths).waiting, keptImages().sort()]).toEqual([1, 0, ["queued", "taken"]]);
});
