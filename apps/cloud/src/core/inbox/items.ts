/** What the Inbox holds. */
import type { Prompt } from "@handback/protocol/sessions/prompts";
import type { RequestView } from "../commands/requests.ts";
import type { TasklessLaunch } from "../commands/taskless-launches.ts";
import type { LaunchView } from "../commands/view-command.ts";
import type { QueueView } from "../queue/list-queues.ts";
import type { SessionLine } from "../sessions/list-sessions.ts";

/** Most urgent first: a request lapses within minutes, and a prompt or a question holds an agent up. A queue's summary leads into the rest. */
export const INBOX_KINDS = [
  "request",
  "queue",
  "permission",
  "question",
  "quiet",
  "stuck",
  "returned",
  "review",
] as const;
export type InboxKind = (typeof INBOX_KINDS)[number];

interface Occurrence {
  /** Names this one time that the thing needs the person. When it needs them anew, it has a new key. */
  key: string;
  kind: InboxKind;
  /** Since when it has needed them. */
  at: Date;
  /** No notification goes before this, since the person is at the terminal or may be about to answer. */
  notifyAt?: Date | undefined;
  /** It sends no notification, since a queue's summary speaks for it. */
  isRoutine?: boolean;
  /** It will need them once its checks have settled. */
  isBeingChecked?: boolean;
}

export type SessionItem = Occurrence & { session: SessionLine; prompts: Prompt[] };
/** A start, a resume or a sending back that nothing has come of. */
export type LaunchItem = Occurrence &
  ({ launch: LaunchView; task: { key: string; title: string } } | ({ task: null } & TasklessLaunch));
export type RequestItem = Occurrence & { request: RequestView };
/** A queue that has come to rest, or else one that waits for its offline computer. */
export type QueueItem = Occurrence & { queue: QueueView };
export type InboxItem = SessionItem | LaunchItem | RequestItem | QueueItem;
