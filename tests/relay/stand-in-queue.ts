// Has the stand-in server answer a queue's calls, and reads what the relay says of its queue.
import { randomUUID } from "node:crypto";
import type { QueueAction, StartAction } from "@handback/protocol/commands/order";
import type { Hold } from "@handback/protocol/queue/holds";
import { expect } from "vitest";
import type { startStandInServer } from "./stand-in-server.ts";

/** For a check and several launches in a row. It is short of the minute after which a relay asks again unprompted. */
export const FOR_QUEUE = { timeout: 55_000 };

export function queueOf(...starts: StartAction[]): QueueAction {
  const entries = starts.map((start) => ({ start, met: [], revision: "1" }));
  return { type: "queue", workspaceId: starts[0].project.workspaceId, entries, hours: 24 };
}

export function followQueue(server: Awaited<ReturnType<typeof startStandInServer>>) {
  /** By task's id. Any other task is free. */
  const holds = new Map<string, Hold>();
  const runs = new Map<string, object>();
  const state = () => server.facts.findLast((fact) => fact.type === "queue")?.queue;
  server.answers.queue_holds = ({ entries }) =>
    Object.fromEntries(entries.map(({ id, taskId }) => [id, holds.get(taskId) ?? { type: "free" }]));
  server.answers.claim_run = ({ commandId, workspaceId, resume, sendBack }) => {
    const sessionId = resume ?? sendBack?.sessionId ?? randomUUID();
    if (!runs.has(commandId)) runs.set(commandId, { workspaceId, sessionId, run: runs.size + 1 });
    return runs.get(commandId);
  };
  const words = () => state()?.entries.map((entry) => entry.reason?.type ?? entry.need ?? entry.state);
  return {
    holds,
    state,
    entry: (key: string) => state().entries.find((entry) => entry.key === key),
    claims: () =>
      server.messages.flatMap((one) => (one.type === "call" && one.name === "claim_run" ? [one.input] : [])),
    /** Waits for one word for each entry: its reason, its need, or else its state. */
    shows: (expected: string) => expect.poll(() => words()?.join(" "), FOR_QUEUE).toBe(expected),
  };
}
