/**
 * A person's notes on a session's diff: comments on lines, and marks on the files that they have read. Only the session's
 * owner sees its code, so only they have notes, and nobody else reads them. They name files, lines and git's ids.
 */
import type { LineComment } from "@handback/db/generated/client";
import type { LinePlace } from "@handback/protocol/review/places";
import type { Work } from "../context.ts";

export interface StoredComment {
  id: string;
  place: LinePlace;
  text: string;
  /** The round in which it was written. */
  round: number;
  isSent: boolean;
  isResolved: boolean;
}

export interface ReviewNotes {
  workspaceId: string;
  sessionId: string;
  /** How often the session's work has come to review. */
  round: number;
  comments: StoredComment[];
  /** The version of each file that was read. */
  marks: { path: string; version: string }[];
  /** They hold every change that was saved before this time. */
  readAt: number;
}

function viewComment({ id, path, side, line, startLine, version, text, round, ...row }: LineComment): StoredComment {
  const place: LinePlace = {
    path,
    side: side === "old" ? side : "new",
    line,
    version,
    ...(startLine && { startLine }),
  };
  return { id, place, text, round, isSent: row.sentInRun !== null, isResolved: row.resolved };
}

export async function readNotes({ db, actor, workspaceId, now }: Work, sessionId: string): Promise<ReviewNotes> {
  const where = { sessionId, userId: actor.userId };
  const round = await db.sessionEvent.count({ where: { sessionId, type: { in: ["handed_back", "marked_finished"] } } });
  const comments = await db.lineComment.findMany({ where, orderBy: [{ round: "asc" }, { id: "asc" }] });
  const marks = await db.readMark.findMany({ where, select: { path: true, version: true } });
  return { workspaceId, sessionId, round, comments: comments.map(viewComment), marks, readAt: now.getTime() };
}
