/** What a review does to a session's work, with all that the cloud is told of it. */
import type { ActionOf, ResultOf } from "@handback/protocol/commands/actions";
import type { Delivery } from "@handback/protocol/review/changes";
import { encodeQuestion } from "@handback/protocol/review/channel";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import type { Channel, Channels } from "../channels/channels.ts";
import type { Reporter } from "../link/outbox-sender.ts";
import { messageOf } from "../printable.ts";
import { type ComparisonParts, findComparison, withScratch } from "../review/comparison.ts";
import { DiffServer } from "../review/diff-server.ts";
import { finishMerge, mergeWork } from "../review/merge.ts";
import { openPullRequest, pushWork } from "../review/push.ts";
import type { Standings } from "../review/standings.ts";
import type { Log } from "../store/log.ts";
import { takeTurn } from "../worktrees/repository.ts";
import type { ActionHandlers } from "./act.ts";

type Parts = ComparisonParts & {
  channels: Pick<Channels, "open">;
  outboxSender: Reporter;
  standings: Standings;
  log: Log;
};

function reportDelivery(
  { outboxSender }: Parts,
  { project, sessionId }: ActionOf<"merge" | "push">,
  event: { how: Delivery; text: string; by: string | undefined },
): void {
  outboxSender.report({ type: "delivered", workspaceId: project.workspaceId, sessionId, ...event });
}

function showDiff(parts: Parts, sessionId: string, channel: Channel): void {
  const server = new DiffServer(
    () => {
      void parts.standings.check(parts.records.get(sessionId));
      return findComparison(parts, sessionId);
    },
    parts.paths.reviews,
    (payload) => channel.send(payload),
  );
  channel.onPayload = (payload): void => server.receive(payload);
  channel.closed.addEventListener("abort", () => {
    server.close().catch((error: unknown) => parts.log(messageOf(error)));
  });
  server.receive(encodeQuestion({ type: "overview" }));
}

async function merge(
  parts: Parts,
  action: ActionOf<"merge">,
  by: string | undefined,
  wasInterrupted: boolean,
): Promise<ResultOf<"merge">> {
  const comparison = await findComparison(parts, action.sessionId);
  const { commit, remark } = await takeTurn(comparison.repository, () =>
    wasInterrupted
      ? finishMerge(comparison, action)
      : withScratch(parts.paths.reviews, (scratch) => mergeWork(comparison, action, scratch)),
  );
  const text = `${shortId(commit)} into ${action.target}`;
  reportDelivery(parts, action, { how: "merged", text, by });
  parts.standings.noteDelivery(action.sessionId, action.shown, { mergedAt: { branch: action.target, commit } });
  return { commit, remark };
}

/** It takes no turn in the repository, since a slow remote would hold up every launch there. */
async function push(parts: Parts, action: ActionOf<"push">, by: string | undefined): Promise<ResultOf<"push">> {
  const comparison = await findComparison(parts, action.sessionId);
  const { commit, remark } = await withScratch(parts.paths.reviews, (scratch) => pushWork(comparison, action, scratch));
  const text = `${shortId(commit)} to ${action.branch} on ${action.remote.name}`;
  reportDelivery(parts, action, { how: "pushed", text, by });
  parts.standings.noteDelivery(action.sessionId, action.shown, { isPushed: true });
  const pullRequest = await openPullRequest(comparison, action);
  if ("url" in pullRequest) reportDelivery(parts, action, { how: "pull_request", text: pullRequest.url, by });
  return { commit, remark, pullRequest };
}

export function reviewActions(parts: Parts) {
  return {
    view_diff: (job) => parts.channels.open(job, (channel) => showDiff(parts, job.action.sessionId, channel)),
    merge: ({ action, askedBy }, wasInterrupted) => merge(parts, action, askedBy.name, wasInterrupted),
    push: ({ action, askedBy }) => push(parts, action, askedBy.name),
  } satisfies Partial<ActionHandlers>;
}
