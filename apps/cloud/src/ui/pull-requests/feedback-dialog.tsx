"use client";
/** Shows a pull request's failures and comments as the computer sends them, and sends exactly that to the agent. */
import { FEEDBACK_REPLY, type FeedbackAnswer } from "@handback/protocol/pull-requests/feedback";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { useUserId } from "../browser/account.tsx";
import { writeOrder } from "../browser/write-order.ts";
import { type Problem, ViewGate } from "../computers/view-gate.tsx";
import { Explanation, Notice } from "../kit/notice.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { useConnection } from "../live/live.tsx";
import { ReplyDialog } from "../reports/reply-button.tsx";
import type { ReplyOffer } from "../reports/reply-offer.ts";

interface FetchingProps {
  computer: ComputerView;
  sessionId: string;
  onAnswer(answer: FeedbackAnswer): void;
  onProblem(problem: Problem): void;
}

function Fetching({ computer: { id, name }, sessionId, onAnswer, onProblem }: FetchingProps): ReactNode {
  const connection = useConnection();
  const userId = useUserId();
  const [tellAnswer, tellProblem] = [useEffectEvent(onAnswer), useEffectEvent(onProblem)];
  useEffect(() => {
    if (!connection) return undefined;
    const stop = new AbortController();
    void writeOrder(userId, id, { type: "view_feedback", sessionId }).then((order) => {
      if (stop.signal.aborted) return;
      const channel = connection.openChannel(order, {
        onPayload: (payload) => tellAnswer(JSON.parse(new TextDecoder().decode(payload))),
        onClose: (refusal) => tellProblem(refusal ?? { message: "The computer closed it." }),
      });
      stop.signal.addEventListener("abort", () => channel.close());
    });
    return () => stop.abort();
  }, [connection, userId, id, sessionId]);
  return (
    <p role="status" className="flex items-center gap-2 text-muted">
      <Spinner />
      {name} is asking GitHub…
    </p>
  );
}

interface FeedbackDialogProps {
  offer: ReplyOffer;
  computer: ComputerView;
  onClose(): void;
}

export function FeedbackDialog({ offer, computer, onClose }: FeedbackDialogProps): ReactNode {
  // Once it is here it stays as it is, whatever happens on GitHub meanwhile.
  const [answer, setAnswer] = useState<FeedbackAnswer>();
  const found = answer && "text" in answer ? answer : undefined;
  const shown = (
    <>
      {!answer && (
        <ViewGate computer={computer} noun="feedback">
          {(onProblem) => <Fetching {...{ computer, onProblem }} sessionId={offer.sessionId} onAnswer={setAnswer} />}
        </ViewGate>
      )}
      {answer && "problem" in answer && (
        <Notice tone="warn">
          <Explanation text={answer.problem} />
        </Notice>
      )}
      {found && (
        <>
          <p>Strangers may have written this, so read it first. The agent gets exactly this text.</p>
          <pre className="card whitespace-pre-wrap bg-subtle p-3 font-mono text-xs [overflow-wrap:anywhere]">
            {found.text}
          </pre>
        </>
      )}
    </>
  );
  const feedback = { digest: found?.digest, shown };
  return <ReplyDialog kind="changes" preface={FEEDBACK_REPLY} {...{ offer, feedback, onClose }} />;
}
