/** One call of a managing tool: who makes it, what it may see, and how it asks the user. */
import type { ConfirmAction } from "@handback/protocol/commands/order";
import { Refusal } from "@handback/protocol/refusal";
import { namesSession, shortId } from "@handback/protocol/sessions/vocabulary";
import { programName } from "@handback/protocol/tasks/vocabulary";
import { type AskParts, askOwner } from "../../policy/agent-requests.ts";
import type { Identity } from "../../policy/ledger.ts";
import type { SessionRecord, SessionRecords } from "../../sessions/records.ts";
import { requireProject } from "../../store/project-folders.ts";
import type { Worktree } from "../../worktrees/list.ts";
import type { WorktreeParts } from "../../worktrees/repositories.ts";

/** `Parts` are those that a tool needs besides what finds its target and asks the user. */
export interface Call<Parts = unknown> {
  parts: Parts & WorktreeParts & AskParts & { records: SessionRecords };
  caller: SessionRecord;
  /** Fires when the caller cancels, or its process ends. */
  signal: AbortSignal;
}

export type Question = Pick<ConfirmAction, "power" | "title"> & { details?: string };

/** It holds no label or title, with which an agent could pass for someone else. */
export function nameOf({ agent, sessionId, brief, project }: SessionRecord): string {
  return `${programName(agent)} ${shortId(sessionId)} ${brief ? `on ${brief.key}` : `in ${project.key}`}`;
}

/** Newest first. */
export function projectSessions({ parts, caller }: Call): SessionRecord[] {
  return parts.records.list().filter(({ project }) => project.id === caller.project.id);
}

export async function projectWorktrees({ parts, caller }: Call): Promise<Worktree[]> {
  return (await parts.repositories.of(requireProject(parts, caller.project))).list();
}

export function findSession(call: Call, typed: string): SessionRecord {
  const found = projectSessions(call).find(({ sessionId }) => namesSession(typed, sessionId));
  if (found) return found;
  throw new Refusal("not_found", `There is no session ${JSON.stringify(typed)}. Look its id up with list_sessions.`);
}

/** `verb` is what the caller would do to it. */
export function findOther(call: Call, typed: string, verb: string): SessionRecord {
  const found = findSession(call, typed);
  if (found.sessionId === call.caller.sessionId) throw new Refusal("refused", `A session does not ${verb} itself.`);
  return found;
}

/** Returns who allowed it. `targetGone` fires when what the question is about has gone. */
export async function confirm(call: Call, question: Question, targetGone: AbortSignal): Promise<Identity | undefined> {
  const { parts, caller, signal } = call;
  const action = { type: "confirm", project: caller.project, details: "", ...question } as const;
  const checkBoth = (): void => {
    if (caller.process === "ended") throw new Refusal("not_found", "The session that asked has ended.");
    if (targetGone.aborted) throw new Refusal("not_found", "What you asked about went away meanwhile.");
    if (signal.aborted) throw new Refusal("declined", "The call was cancelled.");
  };
  return askOwner(parts, action, nameOf(caller), AbortSignal.any([signal, targetGone])).finally(checkBoth);
}

/** Like `confirm`, with the worktree as the target. Returns it as it is by then, under whatever name. */
export async function confirmIn(
  call: Call,
  question: Question,
  { path }: Worktree,
): Promise<{ worktree: Worktree; allowedBy: Identity | undefined }> {
  const { repositories } = call.parts;
  const gone = new AbortController();
  const find = async (): Promise<Worktree | undefined> => {
    const found = (await projectWorktrees(call).catch(() => [])).find((each) => each.path === path);
    if (!found) gone.abort();
    return found;
  };
  repositories.on("changed", find);
  const allowedBy = await confirm(call, question, gone.signal).finally(() => repositories.off("changed", find));
  const worktree = await find();
  if (!worktree) throw new Refusal("not_found", "The worktree went away meanwhile.");
  return { worktree, allowedBy };
}
