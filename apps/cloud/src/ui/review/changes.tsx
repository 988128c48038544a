"use client";
/** A session's changes: the diff for its owner, and otherwise the names of the files. */
import { lazy, type ReactNode, Suspense, useState } from "react";
import { Notes } from "../browser/notes.tsx";
import { ViewGate } from "../computers/view-gate.tsx";
import { Notice } from "../kit/notice.tsx";
import { OutsideLink } from "../kit/outside-link.tsx";
import { Section } from "../kit/page.tsx";
import { problemsTopic } from "../pull-requests/push-words.ts";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import { StoredChanges } from "./file-list.tsx";
import { MergeBadge } from "./merge-badge.tsx";
import type { ReviewOffer } from "./review-offer.ts";

const LiveDiff = lazy(() => import("./live-diff.tsx"));
const PullRequestCard = lazy(() => import("../pull-requests/pull-request-card.tsx"));
const CheckedMergeNotice = lazy(() => import("./checked-merge-notice.tsx"));

/** A pull request that is followed has a card, which speaks for the push too. */
function Delivered({ offer: { delivered, pullRequest } }: { offer: ReviewOffer }): ReactNode {
  const { merged } = delivered;
  const { pushed, pull_request: url } = pullRequest ? ({} as typeof delivered) : delivered;
  if (!merged && !pushed && !url) return null;
  return (
    <Notice tone="good">
      {merged && <p>Merged {revealHidden(merged)}.</p>}
      {pushed && <p>Pushed {revealHidden(pushed)}.</p>}
      {url && (
        <p>
          Pull request: <OutsideLink href={url}>{url}</OutsideLink>
        </p>
      )}
    </Notice>
  );
}

export function CheckedMerge({ offer }: { offer: ReviewOffer }): ReactNode {
  return <Suspense>{offer.checkedMerge && <CheckedMergeNotice offer={offer} merge={offer.checkedMerge} />}</Suspense>;
}

export function Changes({ offer }: { offer: ReviewOffer }): ReactNode {
  const { computer } = offer;
  const [isShown, setShown] = useState(false);
  return (
    <Section title="Changes">
      <div className="empty:hidden">
        <MergeBadge merge={offer.checkedMerge} state={offer.workState} />
      </div>
      <Delivered offer={offer} />
      <Suspense>{offer.pullRequest && <PullRequestCard offer={offer} status={offer.pullRequest} />}</Suspense>
      {offer.pullRequest?.state !== "open" && <Notes topic={problemsTopic(offer)} />}
      <Notes topic={offer.notesTopic} />
      {!computer && (
        <p className="text-muted">Only the session's owner can see its code, from the computer that ran it.</p>
      )}
      {computer && !computer.online && (
        <Notice tone="warn">The diff and Merge need {computer.name}, which is offline.</Notice>
      )}
      {computer?.online && (
        <ViewGate key={offer.reportId} computer={computer} noun="diff">
          {(onProblem) => (
            <Suspense>
              <LiveDiff {...{ offer, computer, onProblem }} onShown={setShown} />
            </Suspense>
          )}
        </ViewGate>
      )}
      {!isShown && <StoredChanges changes={offer.changes} />}
    </Section>
  );
}
