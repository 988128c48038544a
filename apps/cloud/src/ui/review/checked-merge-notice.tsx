"use client";
import type { CheckedMerge } from "@handback/protocol/checks/checked-merge";
import { describeMerge, isUnderWay } from "@handback/protocol/checks/merge-rules";
/** A merge that its computer checks first: how far it is, or what came of it. */
import type { CheckResult } from "@handback/protocol/checks/results";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { useDispatch } from "../browser/use-dispatch.ts";
import { OutputButton, SendFailureButton } from "../checks/check-buttons.tsx";
import { ChecksSummary } from "../checks/checks-summary.tsx";
import { Button } from "../kit/button.tsx";
import { ErrorNotice, Explanation, Notice } from "../kit/notice.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import { mergeFailure } from "./merge-failure.ts";
import type { ReviewOffer } from "./review-offer.ts";

const TONES = {
  waiting: "neutral",
  checking: "neutral",
  landed: "good",
  stopped: "bad",
  withdrawn: "neutral",
} as const;

function Withdraw({ computer, ...merge }: { computer: ComputerView; sessionId: string; mergeId: string }): ReactNode {
  const { dispatch, busy, error } = useDispatch(computer, "stop");
  return (
    <>
      <Button busy={busy} onClick={() => dispatch({ type: "withdraw_merge", ...merge }, () => undefined)}>
        Withdraw the merge
      </Button>
      <ErrorNotice error={error} />
    </>
  );
}

export default function CheckedMergeNotice({ offer, merge }: { offer: ReviewOffer; merge: CheckedMerge }): ReactNode {
  const { computer, reply, sessionId } = offer;
  const failure = mergeFailure(merge);
  const { remark, pushProblem } = merge.landed ?? {};
  const { checks } = merge;
  const output = ({ name, result }: CheckResult): ReactNode =>
    computer && checks && result !== "waiting" && <OutputButton {...{ computer, sessionId, name }} runId={checks.id} />;
  return (
    <section aria-label="Merge" className="space-y-3">
      <Notice tone={TONES[merge.state]}>
        <Explanation text={revealHidden(`${describeMerge(merge)} ${remark ?? ""}`)} />
        {checks && (failure || isUnderWay(merge)) && <ChecksSummary run={checks} beside={output} />}
        {isUnderWay(merge) && computer?.online && <Withdraw {...{ computer, sessionId }} mergeId={merge.id} />}
        {failure && reply?.computer && <SendFailureButton offer={reply} failure={failure} />}
      </Notice>
      {pushProblem && (
        <Notice tone="warn">
          <Explanation text={pushProblem} />
        </Notice>
      )}
    </section>
  );
}
