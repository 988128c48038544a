/** What a notification says. It shows on a locked screen, so it never quotes a prompt, a question, a report or a comment. */

import { type ChecksVerdict, verdictOf } from "@handback/protocol/checks/verdict";
import { summarize } from "@handback/protocol/commands/actions";
import { describeFeedback } from "@handback/protocol/pull-requests/wording";
import { describeSummary } from "@handback/protocol/queue/summary";
import { isModelFault, type ModelFault } from "@handback/protocol/sessions/vocabulary";
import { programName } from "@handback/protocol/tasks/vocabulary";
import { excerpt } from "@handback/protocol/wording";
import type { PushOptions } from "../../platform/network/web-push.ts";
import { describeAlert } from "../inbox/describe-alert.ts";
import type { InboxItem, SessionItem } from "../inbox/items.ts";
import { queuePath, taskPath, workspacePath } from "../links.ts";

/** More than a notification shows, and far within the 4 KB that a push service takes. */
const TEXT_LENGTH = 160;
/** After a day it is stale, and the Inbox still has it. */
const KEPT_SECONDS = 24 * 60 * 60;

/** What the service worker is given. */
export interface Notification {
  title: string;
  body: string;
  /** Where a click leads. */
  path: string;
  /** A later one with the same tag takes its place. */
  tag: string;
  /** The Inbox's size, for the app's icon. */
  badge?: number;
}

export interface Message extends PushOptions {
  notification: Notification;
}

const FAULT_WORDS: Record<ModelFault, string> = {
  waiting_limit: "hit a usage limit",
  waiting_error: "hit an API error",
  waiting_sign_in: "needs you to sign its agent in",
};

const REVIEW_WORDS: Record<ChecksVerdict, string> = {
  none: "is in review",
  stale: "is in review",
  passed: "passed its checks, and is in review",
  failed: "failed its checks",
  mending: "failed its checks",
  running: "is in review, but its checks are still running",
};

function whatHappened({ kind, session }: SessionItem): string {
  if (session.isLeftRunning) return "is still running";
  if (kind === "review" && session.checkedMerge?.state === "stopped") return "was not merged";
  const feedback = describeFeedback(session.pullRequest);
  if (kind === "review" && feedback) return `${feedback} on its pull request`;
  if (session.endReason) return "was cut off";
  if (kind === "review") return REVIEW_WORDS[verdictOf(session.report && session.checks)];
  if (kind === "question") return "has a question";
  if (kind === "quiet") return "has gone quiet";
  if (kind === "returned") return session.returnedWith?.kind === "answers" ? "has its answers" : "needs changes";
  if (isModelFault(session.activity)) return FAULT_WORDS[session.activity];
  if (session.activity === "waiting_trust") return "asks to trust a folder";
  if (kind === "permission") return "needs a permission";
  if (session.state === "finished") return "could not be sent back";
  if (session.state === "failed") return "could not start";
  if (session.state === "stopped") return "stopped without handing back";
  return session.doing === "silent" ? "has not been heard from" : "has not checked in";
}

function describe(item: InboxItem, workspaceId: string): Notification {
  const path = workspacePath(workspaceId);
  if ("request" in item) {
    const { action, computerName } = item.request;
    return { title: `A request waits on ${computerName}`, body: summarize(action), path, tag: item.key };
  }
  if ("queue" in item) {
    const { computerId, computerName, isAtRest, summary } = item.queue;
    const sentence = describeSummary(summary);
    const words = isAtRest
      ? { title: `Queue: ${sentence}`, body: `On ${computerName}` }
      : { title: `The queue waits for ${computerName}, which is offline`, body: sentence };
    return { ...words, path: queuePath(workspaceId), tag: `${computerId} ${workspaceId}` };
  }
  if ("about" in item) {
    const alert = describeAlert(item, workspaceId);
    return { title: alert.deed, body: alert.what, path: alert.path, tag: item.key };
  }
  if ("launch" in item) {
    const what = item.launch.state === "pending" ? "waits for an offline computer" : "could not start";
    const [name, body] = item.task
      ? [item.task.key, item.task.title]
      : [item.launch.type === "queue" ? "A queue" : "A session", item.summary];
    return { title: `${name} ${what}`, body, path, tag: item.launch.id };
  }
  const { id, task, agent, label, projectKey } = item.session;
  return {
    title: `${task?.key ?? (agent ? programName(agent) : "An agent")} ${whatHappened(item)}`,
    body: task?.title ?? label ?? `In ${projectKey}`,
    path: task && item.kind === "review" ? taskPath(workspaceId, task.key) : `${path}#${id}`,
    tag: id,
  };
}

/** The items that one message tells of, most urgent first. */
export type Told = [InboxItem, ...InboxItem[]];

function describeSeveral(items: Told, workspaceId: string): Notification {
  return {
    title: `${items.length} things came up during your quiet hours`,
    body: items.map((item) => describe(item, workspaceId).title).join("; "),
    path: workspacePath(workspaceId),
    tag: workspaceId,
  };
}

export function messageFor(items: Told, inbox: { workspaceId: string; size: number }, now: Date): Message {
  const [item] = items;
  const notification = items.length > 1 ? describeSeveral(items, inbox.workspaceId) : describe(item, inbox.workspaceId);
  return {
    notification: { ...notification, body: excerpt(notification.body, TEXT_LENGTH), badge: inbox.size },
    seconds: "request" in item ? Math.ceil((item.request.expiresAt - now.getTime()) / 1000) : KEPT_SECONDS,
    isUrgent: items.some(
      ({ kind }) => !["queue", "review", "returned", "stuck", "mention", "assignment"].includes(kind),
    ),
  };
}
