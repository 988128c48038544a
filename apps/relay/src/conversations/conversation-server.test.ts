import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { encodeConversation } from "@handback/protocol/conversation/channel";
import { joinResults } from "@handback/protocol/conversation/events";
import { ConversationViewer } from "@handback/protocol/conversation/viewer";
import { LIMITS } from "@handback/protocol/limits";
import { carryOnMessage, firstMessage, REVIEWER_REMINDER, revisedMessage } from "@handback/protocol/sessions/guidance";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratchHome } from "../../test/scratch-home.ts";
import { failureMessage } from "../checks/messages.ts";
import { afterSwitch } from "../sessions/conversation-list.ts";
import { SessionRecords } from "../sessions/records.ts";
import { LINE_BYTES } from "../store/file-lines.ts";
import { ConversationFile } from "./conversation-file.ts";
import { ConversationServer } from "./conversation-server.ts";
import { lastLines } from "./plain-text.ts";

const user = (content) => ({ type: "user", origin: { kind: "human" }, message: { content } });
const reply = (...content) => ({ type: "assistant", message: { content } });
const says = (text) => reply({ type: "text", text });
const calls = (id) => reply({ type: "tool_use", id, name: "Bash", input: { command: `echo ${id}` } });
const answers = (id, content) => ({ type: "user", message: { content: [{ tool_use_id: id, content }] } });
const textsOf = ({ state }) => state.events.map(({ type, text }) => text ?? type);

/** A session of Claude Code's, whose transcripts the test writes. */
function openSession() {
  const paths = scratchHome();
  const transcriptFolder = join(paths.home, "projects");
  mkdirSync(join(transcriptFolder, "code"), { recursive: true });
  const records = new SessionRecords(paths, console.error);
  const project = { id: randomUUID(), workspaceId: randomUUID(), key: "DEV", name: "Dev" };
  const sessionId = randomUUID();
  const record = () => records.get(sessionId);
  const file = () => join(transcriptFolder, "code", `${record().conversationId}.jsonl`);
  const addRun = (run, fields = {}) =>
    records.add({
      ...{ workspaceId: project.workspaceId, sessionId, run, commandId: randomUUID(), project, transcriptFolder },
      ...{ brief: null, agent: "claude", where: "terminal", folder: "/code", conversationId: randomUUID(), depth: 0 },
      ...{ hasAgentTools: true, images: { total: 0, coming: 0 }, process: "live", state: "running", startedAt: run },
      ...fields,
    });
  addRun(1);

  function connect() {
    const closing = new AbortController();
    onTestFinished(() => closing.abort());
    const payloads = [];
    const viewer = new ConversationViewer((payload) => server.receive(payload));
    const send = (payload) => {
      const bytes = encodeConversation(payload);
      payloads.push({ ...payload, bytes: bytes.length });
      viewer.receive(bytes);
    };
    const server = new ConversationServer({ record, messages: () => [] }, send, closing.signal);
    return { viewer, server, payloads };
  }

  async function view(run?: number) {
    const connection = connect();
    connection.viewer.open(run);
    await expect.poll(() => connection.viewer.state.run, { interval: 5 }).toBeDefined();
    return connection;
  }

  const write = (...rows) =>
    appendFileSync(file(), rows.map((row) => `${typeof row === "string" ? row : JSON.stringify(row)}\n`).join(""));
  return { records, sessionId, record, file, addRun, write, connect, view };
}

async function readToStart(viewer: ConversationViewer) {
  while (viewer.state.hasEarlier) {
    viewer.loadEarlier();
    await expect.poll(() => viewer.state.isLoadingEarlier, { interval: 5 }).toBe(false);
  }
}

