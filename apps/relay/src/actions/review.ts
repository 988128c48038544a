/** What a review does to a session's work, with all that the cloud is told of it. */
import type { ActionOf, ResultOf } from "@handback/protocol/commands/actions";
import { Refusal } from "@handback/protocol/refusal";
import type { Delivery } from "@handback/protocol/review/changes";
import { encodeQuestion } from "@handback/protocol/review/channel";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import type { Channel, Channels } from "../channels/channels.ts";
import type { Reporter } from "../link/outbox-sender.ts";
import { messageOf } from "../printable.ts";
import { type ComparisonParts, findComparison, withScratch } from "../review/comparison.ts";
import { DiffServer } from "../review/diff-server.ts";
import { finishMerge, mergeWork } from "../review/merge.ts";
import { settleInTurn } from "../review/move-branch.ts";
import { checkBaseRoute, openPullRequest, pushBase, pushWork } from "../review/push.ts";
import type { Standings } from "../review/standings.ts";
import { updateFromBase } from "../review/update-from-base.ts";
import type { SessionRecord } from "../sessions/records.ts";
import type { Log } from "../store/log.ts";
import { findRepository, takeTurn } from "../worktrees/repository.ts";
import type { ActionHandlers } from "./act.ts";

type Parts = ComparisonParts & {
  channels: Pick<Channels, "open">;
  outboxSender: Reporter;
  standings: Standings;
  log: Log;
};

const MID_TURN: SessionRecord["activity"][] = ["working", "waiting_permission", "waiting_answer"];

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
  const { target, pushTo } = action;
  if (pushTo && !wasInterrupted) await checkBaseRoute(comparison, target, pushTo);
  const { commit, remark } = await takeTurn(comparison.repository, () =>
    wasInterrupted
      ? finishMerge(comparison, action)
      : withScratch(parts.paths.reviews, (scratch) => mergeWork(comparison, action, scratch)),
  );
  const text = `${shortId(commit)} into ${target}`;
  reportDelivery(parts, action, { how: "merged", text, by });
  parts.standings.noteDelivery(action.sessionId, action.shown, { mergedAt: { branch: target, commit } });
  if (!pushTo) return { commit, remark };
  // A push that a crash cut short is not repeated, since the base may have moved on by now.
  const pushProblem = wasInterrupted
    ? `The merge stands, but the relay restarted, so ${target} may not have been pushed.`
    : await pushBase(comparison, target, pushTo);
  const pushed = `${shortId(commit)} to ${target} on ${pushTo.name}`;
  if (!pushProblem) reportDelivery(parts, action, { how: "pushed", text: pushed, by });
  return { commit, remark, pushProblem };
}

/** Files must not change under an agent, nor under a command that waits for its permission. */
function checkNobodyAtWork({ records }: Parts, sessionId: string): void {
  const worktreeId = records.get(sessionId)?.worktreeId;
  const isAtWork = ({ process, activity }: SessionRecord): boolean =>
    process === "launching" || (process === "live" && MID_TURN.includes(activity));
  if (!records.list().some((record) => record.worktreeId === worktreeId && isAtWork(record))) return;
  throw new Refusal("conflict", "Nothing was changed. An agent is at work in that worktree. Wait for its turn to end.");
}

async function update(parts: Parts, action: ActionOf<"update_from_base">): Promise<ResultOf<"update_from_base">> {
  const comparison = await findComparison(parts, action.sessionId);
  return takeTurn(comparison.repository, () => {
    checkNobodyAtWork(parts, action.sessionId);
    return withScratch(parts.paths.reviews, (scratch) => updateFromBase(comparison, action, scratch));
  });
}

/** Settles the merges that an earlier relay left half made, without waiting for the server. */
export async function settleLeftMerges({ projects, environments, log }: Parts): Promise<void> {
  for (const folder of projects.list().flatMap(({ folder, taskFolders }) => [folder, ...Object.values(taskFolders)])) {
    try {
      const repository = await findRepository(folder, await environments.general());
      if (repository) await settleInTurn(repository);
    } catch (error) {
      log(`Could not look for a half-made merge in ${folder}: ${messageOf(error)}`);
    }
  }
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
    update_from_base: ({ action }) => update(parts, action),
    push: ({ action, askedBy }) => push(parts, action, askedBy.name),
  } satisfies Partial<ActionHandlers>;
}
