"use client";
import type { Attachment } from "@handback/protocol/attachments/attachment";
import { Refusal } from "@handback/protocol/refusal";
import { isLasting } from "@handback/protocol/sessions/questions";
import { type ReactNode, useEffect } from "react";
import { answerQuestionAction } from "../../app/_actions/sessions.ts";
import type { CommandView } from "../../core/commands/view-command.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { SessionView } from "../../core/sessions/view-session.ts";
/** Answers an agent's open question: through its computer if it was launched there, else directly. */
import { AttachmentsField } from "../attachments/attachments-field.tsx";
import { useDraftUploads } from "../attachments/use-uploads.ts";
import { useNow } from "../browser/account.tsx";
import { unwrap } from "../browser/result.ts";
import { useStore } from "../browser/store.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { useDraft } from "../browser/use-draft.ts";
import { useOrder } from "../browser/use-order.ts";
import { AccessNotice } from "../computers/access-notice.tsx";
import { useAccess } from "../computers/use-access.ts";
import { Button } from "../kit/button.tsx";
import { TextArea } from "../kit/fields.tsx";
import { Form } from "../kit/form.tsx";
import { ErrorNotice, Notice } from "../kit/notice.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { minutesLeft } from "../kit/time-ago.tsx";
import { setTyped, typedAnswers } from "./unsent-answers.tsx";

interface AnswerFormProps {
  question: SessionView["questions"][number];
  /** Undefined if it is a teammate's, or there is none. */
  computer: ComputerView | undefined;
  /** The latest answer that was sent to the computer. */
  sent: CommandView | undefined;
}

export function AnswerForm({ question, computer, sent }: AnswerFormProps): ReactNode {
  const { id: questionId, workspaceId, sessionId, atRelay } = question;
  const draft = useDraft(`answer:${questionId}`, { text: "", attachments: "" });
  const { text } = draft.values;
  const uploads = useDraftUploads(workspaceId, draft.bind("attachments"));
  const access = useAccess(atRelay ? computer : undefined, "steer");
  const send = useOrder();
  const { busy, error, run } = useAttempt();
  const now = useNow();

  const isOnItsWay = sent?.state === "pending" || sent?.state === "done";
  const isUnsent = useStore(typedAnswers).some((typed) => typed.questionId === questionId);
  const keep = (kept: string): void => setTyped({ questionId, workspaceId, sessionId, text: kept });

  useEffect(() => {
    if (!isOnItsWay) setTyped({ questionId, workspaceId, sessionId, text });
  }, [isOnItsWay, questionId, workspaceId, sessionId, text]);

  async function deliver(attachments: Attachment[] | undefined): Promise<CommandView["state"]> {
    if (atRelay && computer) {
      const answer = { type: "answer", sessionId, questionId, question: question.text, text, attachments } as const;
      return (await send(computer.id, answer, access)).state;
    }
    await unwrap(answerQuestionAction(workspaceId, { questionId, text, attachments }));
    return "done";
  }

  async function submit(): Promise<void> {
    if (!text.trim()) throw new Refusal("invalid_input", "Write an answer first.");
    const attachments = uploads.finish();
    // The question may close before the answer's outcome is known.
    keep("");
    const state = await deliver(attachments).catch((problem: unknown) => {
      keep(text);
      throw problem;
    });
    if (state === "done") draft.forget();
    else if (state !== "pending") keep(text);
  }

  if (atRelay && !computer) return <p className="text-muted">Only the owner of its computer can answer.</p>;
  if (isOnItsWay) {
    return (
      <div role="status" className="space-y-2">
        {text && isUnsent && <p className="text-muted">You answered elsewhere, so this was not sent:</p>}
        {text && <p className="whitespace-pre-wrap rounded-md border bg-subtle p-2.5">{text}</p>}
        <p className="flex items-center gap-2 text-muted">
          <Spinner />
          {computer?.online
            ? "Your answer is on its way."
            : `Your answer is pending. It arrives when ${computer?.name} is back online.`}
        </p>
      </div>
    );
  }
  return (
    <Form busy={busy} onSubmit={() => run(submit)}>
      <div className="space-y-3">
        <AttachmentsField uploads={uploads}>
          <TextArea label="Your answer" required className="min-h-16" {...draft.bind("text")} />
        </AttachmentsField>
        {computer && <AccessNotice computer={computer} access={access} purpose="answer its agents" />}
        {sent && !busy && !error && (
          <Notice tone="bad" title="Your answer did not arrive">
            {sent.reason}
          </Notice>
        )}
        <ErrorNotice error={error} />
        <div className="flex items-center justify-between gap-3">
          <span className="text-muted text-xs">
            {atRelay && computer?.online === false && `${computer.name} is offline, so your answer will wait for it. `}
            {!isLasting(question) && `Open for another ${minutesLeft(question.expiresAt.getTime(), now)}`}
          </span>
          <Button type="submit" variant="primary" busy={busy} disabled={atRelay && access?.obstacle !== null}>
            Send answer
          </Button>
        </div>
      </div>
    </Form>
  );
}
