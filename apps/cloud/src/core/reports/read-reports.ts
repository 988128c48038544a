/** Reads the reports that a page shows. One report can hold megabytes, and a task can have any number. */

import { sql } from "@handback/db/statement";
import { LIMITS } from "@handback/protocol/limits";
import { EARLIER_REPORTS_SHOWN } from "@handback/protocol/tasks/amounts";
import type { Work } from "../context.ts";
import { type ReviewerView, readReviewers } from "../sessions/opinions.ts";
import { type ReportView, viewReport, WITH_IMAGES } from "./view-report.ts";

export interface ShownReports {
  /** Newest first. Those named below, the session's newest, and the newest that was not late. */
  reports: ReportView[];
  /** The shown session's report, until it is sent back. */
  standingId: string | undefined;
  /** Of the session whose report stands. */
  reviewers: ReviewerView[];
  /** `ids` are those on the page that was asked for. Pages count from 1. */
  earlier: { ids: string[]; count: number; page: number; pages: number };
}

type Head = Pick<ReportView, "id" | "sessionId" | "late" | "replySent"> & { isLong: boolean };

/** A report that holds more text than the longest summary has a page to itself. */
function inPages(heads: Head[]): string[][] {
  const pages: string[][] = [];
  let room = 0;
  for (const { id, isLong } of heads) {
    const size = isLong ? EARLIER_REPORTS_SHOWN : 1;
    if (size > room) {
      pages.push([]);
      room = EARLIER_REPORTS_SHOWN;
    }
    pages.at(-1)?.push(id);
    room -= size;
  }
  return pages;
}

/** With a `taskId` it reads the whole task's reports, and otherwise the session's own. */
export async function readReports(
  tx: Work,
  { taskId, sessionId }: { taskId?: string; sessionId: string | undefined },
  wantedPage: number,
): Promise<ShownReports> {
  const { db } = tx;
  const heads = await db.query<Head>`
    SELECT id, session_id AS "sessionId", late, reply_sent AS "replySent",
      octet_length(concat(summary, details, questions, verify, criteria)) > ${LIMITS.summary}::int AS "isLong"
    FROM reports WHERE ${taskId ? sql`task_id = ${taskId}::uuid` : sql`session_id = ${sessionId ?? null}::uuid`}
    ORDER BY number DESC`;
  const own = heads.filter((head) => head.sessionId === sessionId);
  const standing = own[0]?.replySent ? undefined : own[0];
  const earlier = heads.filter((head) => head !== standing);
  const pages = inPages(earlier);
  const page = Math.max(1, Math.min(Math.floor(wantedPage) || 1, pages.length));
  const ids = pages[page - 1] ?? [];
  const needed = [...ids, ...[standing, own[0], heads.find(({ late }) => !late)].flatMap((head) => head?.id ?? [])];
  const rows =
    needed.length > 0
      ? await db.report.findMany({ where: { id: { in: needed } }, include: WITH_IMAGES, orderBy: { number: "desc" } })
      : [];
  return {
    reports: rows.map(viewReport),
    standingId: standing?.id,
    reviewers: standing ? await readReviewers(tx, standing.sessionId) : [],
    earlier: { ids, count: earlier.length, page, pages: pages.length },
  };
}
