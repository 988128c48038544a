/** What a review does to a session's work, with all that the cloud is told of it. */

import type { ActionOf, ResultOf } from "@handback/protocol/commands/actions";
import { Refusal } from "@handback/protocol/refusal";
import { encodeQuestion } from "@handback/protocol/review/channel";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import type { Channel, Channels } from "../channels/channels.ts";
import type { Checks } from "../checks/checks.ts";
import { type GateParts, takeMerge } from "../checks/merge-gate.ts";
import { messageOf } from "../printable.ts";
import { openPullRequest } from "../pull-requests/open-pull-request.ts";
import type { PullRequests } from "../pull-requests/pull-requests.ts";
import { checkNobodyAtWork } from "../review/commit-work.ts";
import { findComparison, withScratch } from "../review/comparison.ts";
import { reportDelivery } from "../review/deliver-merge.ts";
import { DiffServer } from "../review/diff-server.ts";
import { EditFollowers } from "../review/edit-followers.ts";
import { settleInTurn } from "../review/move-branch.ts";
import type { PrerequisiteUpdates } from "../review/prerequisite-updates.ts";
import { pushWork } from "../review/push.ts";
import type { Standings } from "../review/standings.ts";
import { updateFromBase } from "../review/update-from-base.ts";
import { findRepository, takeTurn } from "../worktrees/repository.ts";
import type { ActionHandlers } from "./act.ts";

type Parts = GateParts & {
  channels: Pick<Channels, "open">;
  standings: Standings;
  pullRequests: PullRequests;
  checks: Pick<Checks, "runIfSet">;
  prerequisiteUpdates: Pick<PrerequisiteUpdates, "bringIn">;
};

function showDiff(parts: Parts, followers: EditFollowers, sessionId: string, channel: Channel): void {
  const server = new DiffServer(
    () => {
      void parts.standings.check(parts.records.get(sessionId));
      return findComparison(parts, sessionId);
    },
    parts.paths.reviews,
    (payload) => channel.send(payload),
    (onEdit) => followers.add(sessionId, onEdit),
  );
  channel.onPayload = (payload): void => server.receive(payload);
  channel.closed.addEventListener("abort", () => {
    server.close().catch((error: unknown) => parts.log(messageOf(error)));
  });
  server.receive(encodeQuestion({ type: "overview" }));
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
  const open = action.title === undefined && parts.pullRequests.openUrl(action.sessionId);
  const found = open ? { url: open, isAsShown: true } : await openPullRequest(comparison, action);
  if ("problem" in found) return { commit, remark, pullRequest: found };
  const { url } = found;
  reportDelivery(parts, action, { how: "pull_request", text: url, by });
  if (found.isAsShown) parts.pullRequests.follow(action.sessionId, { url, base: action.target, commit });
  return { commit, remark, pullRequest: { url } };
}

async function showFeedback({ pullRequests }: Parts, sessionId: string, channel: Channel): Promise<void> {
  const answer = await pullRequests.showFeedback(sessionId).catch((error: unknown) => ({ problem: messageOf(error) }));
  channel.send(new TextEncoder().encode(JSON.stringify(answer)));
}

export function reviewActions(parts: Parts) {
  const followers = new EditFollowers(parts);
  return {
    view_diff: (job) =>
      parts.channels.open(job, (channel) => showDiff(parts, followers, job.action.sessionId, channel)),
    merge: (job, wasInterrupted) => takeMerge(parts, job, wasInterrupted),
    withdraw_merge: ({ action: { sessionId, mergeId }, askedBy }) => {
      const last = parts.mergeQueue.lastOf(sessionId);
      if (last?.id !== mergeId || last.state === "landed") throw new Refusal("conflict", "That merge has ended.");
      parts.mergeQueue.withdraw(sessionId, askedBy.name && `${askedBy.name} withdrew it.`);
    },
    update_from_base: ({ action }) => update(parts, action),
    update_from_prerequisites: ({ action }) =>
      parts.prerequisiteUpdates.bringIn(action.sessionId, (record) => parts.checks.runIfSet(record)),
    push: ({ action, askedBy }) => push(parts, action, askedBy.name),
    check_pull_request: ({ action }) => parts.pullRequests.lookNow(action.sessionId),
    view_feedback: (job) =>
      parts.channels.open(job, (channel) => void showFeedback(parts, job.action.sessionId, channel)),
  } satisfies Partial<ActionHandlers>;
}
