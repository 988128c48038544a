/** A session as one line for a model. */

import { formatCounts } from "@handback/protocol/reports/hand-back";
import { formatUsage } from "@handback/protocol/sessions/usage";
import { excerpt } from "@handback/protocol/wording";
import type { Actor } from "../core/actor.ts";
import { countImages } from "../core/reports/view-report.ts";
import { wordsBeside } from "../core/sessions/doings.ts";
import type { SessionLine } from "../core/sessions/list-sessions.ts";
import { formatChecks } from "./format-checks.ts";
import { columns, formatTime } from "./format-task.ts";

const NOTE_SHOWN = 300;

function formatNote({ note, report, endReason }: SessionLine): string | null {
  if (endReason) return endReason;
  if (!report) return note && excerpt(note, NOTE_SHOWN);
  const flag = report.outcome === "done" ? "" : `[${report.outcome}] `;
  return columns(flag + excerpt(report.summary, NOTE_SHOWN), formatCounts(report, countImages(report)));
}

export function formatSession(actor: Actor, session: SessionLine): string {
  const isOwn = actor.kind === "launched" && actor.sessionId === session.id;
  const beside = wordsBeside(session);
  return columns(
    isOwn ? `${session.shortId} (you)` : session.shortId,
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
