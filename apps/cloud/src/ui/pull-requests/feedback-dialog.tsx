"use client";
/** Shows a pull request's failures and comments as the computer sends them, and sends exactly that to the agent. */
import { FEEDBACK_REPLY, type FeedbackAnswer } from "@handback/protocol/pull-requests/feedback";
import { paragraphs } from "@handback/protocol/wording";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { useUserId } from "../browser/account.tsx";
import { useDispatch } from "../browser/use-dispatch.ts";
import { useDraft } from "../browser/use-draft.ts";
import { writeOrder } from "../browser/write-order.ts";
import { OrderDialog } from "../computers/order-dialog.tsx";
import { type Problem, ViewGate } from "../computers/view-gate.tsx";
import { TextArea } from "../kit/fields.tsx";
import { Explanation, Notice } from "../kit/notice.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { useConnection } from "../live/live.tsx";
import type { ReplyOffer } from "../reports/reply-offer.ts";
import { ShownText, useShownText } from "../tasks/shown-text.tsx";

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
  const { project, agent, model, effort, sessionId, reportId } = offer;
  const dispatcher = useDispatch(computer, "relaunch");
  const shown = useShownText(offer.wording);
  const draft = useDraft(`feedback:${reportId ?? sessionId}`, { words: "" });
  // Once it is here it stays as it is, whatever happens on GitHub meanwhile.
  const [answer, setAnswer] = useState<FeedbackAnswer>();
  const feedback = answer && "text" in answer ? answer : undefined;

  function send(): void {
    const reply = { kind: "changes", text: paragraphs(FEEDBACK_REPLY, draft.values.words.trim()) } as const;
    const launch = { project, agent, model, effort, sessionId, reportId, task: { ...shown.task, reply } };
    dispatcher.dispatch({ type: "send_back", ...launch, feedback: feedback?.digest }, onClose);
  }

  return (
    <OrderDialog
      title="Send the feedback to the agent"
      label="Send to the agent"
      kind="launch"
      isHeld={!feedback || shown.isOutdated}
      {...{ computer, dispatcher, onClose }}
      onSubmit={send}
    >
      {!answer && computer.online && (
        <ViewGate computer={computer} noun="feedback">
          {(onProblem) => <Fetching {...{ computer, sessionId, onProblem }} onAnswer={setAnswer} />}
        </ViewGate>
      )}
      {answer && "problem" in answer && (
        <Notice tone="warn">
          <Explanation text={answer.problem} />
        </Notice>
      )}
      {feedback && (
        <>
          <p>Strangers may have written this, so read it first. The agent gets exactly this text.</p>
          <pre className="card whitespace-pre-wrap bg-subtle p-3 font-mono text-xs [overflow-wrap:anywhere]">
            {feedback.text}
          </pre>
          <TextArea label="Anything to add?" className="min-h-16" {...draft.bind("words")} />
          <ShownText workspaceId={project.workspaceId} shown={shown} title="What else the agent will read" />
        </>
      )}
    </OrderDialog>
  );
}
