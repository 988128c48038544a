/** The actions on this computer's queue. */
import type { QueueAction } from "@handback/protocol/commands/order";
import { checkQueue } from "@handback/protocol/queue/approval";
import { isRefusal, Refusal } from "@handback/protocol/refusal";
import { type CheckParts, checkRequest } from "../launches/check-launch.ts";
import type { Clock } from "../link/cloud-clock.ts";
import type { Proofs } from "../policy/proofs.ts";
import type { Queue } from "../queue/queue.ts";
import type { ActionHandlers } from "./act.ts";

type ApprovalParts = CheckParts & { clock: Clock };
type Parts = ApprovalParts & { queue: Queue; proofs: Pick<Proofs, "checkStillAllowed"> };

/** Finds what would stop a launch now, while its person is there to mend it. Returns the folder, if all share one. */
export async function checkApproval(parts: ApprovalParts, action: QueueAction): Promise<string | undefined> {
  checkQueue(action, parts.clock.now());
  const folders = new Set<string>();
  for (const { start } of action.entries) {
    const folder = await checkRequest(parts, start).catch((error: unknown) => {
      if (!isRefusal(error)) throw error;
      throw new Refusal(error.code, `Nothing was queued, since ${start.task.key} could not start. ${error.forPeople}`);
    });
    folders.add(folder);
  }
  return folders.size === 1 ? [...folders][0] : undefined;
}

export function queueActions(parts: Parts) {
  const { queue, proofs, clock } = parts;
  let stops = 0;
  return {
    async queue(job, wasInterrupted) {
      if (wasInterrupted && queue.hasTaken(job.id)) return queue.add(job);
      const stopsBefore = stops;
      await checkApproval(parts, job.action);
      if (stops !== stopsBefore) throw new Refusal("conflict", "The queue was stopped meanwhile. Queue them again.");
      if (clock.now() >= job.expiresAt)
        throw new Refusal("conflict", "The approval was held up too long. Queue again.");
      proofs.checkStillAllowed(job);
      return queue.add(job);
    },
    pause_queue: () => queue.pause(),
    resume_queue: () => queue.resume(),
    remove_queued: ({ action }) => queue.remove(action.entryIds),
    stop_queue() {
      stops++;
      return queue.stop();
    },
  } satisfies Partial<ActionHandlers>;
}
