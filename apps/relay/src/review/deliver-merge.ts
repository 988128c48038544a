/** What follows a merge: the cloud is told, and the base is pushed if the order asks for that. */
import type { ActionOf } from "@handback/protocol/commands/actions";
import type { FactOf } from "@handback/protocol/link/facts";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import type { Reporter } from "../link/outbox-sender.ts";
import type { Comparison } from "./comparison.ts";
import type { Merged } from "./merge.ts";
import { pushBase } from "./push.ts";
import type { Standings } from "./standings.ts";

export type DeliveryParts = { outboxSender: Reporter; standings: Pick<Standings, "noteDelivery"> };
export type DeliveredMerge = Merged & { pushProblem?: string | undefined };

export function reportDelivery(
  { outboxSender }: DeliveryParts,
  { project, sessionId }: ActionOf<"merge" | "push">,
  event: Pick<FactOf<"delivered">, "how" | "text" | "by" | "despite">,
): void {
  outboxSender.report({ type: "delivered", workspaceId: project.workspaceId, sessionId, ...event });
}

export async function deliverMerge(
  parts: DeliveryParts,
  comparison: Comparison,
  action: ActionOf<"merge">,
  { commit, remark }: Merged,
  { wasInterrupted, ...told }: Pick<FactOf<"delivered">, "by" | "despite"> & { wasInterrupted: boolean },
): Promise<DeliveredMerge> {
  const { target, pushTo } = action;
  reportDelivery(parts, action, { how: "merged", text: `${shortId(commit)} into ${target}`, ...told });
  parts.standings.noteDelivery(action.sessionId, action.shown, { mergedAt: { branch: target, commit } });
  if (!pushTo) return { commit, remark };
  // A push that a crash cut short is not repeated, since the base may have moved on by now.
  const pushProblem = wasInterrupted
    ? `The merge stands, but the relay restarted, so ${target} may not have been pushed.`
    : await pushBase(comparison, target, pushTo);
  const text = `${shortId(commit)} to ${target} on ${pushTo.name}`;
  if (!pushProblem) reportDelivery(parts, action, { how: "pushed", text, by: told.by });
  return { commit, remark, pushProblem };
}
