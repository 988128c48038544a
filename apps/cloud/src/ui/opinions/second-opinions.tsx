/** What reviewers made of a report's work, beside what its author said. */
import { hasSettled } from "@handback/protocol/checks/verdict";
import type { Opinion } from "@handback/protocol/opinions/opinion";
import type { Criterion, Verdict } from "@handback/protocol/reports/vocabulary";
import { isActive } from "@handback/protocol/sessions/vocabulary";
import { programName } from "@handback/protocol/tasks/vocabulary";
import { count } from "@handback/protocol/wording";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { ReviewerView } from "../../core/sessions/opinions.ts";
import type { SessionView } from "../../core/sessions/view-session.ts";
import { Badge, TONE_TEXT } from "../kit/badge.tsx";
import { Disclosure } from "../kit/disclosure.tsx";
import { Link } from "../kit/link.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { pathsIn } from "../paths.ts";
import { VERDICT_LOOKS } from "../reports/criteria-list.tsx";
import type { ReplyOffer } from "../reports/reply-offer.ts";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import { AskOpinion } from "./ask-opinion.tsx";
import { compareVerdicts } from "./compare-verdicts.ts";

function reviewerName({ agent }: ReviewerView): string {
  return agent ? programName(agent) : "An agent";
}

function Said({ who, verdict, words }: { who: string; verdict?: Verdict | null; words?: string | null }): ReactNode {
  const { name, tone } = VERDICT_LOOKS[verdict ?? "unanswered"];
  return (
    <div className="min-w-0 text-sm">
      <dt className="text-muted text-xs">{who}</dt>
      <dd className={clsx("font-medium", TONE_TEXT[tone])}>{name}</dd>
      {words && <dd className="whitespace-pre-wrap text-muted">{revealHidden(words)}</dd>}
    </div>
  );
}

interface GivenProps {
  reviewer: ReviewerView;
  opinion: Opinion;
  /** The author's verdicts. They are not of the same work as a stale opinion, so they are not set against it. */
  criteria: readonly Criterion[];
}

function Given({ reviewer, opinion: { summary, items, findings, isStale }, criteria }: GivenProps): ReactNode {
  const compared = compareVerdicts(items, isStale ? [] : criteria);
  const disagreements = compared.filter(({ disagrees }) => disagrees).length;
  return (
    <div className="space-y-2">
      <div className="flex flex-wrap items-center gap-2">
        <Link href={pathsIn(reviewer.workspaceId).session(reviewer.shortId)} className="link">
          {reviewerName(reviewer)}
        </Link>
        {isStale && <Badge tone="warn">The work has changed since</Badge>}
        {disagreements > 0 && <Badge tone="bad">Disagrees on {count(disagreements, "item")}</Badge>}
      </div>
      <p className="whitespace-pre-wrap text-base">{revealHidden(summary)}</p>
      {compared.length > 0 && (
        <ul aria-label="Verdicts" className="card divide-y">
          {compared.map(({ judged, claimed, disagrees }) => (
            <li key={judged.number} className={clsx("space-y-1.5 px-3 py-2", disagrees && "bg-bad/5")}>
              <p className="whitespace-pre-wrap text-base">
                <span className="text-muted tabular-nums">{judged.number}. </span>
                {judged.text}
              </p>
              <dl className={clsx("grid gap-3", claimed && "grid-cols-2")}>
                {claimed && <Said who="The author says" verdict={claimed.verdict} words={claimed.note} />}
                <Said who="The reviewer says" verdict={judged.verdict} words={judged.reason} />
              </dl>
            </li>
          ))}
        </ul>
      )}
      {findings.length > 0 && (
        <Disclosure label={count(findings.length, "finding")}>
          <ul className="space-y-2">
            {findings.map(({ path, line, text }, index) => (
              <li key={index}>
                <p className="font-mono text-muted text-xs">
                  {revealHidden(path)}, line {line}
                </p>
                <p className="whitespace-pre-wrap">{revealHidden(text)}</p>
              </li>
            ))}
          </ul>
        </Disclosure>
      )}
    </div>
  );
}

function Reviewer({ reviewer, criteria }: Omit<GivenProps, "opinion">): ReactNode {
  const { opinion, state, workspaceId, shortId } = reviewer;
  if (opinion) return <Given {...{ reviewer, opinion, criteria }} />;
  const isAtWork = isActive(state);
  return (
    <p className="flex flex-wrap items-center gap-x-2">
      {isAtWork && <Spinner />}
      {reviewerName(reviewer)} {isAtWork ? "is reading the work." : "ended without an opinion."}
      <Link href={pathsIn(workspaceId).session(shortId)} className="link">
        {isAtWork ? "Open its session" : "See why"}
      </Link>
    </p>
  );
}

interface SecondOpinionsProps {
  /** Newest first. */
  reviewers: readonly ReviewerView[];
  criteria: readonly Criterion[];
  /** The author's. */
  session: SessionView;
  /** Whoever can have the work launched again on its computer can also have it judged there. */
  reply: ReplyOffer | null;
}

export function SecondOpinions({ reviewers, criteria, session, reply }: SecondOpinionsProps): ReactNode {
  const hasWork = session.workState !== "merged" && (session.worktreeState ?? "present") === "present";
  const asking = reply?.computer && hasWork && hasSettled(session.checks) && (
    <AskOpinion
      project={reply.project}
      sessionId={session.id}
      taskKey={reply.wording.task.key}
      author={session.agent}
      computer={reply.computer}
    />
  );
  if (reviewers.length === 0) return asking && <div className="border-t px-4 py-3">{asking}</div>;
  const current = reviewers.filter(({ opinion }, index) => index === 0 || opinion?.isStale === false);
  const earlier = reviewers.filter((reviewer) => reviewer.opinion && !current.includes(reviewer));
  const list = (listed: ReviewerView[]): ReactNode =>
    listed.map((reviewer) => <Reviewer key={reviewer.id} {...{ reviewer, criteria }} />);
  return (
    <section aria-label="Second opinion" className="space-y-3 border-t px-4 py-3">
      <h3 className="font-medium text-muted text-sm">Second opinion</h3>
      {list(current)}
      {earlier.length > 0 && (
        <Disclosure label={count(earlier.length, "earlier opinion")}>
          <div className="space-y-4">{list(earlier)}</div>
        </Disclosure>
      )}
      {!reviewers.some(({ state, opinion }) => isActive(state) && !opinion) && asking}
    </section>
  );
}
