import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { LIMITS } from "@handback/protocol/limits";
import type { Fact } from "@handback/protocol/link/facts";
import { ENTRIES_IN_FLIGHT } from "@handback/protocol/link/messages";
import { expect, test } from "vitest";
import { scratchHome } from "../../test/scratch-home.ts";
import type { Paths } from "../store/paths.ts";
import type { Entry } from "./outbox.ts";
import { Outbox, readOutboxId, summarizeOutbox } from "./outbox.ts";
import { OutboxSender } from "./outbox-sender.ts";

const RUN = { workspaceId: randomUUID(), sessionId: randomUUID(), run: 1 };
const IDLE: Fact = { type: "activity", ...RUN, activity: "idle" };
const brief = { id: randomUUID(), key: "DEV-1", title: "Greet", description: "", doneWhen: [], reply: null };
const CALL = { caller: { ...RUN, brief }, tool: "finish_task", arguments: { summary: "Done" } };
const REJECTED = { ok: false, code: "not_found", message: "No such task." } as const;

/** As a relay does when it starts. */
async function open(paths: Paths, patience?: number) {
  const outbox = new Outbox(paths, await readOutboxId(paths), () => {});
  const outboxSender = new OutboxSender(outbox, () => 1000, patience);
  const connect = () => {
    const sent: Entry[] = [];
    outboxSender.connect({ send: (message) => void sent.push(structuredClone(message) as Entry) });
    return sent;
  };
  return { outbox, outboxSender, connect };
}

const sequences = (sent: Entry[]) => sent.map(({ sequence }) => sequence);

test("entries outlive a restart, and go out in order, a window at a time", async () => {
  const paths = scratchHome();
  const before = await open(paths);
  for (let added = 0; added < ENTRIES_IN_FLIGHT + 2; added++) before.outboxSender.report(IDLE);

  const { outbox, outboxSender, connect } = await open(paths);
  const sent = connect();
  expect(outbox.id).toBe(before.outbox.id);
  expect(sequences(sent)).toEqual(Array.from({ length: ENTRIES_IN_FLIGHT }, (_, index) => index + 1));

  const sentBeforeCall = outboxSender.caughtUp().then(() => sent.length);
  outboxSender.applied(1, { ok: true });
  await new Promise(setImmediate);
  outboxSender.applied(2, { ok: true });
  expect(await sentBeforeCall).toBe(ENTRIES_IN_FLIGHT + 2);

  outboxSender.disconnect();
  expect(sequences(connect())[0]).toBe(3);
});

test("a sequence number is never used twice, even after the outbox has been empty", async () => {
  const paths = scratchHome();
  const before = await open(paths);
  before.connect();
  before.outboxSender.report(IDLE);
  before.outboxSender.applied(1, { ok: true });

  const { outboxSender, connect } = await open(paths);
  outboxSender.report(IDLE);
  expect(sequences(connect())).toEqual([2]);
});

test("a standing that the server refuses is not kept as an undelivered message", async () => {
  const paths = scratchHome();
  const { outboxSender, connect } = await open(paths);
  connect();
  outboxSender.report({ type: "standing", ...RUN, standing: { workState: "merged", worktreeState: "gone" } });
  outboxSender.applied(1, REJECTED);
  expect(await summarizeOutbox(paths)).toMatchObject({ waiting: 0, rejected: [] });
});

test("the relay's own notes on a session are kept when they are refused, unless the server no longer has it", async () => {
  const paths = scratchHome();
  const { outboxSender, connect } = await open(paths);
  connect();
  for (const fact of [IDLE, IDLE]) outboxSender.report(fact);
  outboxSender.applied(1, REJECTED);
  outboxSender.applied(2, { ok: false, code: "invalid_input", message: "Unfit." });
  expect(summarizeOutbox(paths)).toMatchObject({
    waiting: 0,
    rejected: [{ reason: expect.stringContaining("Unfit.") }],
  });
});

test("a refusal goes to the agent that waits for it, and is otherwise kept aside without blocking the rest", async () => {
  const paths = scratchHome();
  const { outboxSender, connect } = await open(paths);
  expect(await outboxSender.reportTool(CALL)).toBeNull();
  const sent = connect();
  const answer = outboxSender.reportTool(CALL);
  expect(sent.map(({ fact }) => fact)).toMatchObject([{ late: true }, { late: false }]);

  outboxSender.applied(1, REJECTED);
  outboxSender.applied(2, REJECTED);
  expect(await answer).toEqual(REJECTED);
  const { waiting, rejected } = summarizeOutbox(paths);
  expect({ waiting, rejected }).toMatchObject({
    waiting: 0,
    rejected: [{ reason: "finish_task on DEV-1: No such task." }],
  });
  expect(readFileSync(rejected[0].file, "utf8")).toContain('"summary": "Done"');
});

test.each(["slow", "dropped"])("a call on a %s link is late, also for the next relay", async (fault) => {
  const paths = scratchHome();
  const { outboxSender, connect } = await open(paths, fault === "slow" ? 1 : 600_000);
  connect();
  const answer = outboxSender.reportTool(CALL);
  if (fault === "dropped") outboxSender.disconnect();
  expect(await answer).toBeNull();
  expect((await open(paths)).connect()).toMatchObject([{ fact: { late: true } }]);
});

test("a call too large for the link is refused instead of queued", async () => {
  const { outbox, outboxSender } = await open(scratchHome());
  const huge = { ...CALL, arguments: { details: "x".repeat(LIMITS.messageBytes) } };
  await expect(outboxSender.reportTool(huge)).rejects.toThrow("too large");
  expect(outbox.entries).toEqual([]);
});

test("a damaged entry is set aside as it is, and its number is not used again", async () => {
  const paths = scratchHome();
  const before = await open(paths);
  before.outboxSender.report(IDLE);
  before.outboxSender.report(IDLE);
  writeFileSync(join(paths.outbox, "2.json"), "{ half");
  await open(paths);

  const { outboxSender, connect } = await open(paths);
  outboxSender.report(IDLE);
  expect(sequences(connect())).toEqual([1, 3]);
  expect(readFileSync(summarizeOutbox(paths).rejected[0].file, "utf8")).toBe("{ half");
});

test("a call that a crash left behind is sent as late", async () => {
  const paths = scratchHome();
  (await open(paths)).outbox.append({ type: "tool", ...CALL, late: false }, 1);
  expect((await open(paths)).connect()).toMatchObject([{ fact: { late: true } }]);
});

test("nothing of an ended pairing's session is sent, and its calls are kept aside", async () => {
  const paths = scratchHome();
  const { outboxSender, connect } = await open(paths);
  outboxSender.withholds = (sessionId) => sessionId === RUN.sessionId;
  outboxSender.report(IDLE);
  outboxSender.keepToolAside(CALL);
  expect(connect()).toEqual([]);
  expect(summarizeOutbox(paths).rejected).toHaveLength(1);
});
