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
  "mention",
  "assignment",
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
/** A mention, or the tasks that one person assigned in one go. */
export type AlertItem = Occurrence & {
  userId: string;
  by: string;
  about: { key: string; title: string; project: string };
  /** How many tasks it is about, and the keys of a few besides the first. */
  amount: number;
  otherKeys: string[];
  /** The start of the comment that mentions them. */
  comment: { id: string; text: string } | null;
};
export type InboxItem = SessionItem | LaunchItem | RequestItem | QueueItem | AlertItem;
