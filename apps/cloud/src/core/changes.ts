/**
 * Change events. They say what kind of thing changed and which one, never what it now holds. Open pages and the
 * notifier hear them, in any process. An operation sends one with `tx.emit`, which waits for the commit.
 */
import { isDeepStrictEqual } from "node:util";
import type { Services } from "./services.ts";
import { TOPICS } from "./topics.ts";

/** Every member of the workspace may hear these. */
type WorkspaceKind =
  /** Anything in the workspace. Every page that is open on it hears this. */
  | "workspace"
  /** A project's settings, or the name of one of its worktrees. */
  | "project"
  /** Anything about a task, its sessions and reports included. */
  | "task"
  /** Only a session: its task's own fields are as they were. */
  | "session"
  /** A queue that holds tasks of the project. Its owner's pages show it whole, and teammates' only mark the tasks. */
  | "queue"
  | "usage"
  /** Its owner's comments and read marks on a session's diff. */
  | "notes"
  /** A file has arrived that no task has yet, so no page shows it. */
  | "upload"
  /** A member's computer came online or went offline. */
  | "presence";

/** Only one person hears these. */
type AccountKind =
  /** Anything of the person's. Every page of theirs hears this, and the next one too. */
  | "account"
  | "request"
  | "command"
  | "prompt"
  /** A computer's presence, or what it says of itself apart from its folders. */
  | "computer"
  /** A project's folder on a computer, with its worktrees. */
  | "folder"
  /** What runs on one of the person's computers, in whichever workspace. */
  | "terminal"
  /** An Inbox item was seen, dismissed or brought back. */
  | "dismissal"
  /** Who is in one of the person's workspaces. */
  | "members";

export type Change = ({ kind: WorkspaceKind; workspaceId: string } | { kind: AccountKind; userId: string }) & {
  projectId?: string;
  taskId?: string | null;
  sessionId?: string | null;
};

/** What a page shows: everything of a kind, or only what concerns the projects, tasks and sessions with these ids. */
export type Shown = { [Kind in Change["kind"]]?: true | string[] };

/** The shell around every page shows these. */
const ALWAYS_SHOWN: Shown = { workspace: true, account: true, request: true };
const NEVER_IN_INBOX: Change["kind"][] = ["usage", "notes", "upload", "presence", "folder", "terminal", "members"];

export function isShown({ kind, projectId, taskId, sessionId }: Change, shown: Shown): boolean {
  const ids = ALWAYS_SHOWN[kind] ?? shown[kind] ?? [];
  return ids === true || [projectId, taskId, sessionId].some((id) => id && ids.includes(id));
}

export function mayChangeInbox({ kind }: Change): boolean {
  return !NEVER_IN_INBOX.includes(kind);
}

export function topicOf(change: Change): string {
  return "userId" in change ? TOPICS.account(change.userId) : TOPICS.workspace(change.workspaceId);
}

export function readChange(payload: Buffer): Change {
  return JSON.parse(payload.toString());
}

/** For a change that is committed already. */
export function publishChange({ bus }: Pick<Services, "bus">, change: Change): void {
  const payload = Buffer.from(JSON.stringify(change));
  bus.publish(topicOf(change), payload);
  if (mayChangeInbox(change)) bus.send(TOPICS.notifier, payload);
}

/** Reaches the members' pages in their other workspaces too. */
export function publishToMembers(services: Services, workspaceId: string, kind: AccountKind): void {
  services.database
    .asServer(async (db) => {
      for (const { userId } of await db.membership.findMany({ where: { workspaceId } }))
        publishChange(services, { kind, userId });
    })
    .catch((error: unknown) => services.log.warn({ err: error }, "could not tell a workspace's members of a change"));
}

/** The entries that are in only one of the two lists. */
export function differing<Entry>(before: Entry[], after: Entry[]): Entry[] {
  const missing = (entries: Entry[], from: Entry[]): Entry[] =>
    entries.filter((entry) => !from.some((other) => isDeepStrictEqual(entry, other)));
  return [...missing(before, after), ...missing(after, before)];
}
