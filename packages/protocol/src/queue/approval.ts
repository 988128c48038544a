/** What an approval may hold. The page, the server and the computer all ask this. It is free of zod. */
import type { QueueAction } from "../commands/order.ts";
import { LIMITS } from "../limits.ts";
import { Refusal } from "../refusal.ts";
import { formatSize } from "../wording.ts";

export const HOUR_MILLISECONDS = 60 * 60_000;

type Approval = Pick<QueueAction, "workspaceId" | "entries"> & Partial<Pick<QueueAction, "beginsAt" | "hours">>;

/** Undefined if it is fit. `now` is by the cloud's clock. */
export function whyQueueUnfit({ workspaceId, entries, beginsAt, hours }: Approval, now: number): string | undefined {
  if (entries.length > LIMITS.queuedTasks)
    return `One approval holds ${LIMITS.queuedTasks} tasks at most. Queue fewer.`;
  const seen = new Set<string>();
  for (const { start } of entries) {
    const { id, key } = start.task;
    if (start.project.workspaceId !== workspaceId) return `${key} is in another workspace. Queue it by itself.`;
    if (start.where !== "terminal") return `${key} does not run in a terminal, so a queue cannot follow it.`;
    if (seen.has(id) || seen.has(key)) return `${key} is listed twice.`;
    seen.add(id).add(key);
  }
  // Comments have a limit of their own, so that they never keep a task out.
  const counted = JSON.stringify(entries, (name, value) => (name === "discussion" ? undefined : value));
  const bytes = new TextEncoder().encode(counted).length;
  if (bytes > LIMITS.queueBytes) {
    return `These tasks hold ${formatSize(bytes)} of text, and one approval takes ${formatSize(LIMITS.queueBytes)}. Queue them in parts.`;
  }
  if (beginsAt === undefined) return undefined;
  if (beginsAt > now + LIMITS.queueHours * HOUR_MILLISECONDS) {
    return `A queue begins within ${LIMITS.queueHours / 24} days. Choose an earlier time.`;
  }
  const isOver = hours !== undefined && beginsAt + hours * HOUR_MILLISECONDS <= now;
  return isOver ? "The time for that queue is over already. Choose a later beginning." : undefined;
}

export function checkQueue(approval: Approval, now: number): void {
  const problem = whyQueueUnfit(approval, now);
  if (problem) throw new Refusal("invalid_input", problem);
}
