/** A task's reports: the one that stands, with the others folded away. */

import { count } from "@handback/protocol/wording";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { ShownReports } from "../../core/reports/read-reports.ts";
import type { SessionView } from "../../core/sessions/view-session.ts";
import { ReportChecks } from "../checks/report-checks.tsx";
import { Disclosure } from "../kit/disclosure.tsx";
import { Link } from "../kit/link.tsx";
import { Section } from "../kit/page.tsx";
import { SecondOpinions } from "../opinions/second-opinions.tsx";
import { ReplyButton } from "./reply-button.tsx";
import { type ReplyOffer, ranOutOfReach } from "./reply-offer.ts";
import { ReportCard } from "./report-card.tsx";

interface ReportsProps {
  shown: ShownReports;
  session: SessionView;
  projectKey: string;
  /** The session's, if it is the reader's own. */
  computer: ComputerView | undefined;
  reply: ReplyOffer | null;
  /** Whether the address asks for a page of the earlier reports. */
  isUnfolded: boolean;
}

export function Reports({
  shown: { reports, standingId, earlier, reviewers },
  session,
  projectKey,
  computer,
  reply,
  isUnfolded,
}: ReportsProps): ReactNode {
  const standing = reports.find(({ id }) => id === standingId);
  const { page, pages } = earlier;
  const turnTo = (number: number, label: string): ReactNode => (
    <Link href={`?reports=${number}`} scroll={false} className="link py-2">
      {label}
    </Link>
  );
  const folded = earlier.count > 0 && (
    <Disclosure label={count(earlier.count, "earlier report")} isOpen={isUnfolded}>
      <div className="space-y-3">
        {pages > 1 && (
          <nav aria-label="Earlier reports" className="flex items-center gap-4">
            <span className="mr-auto text-muted">
              Page {page} of {pages}
            </span>
            {page > 1 && turnTo(page - 1, "Newer")}
            {page < pages && turnTo(page + 1, "Older")}
          </nav>
        )}
        {reports
          .filter(({ id }) => earlier.ids.includes(id))
          .map((report) => (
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
        checks={<ReportChecks report={standing} {...{ session, projectKey, computer, reply }} />}
        answering={reply?.reportId === standing.id && <ReplyButton offer={reply} kind="answers" />}
        opinions={<SecondOpinions {...{ reviewers, session, reply }} criteria={standing.criteria} />}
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
