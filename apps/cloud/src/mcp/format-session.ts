/** A session as one line for a model, and the same facts as data. */

import { formatCounts } from "@handback/protocol/reports/hand-back";
import { formatUsage } from "@handback/protocol/sessions/usage";
import type { SessionData } from "@handback/protocol/tools/outputs";
import { excerpt } from "@handback/protocol/wording";
import type { Actor } from "../core/actor.ts";
import { countImages } from "../core/reports/view-report.ts";
import { wordsBeside } from "../core/sessions/doings.ts";
import type { SessionLine } from "../core/sessions/list-sessions.ts";
import { formatChecks } from "./format-checks.ts";
import { columns, formatTime } from "./format-task.ts";
import { reportLineData } from "./task-data.ts";

const NOTE_SHOWN = 300;

function formatNote({ note, report, endReason }: SessionLine): string | null {
  if (endReason) return endReason;
  if (!report) return note && excerpt(note, NOTE_SHOWN);
  const flag = report.outcome === "done" ? "" : `[${report.outcome}] `;
  return columns(flag + excerpt(report.summary, NOTE_SHOWN), formatCounts(report, countImages(report)));
}

function isOwn(actor: Actor, { id }: SessionLine): boolean {
  return actor.kind === "launched" && actor.sessionId === id;
}

export function sessionData(actor: Actor, session: SessionLine): SessionData {
  const { task, place, state, worktree, base, note, report, endReason } = session;
  return {
    session: session.shortId,
    is_you: isOwn(actor, session),
    task: task?.key ?? null,
    title: task?.title ?? session.label,
    agent: session.agent,
    where: place,
    computer: place && session.computerName,
    ...{ state, doing: session.doing, worktree, base },
    changed_at: session.changedAt.toISOString(),
    note: endReason ?? (note && !report ? excerpt(note, NOTE_SHOWN) : null),
    report: report && { ...reportLineData(report, session.checks), summary: excerpt(report.summary, NOTE_SHOWN) },
  };
}

export function formatSession(actor: Actor, session: SessionLine): string {
  const beside = wordsBeside(session);
  return columns(
    isOwn(actor, session) ? `${session.shortId} (you)` : session.shortId,
    session.task ? `${session.task.key}: ${session.task.title}` : (session.label ?? "no task"),
    session.agent,
    session.place ? `${session.place} on ${session.computerName}` : "started outside Handback",
    beside ? `${session.state}, ${beside}` : session.state,
    session.worktree && `worktree ${session.worktree}`,
    session.base && `base ${session.base}`,
    formatTime(session.changedAt),
    session.report && session.checks && formatChecks(session.checks),
    formatNote(session),
    session.usage && formatUsage(session.usage),
  );
}
