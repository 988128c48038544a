/** Prepares the approval that the page's address asks for, and opens its dialog. */
import { parseInput } from "@handback/protocol/input";
import { HOUR_MILLISECONDS } from "@handback/protocol/queue/approval";
import { queueState } from "@handback/protocol/queue/state";
import { DEFAULT_AT_ONCE, DEFAULT_QUEUE_HOURS, isUnfinished } from "@handback/protocol/queue/vocabulary";
import { needsApproval } from "@handback/protocol/queue/wording";
import { isRefusal } from "@handback/protocol/refusal";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { Context } from "../../core/context.ts";
import { listQueues, type QueueView } from "../../core/queue/list-queues.ts";
import { type PreparedQueue, prepareQueue, queueChoice } from "../../core/queue/prepare-queue.ts";
import { OpenQueueDialog } from "./open-dialog.tsx";
import type { Offer } from "./queue-dialog.tsx";

/** Approving a waiting task again keeps its beginning and its length, and adding to a queue keeps its pace. */
function suggestTerms({ entries }: PreparedQueue, queue: QueueView | undefined, now: number): Offer["suggested"] {
  const unfinished = queue?.entries.filter(({ state }) => isUnfinished(state)) ?? [];
  const replaced = entries.map(({ start }) => unfinished.find(({ taskId }) => taskId === start.task.id));
  const earlier = replaced.every(Boolean) ? replaced[0] : undefined;
  return {
    atOnce: queue && unfinished.length + queue.elsewhere > 0 ? queue.atOnce : DEFAULT_AT_ONCE,
    beginsAt: earlier && earlier.beginsAt > now ? earlier.beginsAt : undefined,
    hours: earlier ? Math.round((earlier.endsAt - earlier.beginsAt) / HOUR_MILLISECONDS) : DEFAULT_QUEUE_HOURS,
  };
}

interface QueueOfferProps {
  ctx: Context;
  query: Record<string, unknown>;
  computers: ComputerView[];
}

async function prepareOffer({ ctx, query, computers }: QueueOfferProps): Promise<Offer | string> {
  try {
    const choice = parseInput(queueChoice, {
      tasks: String(query.add ?? "")
        .split(",")
        .filter(Boolean),
      readyIn: query.ready,
      withPrerequisites: Boolean(query.prerequisites),
      computerId: query.on,
    });
    const prepared = await prepareQueue(ctx, choice);
    const computer = computers.find(({ id }) => id === prepared.computerId);
    if (!computer) return "You have no computer yet. Add one under Computers.";
    const queue = (await listQueues(ctx)).find(({ computerId }) => computerId === computer.id);
    const suggested = suggestTerms(prepared, queue, ctx.services.now().getTime());
    suggested.atOnce = queueState.shape.atOnce.catch(suggested.atOnce).parse(Number(query.at_once));
    const isPaused = queue?.isPaused === true && queue.entries.some(({ state }) => isUnfinished(state));
    const waiting = queue?.entries.filter((entry) => entry.state === "waiting" && !needsApproval(entry)) ?? [];
    const queued = prepared.entries.flatMap(
      ({ start }) => waiting.find(({ taskId }) => taskId === start.task.id)?.key ?? [],
    );
    return { choice, prepared, computer, computers, suggested, isPaused, queued };
  } catch (error) {
    if (isRefusal(error)) return error.forPeople;
    throw error;
  }
}

export async function QueueOffer(props: QueueOfferProps): Promise<ReactNode> {
  return Boolean(props.query.add || props.query.ready) && <OpenQueueDialog offer={await prepareOffer(props)} />;
}
