// A computer's queue, spoken for over the wire, for tests of what the cloud does with it.
import { randomUUID } from "node:crypto";
import { expect } from "vitest";
import type { WireLink } from "./wire.ts";

/** Takes these tasks as a relay does after an approval, and tells the server. Each waits for a place. */
export async function queueOnWire(link: WireLink, tasks: string[]) {
  const { value: prepared } = await link.call("prepare_queue", { tasks });
  const { workspaceId } = prepared;
  const waiting = { state: "waiting", reason: { type: "place" } };
  const entries = prepared.entries.map(({ start, revision }) => ({
    id: randomUUID(),
    workspaceId,
    projectId: start.project.id,
    taskId: start.task.id,
    key: start.task.key,
    agent: start.agent,
    buildsOn: start.buildsOn,
    beginsAt: Date.now(),
    endsAt: Date.now() + 24 * 3_600_000,
    revision,
    approved: { revision },
  }));
  const state = { id: randomUUID(), atOnce: 3, isPaused: false, isAtRest: false, pausedAgents: [] };
  const statuses = {};
  const queue = {
    entryOf: (key: string) => entries.find((entry) => entry.key === key),
    /** Changes the entries with these keys, and then fields of the whole. */
    async tell(changes: object = {}, whole: object = {}) {
      Object.assign(statuses, changes);
      const told = entries.map((entry) => ({ ...entry, ...(statuses[entry.key] ?? waiting) }));
      const answer = await link.tell({ type: "queue", queue: { ...Object.assign(state, whole), entries: told } });
      expect(answer).toMatchObject({ ok: true });
    },
    /** By task's key. */
    async holds(on = link) {
      const { value } = await on.call("queue_holds", { entries });
      return Object.fromEntries(entries.map(({ id, key }) => [key, value[id]]));
    },
    claim(key: string) {
      const { id: commandId, taskId, agent, revision } = queue.entryOf(key);
      const launch = { agent, where: "terminal", folder: "/project", askedBy: { proof: "command" } };
      return link.call("claim_run", { commandId, workspaceId, taskId, ...launch, queued: { revision } });
    },
  };
  await queue.tell();
  return queue;
}
