/** The checks that a report leads with, and what can be done about them. A teammate sees only the results. */
import type { CheckResult } from "@handback/protocol/checks/results";
import { hasSettled } from "@handback/protocol/checks/verdict";
import { hasHandedBack } from "@handback/protocol/sessions/vocabulary";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { ReportView } from "../../core/reports/view-report.ts";
import type { SessionView } from "../../core/sessions/view-session.ts";
import { folderEntry } from "../computers/computer.ts";
import type { ReplyOffer } from "../reports/reply-offer.ts";
import { OutputButton, RunChecksButton, SendFailureButton } from "./check-buttons.tsx";
import { ChecksSummary } from "./checks-summary.tsx";
import { failureReply } from "./failure-reply.ts";
import { SuggestedChecks } from "./suggested-checks.tsx";

interface ReportChecksProps {
  /** The session's last. */
  report: ReportView;
  session: SessionView;
  projectKey: string;
  /** Undefined unless it is the reader's own. */
  computer: ComputerView | undefined;
  reply: ReplyOffer | null;
}

export function ReportChecks({ report, session, projectKey, computer, reply }: ReportChecksProps): ReactNode {
  const isCurrent = hasHandedBack(session.state) && session.note !== null;
  const run = isCurrent ? session.checks : report.checks;
  if (!computer) return <ChecksSummary run={run} />;

  const sessionId = session.id;
  const output = ({ name, result }: CheckResult): ReactNode =>
    run && result !== "waiting" && <OutputButton {...{ computer, sessionId, name }} runId={run.id} />;
  const isOpen = isCurrent && session.state === "finished" && session.place !== "cloud" && !session.deleted;
  const hasChecks = Boolean(folderEntry(computer, session.projectId)?.checks?.length);
  const canRun = isOpen && hasChecks && computer.online && session.worktreeState !== "gone" && hasSettled(run);
  const failure = isCurrent && failureReply(run);
  return (
    <ChecksSummary run={run} beside={output}>
      {!computer.online && !hasSettled(run) && (
        <p className="text-sm text-warn">{computer.name} is offline. This is the last that it said.</p>
      )}
      <div className="flex flex-wrap gap-2 empty:hidden">
        {failure && reply?.computer && <SendFailureButton offer={reply} failure={failure} />}
        {canRun && <RunChecksButton {...{ computer, sessionId }} label={run ? "Run again" : "Run the checks"} />}
      </div>
      {isOpen && !run && <SuggestedChecks project={{ id: session.projectId, key: projectKey }} computer={computer} />}
    </ChecksSummary>
  );
}
