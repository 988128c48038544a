/** One hand-back, whole. */

import { formatCounts } from "@handback/protocol/reports/hand-back";
import type { ReactNode } from "react";
import type { ReportView } from "../../core/reports/view-report.ts";
import { countImages } from "../../core/reports/view-report.ts";
import { StoredFiles } from "../attachments/stored-files.tsx";
import { ChecksSummary } from "../checks/checks-summary.tsx";
import { Badge } from "../kit/badge.tsx";
import { Link } from "../kit/link.tsx";
import { NumberedList } from "../kit/list.tsx";
import { Markdown } from "../kit/markdown.tsx";
import { OutsideLink } from "../kit/outside-link.tsx";
import { TimeAgo } from "../kit/time-ago.tsx";
import { pathsIn } from "../paths.ts";
import { REPLY_NAMES } from "../tasks/exact-text.tsx";
import { CriteriaList } from "./criteria-list.tsx";
import { ImageGrid } from "./image-grid.tsx";
import { OutcomeBadge } from "./outcome-badge.tsx";
import { OutdatedBadge } from "./outdated-badge.tsx";

function Part({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="grid grid-cols-1 gap-x-4 gap-y-1.5 border-t px-4 py-3 @xl:grid-cols-[6.5rem_minmax(0,1fr)]">
      <h3 className="font-medium text-muted text-sm/5.5">{title}</h3>
      <div className="space-y-1 text-base">{children}</div>
    </div>
  );
}

function Entries({
  title,
  entries,
  children,
}: {
  title: string;
  entries: readonly string[];
  children?: ReactNode;
}): ReactNode {
  if (entries.length === 0) return null;
  return (
    <Part title={title}>
      <NumberedList
        items={entries.map((entry, index) => (
          <Markdown key={index} among={entries.length}>
            {entry}
          </Markdown>
        ))}
      />
      {children && <div className="pt-1.5 md:text-sm">{children}</div>}
    </Part>
  );
}

interface ReportCardProps {
  report: ReportView;
  /** In place of its checks' bare results. */
  checks?: ReactNode;
  answering?: ReactNode;
  opinions?: ReactNode;
}

export function ReportCard({ report, checks, answering, opinions }: ReportCardProps): ReactNode {
  return (
    <article className="card @container overflow-hidden">
      <div className="border-b px-4 py-3">{checks ?? <ChecksSummary run={report.checks} />}</div>
      <header className="flex flex-wrap items-center gap-x-3 gap-y-1 border-b bg-subtle px-4 py-2.5 text-muted text-sm">
        <OutcomeBadge outcome={report.outcome} />
        <OutdatedBadge report={report} />
        {report.late && <Badge tone="neutral">Came after the task had moved on</Badge>}
        <span className="empty:hidden @max-lg:order-last @max-lg:w-full">
          {formatCounts(report, countImages(report))}
        </span>
        <TimeAgo at={report.createdAt} className="ml-auto text-xs" />
      </header>
      <div className="p-4">
        <Markdown>{report.summary}</Markdown>
      </div>
      {opinions}
      {report.criteria.length > 0 && (
        <h3 className="border-t px-4 py-1.5 font-medium text-muted text-xs">Done when: the agent's own word</h3>
      )}
      {report.criteria.length > 0 && <CriteriaList criteria={report.criteria} />}
      {report.images.length > 0 && (
        <div className="border-t p-4">
          <ImageGrid workspaceId={report.workspaceId} images={report.images} />
        </div>
      )}
      <Entries title="Questions" entries={report.questions}>
        {answering}
      </Entries>
      <Entries title="How to check" entries={report.verify} />
      {report.details && (
        <Part title="Details">
          <Markdown>{report.details}</Markdown>
        </Part>
      )}
      {report.links.length > 0 && (
        <Part title="Links">
          {report.links.map(({ label, url }, index) => (
            <p key={index}>
              <OutsideLink href={url}>{label}</OutsideLink>{" "}
              <span className="ml-1 text-muted text-xs">{URL.parse(url)?.host}</span>
            </p>
          ))}
        </Part>
      )}
      {report.followUps.length > 0 && (
        <Part title="Follow-ups">
          <p className="flex flex-wrap gap-x-3">
            {report.followUps.map((key) => (
              <Link key={key} href={pathsIn(report.workspaceId).task(key)} className="link">
                {key}
              </Link>
            ))}
          </p>
        </Part>
      )}
      {report.replyKind && (
        <Part title={REPLY_NAMES[report.replyKind]}>
          <p className="whitespace-pre-wrap">{report.replyText}</p>
          <StoredFiles workspaceId={report.workspaceId} files={report.replyAttachments} />
          <p className="text-muted text-xs">
            By {report.replyBy}
            {!report.replySent && <span className="text-bad">. Not delivered: the launch failed.</span>}
          </p>
        </Part>
      )}
    </article>
  );
}
