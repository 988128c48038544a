/** Asks the server what a queue of some tasks would carry, and checks that it holds only what was asked for. */
import { type QueueAction, queueAction } from "@handback/protocol/commands/order";
import { parseInput } from "@handback/protocol/input";
import { CALLS, type CallInput } from "@handback/protocol/link/calls";
import { DEFAULT_QUEUE_HOURS } from "@handback/protocol/queue/vocabulary";
import { Refusal } from "@handback/protocol/refusal";
import { parseTaskKey } from "@handback/protocol/tasks/keys";
import { checkModel, chooseModel } from "@handback/protocol/tasks/models";
import { namesTask } from "./launch-action.ts";

type Wanted = CallInput<"prepare_queue">;

export interface PreparedQueue {
  action: QueueAction;
  /** The keys of the prerequisites that the server added. */
  added: string[];
  /** A line for each prerequisite that cannot be queued. The tasks that build on it wait. */
  leftOut: string[];
}

/** It is refused unless every task that was named can be queued. */
export async function prepareQueue(
  ask: (input: Wanted) => Promise<unknown>,
  asked: unknown,
  schedule: Partial<Pick<QueueAction, "atOnce" | "beginsAt" | "hours">>,
): Promise<PreparedQueue> {
  const input = parseInput(CALLS.prepare_queue.input, asked);
  const prepared = CALLS.prepare_queue.output.parse(await ask(input));
  const leftOut = prepared.leftOut.map(({ key, reason }) => (reason.includes(key) ? reason : `${key}: ${reason}`));
  const missing = input.tasks.filter((typed) => !prepared.entries.some(({ start }) => namesTask(typed, start.task)));
  if (missing.length > 0) {
    throw new Refusal(
      "conflict",
      [`Nothing was queued, since ${missing.join(", ")} cannot be.`, ...leftOut].join("\n"),
    );
  }
  const added = prepared.entries
    .filter(({ start }) => !input.tasks.some((typed) => namesTask(typed, start.task)))
    .map(({ start }) => start.task.key);
  if (added.some((key) => !input.withPrerequisites || !parseTaskKey(key))) {
    throw new Refusal("refused", "The server answered with a task that was not asked for. Nothing was queued.");
  }
  const entries = prepared.entries.map((entry) => {
    const start = { ...entry.start, agent: input.agent ?? entry.start.agent, ...chooseModel(input, entry.start) };
    checkModel(start);
    return { ...entry, start };
  });
  const { workspaceId } = prepared;
  const hours = schedule.hours ?? DEFAULT_QUEUE_HOURS;
  return {
    action: parseInput(queueAction, { type: "queue", workspaceId, entries, ...schedule, hours }),
    added,
    leftOut,
  };
}
