/** A task's reports: the one that stands, with the others folded away. */

import { LIMITS } from "@handback/protocol/limits";
import { EARLIER_REPORTS_SHOWN } from "@handback/protocol/tasks/amounts";
import { count } from "@handback/protocol/wording";
import type { ReactNode } from "react";
import type { ReportView } from "../../core/reports/view-report.ts";
import type { SessionView } from "../../core/sessions/view-session.ts";
import { Disclosure } from "../kit/disclosure.tsx";
import { Link } from "../kit/link.tsx";
import { Section } from "../kit/page.tsx";
import { ReplyButton } from "./reply-button.tsx";
import { type ReplyOffer, ranOutOfReach } from "./reply-offer.ts";
import { ReportCard } from "./report-card.tsx";

interface ReportsProps {
  reports: readonly ReportView[];
  session: SessionView;
  reply: ReplyOffer | null;
  /** Which page of the earlier reports the address asks for, from 1. */
  page: string | string[] | undefined;
}

/** A report that holds more text than the longest summary has a page to itself. */
function inPages(reports: readonly ReportView[]): ReportView[][] {
  const pages: ReportView[][] = [];
  let room = 0;
  for (const report of reports) {
    const { summary, details, questions, verify, criteria } = report;
    const texts = [summary, details, ...questions, ...verify, ...criteria.flatMap(({ text, note }) => [text, note])];
    const length = texts.reduce((sum, text) => sum + (text?.length ?? 0), 0);
    const size = length > LIMITS.summary ? EARLIER_REPORTS_SHOWN : 1;
    if (size > room) {
      pages.push([]);
      room = EARLIER_REPORTS_SHOWN;
    }
    pages.at(-1)?.push(report);
    room -= size;
  }
  return pages;
}

/** `reports` is newest first. Only one from the session that is shown stands, until it is sent back. */
export function Reports({ reports, session, reply, page }: ReportsProps): ReactNode {
  const standing = reports.find((report) => report.sessionId === session.id && !report.replySent);
  const earlier = reports.filter((report) => report !== standing);
  const paged = inPages(earlier);
  const pages = paged.length;
  const shown = Math.max(1, Math.min(Math.floor(Number(page)) || 1, pages));
  const turnTo = (number: number, label: string): ReactNode => (
    <Link href={`?reports=${number}`} scroll={false} className="link py-2">
      {label}
    </Link>
  );
  const folded = earlier.length > 0 && (
    <Disclosure label={count(earlier.length, "earlier report")} isOpen={page !== undefined}>
      <div className="space-y-3">
        {pages > 1 && (
          <nav aria-label="Earlier reports" className="flex items-center gap-4">
            <span className="mr-auto text-muted">
              Page {shown} of {pages}
            </span>
            {shown > 1 && turnTo(shown - 1, "Newer")}
            {shown < pages && turnTo(shown + 1, "Older")}
          </nav>
        )}
        {paged[shown - 1]?.map((report) => (
          <ReportCard key={report.id} report={report} />
        ))}
      </div>
    </Disclosure>
  );
  if (!standing) return folded;
  return (
    <Section title="Report">
      <ReportCard
        report={standing}
        answering={reply?.reportId === standing.id && <ReplyButton offer={reply} kind="answers" />}
      />
      {ranOutOfReach(session) && (
        <p className="text-muted">
          This session ran in the agent's {session.place === "cloud" ? "cloud" : "desktop app"}, where Handback cannot
          start it again. Ask for changes there, or edit the task and start a new session.
        </p>
      )}
      {folded}
    </Section>
  );
}