test("it opens at the end, reads only that, and pages back to the first step", async () => {
  const { sessionId, write, view } = openSession();
  const steps = Array.from({ length: 333 }, (_, index) => `step-${index}`);
  write(user(firstMessage("DEV-1", sessionId)));
  // Rows cross the reader's chunks, some of them in the middle of a character.
  write(...steps.flatMap((id) => [calls(id), answers(id, `${"问".repeat(300)}${id}`)]), says("Done."));
  const read = vi.spyOn(ConversationFile.prototype as never, "read");
  const { viewer } = await view();
  expect(viewer.state).toMatchObject({ run: 1, hasEarlier: true });
  expect(textsOf(viewer).at(-1)).toBe("Done.");
  expect(read.mock.calls.length).toBeLessThan(110);

  await readToStart(viewer);
  expect(joinResults(viewer.state.events)).toMatchObject([
    { type: "notice", text: "Handback started the agent on DEV-1." },
    ...steps.map((id) => ({ summary: `echo ${id}`, result: { text: `${"问".repeat(300)}${id}` } })),
    { type: "agent" },
  ]);
  expect(new Set(viewer.state.events.map(({ id }) => id)).size).toBe(2 * steps.length + 2);
});

test("it follows from before the file exists, waits for a row's end, and starts over if rows are taken back", async () => {
  const { file, write, view } = openSession();
  const { viewer } = await view();
  const row = JSON.stringify(says("Whole."));
  writeFileSync(file(), `${JSON.stringify(user("Hello."))}\n${row.slice(0, 20)}`);
  await expect.poll(() => textsOf(viewer)).toEqual(["Hello."]);
  const burst = Array.from({ length: 250 }, (_, index) => `Line ${index}.`);
  write(row.slice(20), ...burst.map(says));
  await expect.poll(() => textsOf(viewer)).toEqual(["Hello.", "Whole.", ...burst]);
  const later = await view();
  await readToStart(later.viewer);
  expect(later.viewer.state.events).toEqual(viewer.state.events);

  truncateSync(file(), JSON.stringify(user("Hello.")).length + 1);
  await expect.poll(() => textsOf(viewer)).toEqual(["Hello."]);
});

test("unknown, broken and huge rows hide nothing else, and fill no payload", async () => {
  const { write, view } = openSession();
  const long = "\u0001".repeat(400_000);
  write(says("First."));
  const following = await view();
  write("", "{broken", "null", "[]", { type: "new-kind" }, { type: "assistant", message: 7 });
  write(
    `{"type":"assistant","message":{"content":[{"type":"tool_use","id":"deep","name":"X","input":{"a":${"[".repeat(50_000)}${"]".repeat(50_000)}}}]}}`,
  );
  write(says("x".repeat(LINE_BYTES)), reply({ type: "new-block" }, { type: "text", text: "Kept." }));
  write(reply(...Array.from({ length: 300 }, () => ({ type: "thinking", thinking: long.slice(0, 3000) }))));
  write(calls("long"), answers("long", long), calls("short"), answers("short", `\x1b[31m${"y".repeat(9000)}`));
  const paging = await view();
  await readToStart(paging.viewer);
  const { events } = paging.viewer.state;
  expect(textsOf(paging.viewer).slice(0, 3)).toEqual(["First.", expect.stringContaining("too large"), "Kept."]);
  await expect.poll(() => following.viewer.state.events.length).toBe(events.length);

  const cut = events.filter(({ type }) => type === "tool_result");
  expect(cut.map(({ isCut }) => isCut)).toEqual([true, true]);
  for (const { id } of cut) paging.viewer.loadWhole(id);
  await expect.poll(() => textsOf(paging.viewer).at(-1)).toBe("y".repeat(9000));
  expect(paging.viewer.state.events.slice(-3).map(({ isCut }) => isCut)).toEqual([true, undefined, undefined]);
  for (const { bytes } of [...paging.payloads, ...following.payloads])
    expect(bytes).toBeLessThan(LIMITS.messageBytes / 2);
});

