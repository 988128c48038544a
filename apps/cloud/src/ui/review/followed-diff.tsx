"use client";
/** The diff of work that is not handed back, which follows its edits. It offers no Merge. Pages load this on demand. */
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import type { ReviewNotes } from "../../core/review/read-notes.ts";
import { useStore } from "../browser/store.ts";
import type { Problem } from "../computers/view-gate.tsx";
import { Explanation, Notice } from "../kit/notice.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { DiffFiles } from "./diff-files.tsx";
import { openCommentBoxes } from "./patch-view.tsx";
import { Unanswered } from "./remark.tsx";
import { UnsavedNotice } from "./unsaved-notice.tsx";
import { useDiff } from "./use-diff.ts";
import { ShownNotes } from "./use-read-marks.ts";

/** Each reading runs git a few dozen times, on a computer where an agent is at work. */
const PAUSE_MILLISECONDS = 1000;
const NONE: never[] = [];

interface FollowedDiffProps {
  computerId: string;
  notes: ReviewNotes;
  onProblem(problem: Problem): void;
}

export default function FollowedDiff({ computerId, notes, onProblem }: FollowedDiffProps): ReactNode {
  const { sessionId } = notes;
  const diff = useDiff(computerId, sessionId, onProblem);
  const { reader, answer, isEdited, isReading } = diff;
  const latest = answer && "value" in answer ? answer.value : undefined;
  const isWriting = useStore(openCommentBoxes) > 0;
  const [overview, setOverview] = useState(latest);
  if (latest && latest !== overview && !isWriting) setOverview(latest);

  useEffect(() => void reader?.ask({ type: "follow" }), [reader]);

  const refresh = useEffectEvent(diff.refresh);
  useEffect(() => {
    if (!isEdited || isReading) return undefined;
    let frame = 0;
    // A hidden tab gets no frame, and so asks for nothing until it is seen again.
    const timer = setTimeout(() => {
      frame = requestAnimationFrame(() => refresh());
    }, PAUSE_MILLISECONDS);
    return () => {
      clearTimeout(timer);
      cancelAnimationFrame(frame);
    };
  }, [isEdited, isReading]);

  return (
    <ShownNotes value={notes}>
      <UnsavedNotice notes={notes} />
      {!answer && <Spinner />}
      {answer && "problem" in answer && <Unanswered problem={answer.problem} onRetry={diff.refresh} />}
      {overview?.caveats.map((caveat) => (
        <Notice key={caveat} tone="warn">
          <Explanation text={caveat} />
        </Notice>
      ))}
      {overview?.totals.files === 0 && <p className="text-muted">Nothing has changed yet.</p>}
      {overview && overview.totals.files > 0 && (
        <DiffFiles {...{ overview, reader }} report={{ sessionId, notes }} findings={NONE} isFollowed />
      )}
    </ShownNotes>
  );
}
