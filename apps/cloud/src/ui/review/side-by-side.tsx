"use client";
/** The report beside the changes on a wide screen, and above them on anything narrower. Before a report, the changes so far. */
import { FileDiff } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { ReviewNotes } from "../../core/review/read-notes.ts";
import { ViewGate } from "../computers/view-gate.tsx";
import { Button } from "../kit/button.tsx";
import { Notice } from "../kit/notice.tsx";
import { Section } from "../kit/page.tsx";
import { Changes, CheckedMerge } from "./changes.tsx";
import { FollowScroll } from "./follow-scroll.tsx";
import type { ReviewOffer } from "./review-offer.ts";

const FollowedDiff = lazy(() => import("./followed-diff.tsx"));

interface SideBySideProps {
  offer: ReviewOffer | null;
  /** The session has begun, and not handed back. */
  hasWorkSoFar: boolean;
  notes: ReviewNotes | null;
  /** The session's, if it is the reader's own. */
  computer: ComputerView | undefined;
  children: ReactNode;
}

export function SideBySide({ offer, hasWorkSoFar, notes, computer, children }: SideBySideProps): ReactNode {
  const [followed, setFollowed] = useState<string>();
  // It stays through the hand-back, which must not take away what the person is reading.
  if (computer && notes && followed === notes.sessionId && (hasWorkSoFar || offer)) {
    const close = (): void => setFollowed(undefined);
    return (
      <Section title="Changes so far" aside={<Button onClick={close}>Close</Button>}>
        {computer.online ? (
          <ViewGate computer={computer} noun="diff">
            {(onProblem) => (
              <Suspense>
                <FollowedDiff computerId={computer.id} notes={notes} onProblem={onProblem} />
              </Suspense>
            )}
          </ViewGate>
        ) : (
          <Notice tone="warn">The diff needs {computer.name}, which is offline.</Notice>
        )}
        {offer && (
          <div className="pointer-events-none sticky bottom-36 z-3 flex justify-center md:bottom-6">
            <Button variant="primary" className="pointer-events-auto shadow-lg" onClick={close}>
              Handed back: open the review
            </Button>
          </div>
        )}
      </Section>
    );
  }
  if (!offer) {
    return (
      <>
        {children}
        {hasWorkSoFar && notes && computer?.online && (
          <Button icon={<FileDiff />} onClick={() => setFollowed(notes.sessionId)}>
            Show the changes so far
          </Button>
        )}
      </>
    );
  }
  return (
    <>
      {/* It comes first, since the report still says that the work passes alone. */}
      <CheckedMerge offer={offer} />
      <div className="flex flex-col gap-7 xl:flex-row xl:items-start xl:gap-6">
        <FollowScroll className="empty:hidden xl:w-[min(34%,36rem)] xl:shrink-0">{children}</FollowScroll>
        <div className="min-w-0 flex-1">
          <Changes offer={offer} />
        </div>
      </div>
    </>
  );
}