test("each run keeps its conversation, through a clear, a resume, a send-back and a failed start", async () => {
  const { records, record, addRun, write, view } = openSession();
  write(says("Before."));
  const { viewer } = await view();
  const conversationId = randomUUID();
  records.change(record(), { conversationId, conversations: afterSwitch(record(), conversationId) });
  write(says("After."));
  await expect.poll(() => textsOf(viewer)).toEqual(["Before.", "cleared", "After."]);
  addRun(2, { conversationId });
  write(says("Resumed."));
  await expect.poll(() => textsOf(viewer)).toEqual(["Before.", "cleared", "After.", "Resumed."]);

  addRun(3);
  write(says("Sent back."));
  await expect.poll(() => textsOf(viewer)).toEqual(["Sent back."]);
  addRun(4, { process: "ended", state: "failed" });
  expect((await view()).viewer.state).toMatchObject({ run: 3, runs: [{ run: 1 }, { run: 3 }] });
  expect(textsOf((await view(1)).viewer)).toEqual(["Before.", "cleared", "After.", "Resumed."]);
});

test("a session that release 0.1.0 recorded has its last conversation, and keeps it when it is sent back", async () => {
  const { records, record, addRun, write, view } = openSession();
  records.change(record(), { conversations: undefined, process: "ended" });
  write(says("From before."));
  expect(textsOf((await view()).viewer)).toEqual(["From before."]);
  addRun(2);
  expect(textsOf((await view(1)).viewer)).toEqual(["From before."]);
});

test("the last words are the end of what the agent has said since the user spoke", async () => {
  const { write, connect } = openSession();
  async function lastWords() {
    const { server, payloads } = connect();
    server.receive(encodeConversation({ type: "last_words" }));
    await expect.poll(() => payloads, { interval: 5 }).toHaveLength(1);
    return payloads[0].text;
  }
  expect(await lastWords()).toBeNull();
  write(says(`${"Long ago. ".repeat(200)}A or B?`), calls("a"), answers("a", "Printed."));
  expect(await lastWords()).toMatch(/^….{500,600}A or B\?$/);
  write(user("A."));
  expect(await lastWords()).toBeNull();
  write(says("B, then."), user(carryOnMessage(true)));
  expect(await lastWords()).toBeNull();
});

test("what Handback wrote in its user's name is a notice, which keeps the words", async () => {
  const { write, view } = openSession();
  const failure = failureMessage([{ name: "lint", output: "Too long" }], 1, 2);
  const own = [carryOnMessage(true), revisedMessage("DEV-1"), REVIEWER_REMINDER, failure];
  const typed = `${revisedMessage("DEV-1")} And push.`;
  write(...[...own, typed].map((text) => user(text)));
  const { events } = (await view()).viewer.state;
  expect(events.map(({ type, text }) => [type, text.replace(/^Handback .*\n\n/, "")])).toEqual([
    ...own.map((text) => ["notice", text]),
    ["user", typed],
  ]);
});

test("a bad request gets a problem, and the next is answered", async () => {
  const { write, connect } = openSession();
  write(says("Here."));
  const { viewer, server, payloads } = connect();
  server.receive(Buffer.from("{"));
  for (const request of [{ type: "earlier" }, { type: "open", run: 9 }, { type: "whole", id: "../../other" }]) {
    server.receive(encodeConversation(request as never));
  }
  viewer.open();
  await expect.poll(() => textsOf(viewer)).toEqual(["Here."]);
  expect(payloads.slice(0, 5).map(({ type }) => type)).toEqual([...Array(4).fill("problem"), "opened"]);
});

test("another agent gets the last lines as text, from as many pages as they take", async () => {
  const { record, write } = openSession();
  write(user("Count."), ...Array.from({ length: 400 }, (_, index) => says(`${index}`)));
  write(calls("a"), calls("b"), answers("b", "Bee."), answers("a", "Ay."));
  const end = ["* Bash echo a", "", "* Bash echo b", "  | Bee.", "", "* Bash echo a", "  | Ay."];
  expect(await lastLines(record(), end.length)).toEqual({ lines: end, hasOlder: true });
  const { lines, hasOlder } = await lastLines(record(), 2000);
  expect([lines[0], lines.length, hasOlder]).toEqual(["> Count.", 802 + end.length, false]);
});
