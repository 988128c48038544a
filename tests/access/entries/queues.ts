import { randomUUID } from "node:crypto";
import { type Entries, lists, own, self, shared } from "../rules.ts";
import type { Scene } from "../scene.ts";

async function approval(s: Scene) {
  const { value } = await s.member.link.call("prepare_queue", { tasks: ["SEC-5"], workspace: s.workspaceId });
  return { workspaceId: s.workspaceId, entries: value.entries, hours: 24 };
}

function entry({ workspaceId, project, free }: Scene) {
  const names = { id: randomUUID(), workspaceId, projectId: project.id, taskId: free.task.id, key: free.task.key };
  return { ...names, agent: "claude", buildsOn: [], beginsAt: 0, endsAt: 0, state: "expired" };
}

/** A teammate's computer may tell of a queue of its own in the workspace. */
function toldQueue(s: Scene) {
  const whole = { id: randomUUID(), atOnce: 1, isPaused: false, isAtRest: true, pausedAgents: [] };
  return { queue: { ...whole, entries: [entry(s)] } };
}

export const queues: Entries = {
  tools: {
    queue_tasks: shared({ tasks: ["SEC-5"] }),
  },
  orders: {
    queue: own(approval),
    pause_queue: own(),
    resume_queue: own(),
    remove_queued: own({ entryIds: [randomUUID()] }),
    stop_queue: own(),
  },
  calls: {
    prepare_queue: shared((s) => ({ tasks: ["SEC-5"], workspace: s.workspaceId })),
    queue_holds: lists((s) => ({ entries: [{ ...entry(s), revision: "" }] })),
  },
  facts: {
    queue: self(toldQueue),
  },
};
