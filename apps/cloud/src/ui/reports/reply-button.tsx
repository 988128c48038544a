"use client";
import type { Reply } from "@handback/protocol/tasks/brief";
import { describeModel } from "@handback/protocol/tasks/models";
import { paragraphs } from "@handback/protocol/wording";
import { MessageSquareReply, Undo2 } from "lucide-react";
import dynamic from "next/dynamic";
import { type ReactNode, useLayoutEffect, useState } from "react";
import { writeBackAction } from "../../app/_actions/sessions.ts";
import { attachmentsToText } from "../attachments/as-text.ts";
/** Request changes, and Answer its questions: sends what the user writes back to whoever goes on with the task. */
import { AttachmentsField } from "../attachments/attachments-field.tsx";
import { useDraftUploads } from "../attachments/use-uploads.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { useDraft } from "../browser/use-draft.ts";
import { isTurnedDown, useOrder } from "../browser/use-order.ts";
import { LaunchNotice } from "../computers/launch-notice.tsx";
import { useAccess } from "../computers/use-access.ts";
import { Button } from "../kit/button.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { Checkbox, TextArea } from "../kit/fields.tsx";
import { Form } from "../kit/form.tsx";
import { ErrorNotice, Notice } from "../kit/notice.tsx";
import { CommentList } from "../review/comment-list.tsx";
import { formatComment, writtenComments } from "../review/comments.ts";
import { useComments } from "../review/use-comments.ts";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import { ShownText, useShownText } from "../tasks/shown-text.tsx";
import type { ReplyOffer } from "./reply-offer.ts";

const Markdown = dynamic(async () => (await import("../kit/markdown.tsx")).Markdown);

const LOOKS = {
  changes: { label: "Request changes", icon: <Undo2 /> },
  answers: { label: "Answer its questions", icon: <MessageSquareReply /> },
};

interface ReplyProps {
  offer: ReplyOffer;
  kind: Reply["kind"];
}

/** The agent may read it in a new conversation, so each answer comes with its question. */
function joinAnswers(questions: readonly string[], answers: Record<string, string>): string {
  return paragraphs(
    ...questions.map(
      (question, index) => answers[index]?.trim() && `Question: ${question}\nAnswer: ${answers[index].trim()}`,
    ),
  );
}

interface ReplyDialogProps extends ReplyProps {
  /** Goes before what the user writes. */
  preface?: string;
  /** The run of checks whose failing output the computer is to add. */
  checkRunId?: string;
  onClose(): void;
}

export function ReplyDialog({ offer, kind, preface, checkRunId, onClose }: ReplyDialogProps): ReactNode {
  const { project, agent, model, effort, sessionId, reportId, computer } = offer;
  const [questions] = useState(offer.questions);
  const labels = kind === "changes" ? ["What should change?"] : questions.map(revealHidden);
  const blank = Object.fromEntries(labels.map((_, index) => [index, kind === "changes" ? offer.unsent : ""]));
  const isSpent = ({ sentFor = reportId }: Record<string, string>): boolean => sentFor !== reportId;
  // Changes that were never sent outlive the report that they were begun on. Answers fit only its questions.
  const draft = useDraft<Record<string, string>>(
    `${kind}:${kind === "changes" ? sessionId : reportId}`,
    { ...blank, attachments: attachmentsToText(kind === "changes" ? offer.unsentFiles : []) },
    isSpent,
  );
  useLayoutEffect(() => {
    if (isSpent(draft.values)) draft.reset();
  });
  const uploads = useDraftUploads(project.workspaceId, draft.bind("attachments"));
  const { comments, edits } = useComments(offer);
  const typed = (draft.values[0] ?? "").trim();
  // What a failed launch left unsent has the comments in it already.
  const enclosed = writtenComments(kind === "changes" ? comments : []).filter(
    (comment) => !typed.includes(formatComment(comment)),
  );
  const text =
    kind === "changes"
      ? paragraphs(preface, typed, ...enclosed.map(formatComment))
      : joinAnswers(questions, draft.values);
  const sameConversation = draft.values.sameConversation ? true : undefined;
  const shown = useShownText(offer.wording);
  const access = useAccess(computer, "relaunch");
  const send = useOrder();
  const { busy, error, run } = useAttempt();
  const isReady = text !== "" && (!computer || (access?.obstacle === null && !shown.isOutdated));

  /** A launch can still fail long after it was sent, so its draft stays. The task's page shows what came of it. */
  async function submit(): Promise<void> {
    if (!isReady) return;
    const reply = { kind, text, attachments: uploads.finish() };
    if (computer) {
      const sent = await send(
        computer.id,
        {
          type: "send_back",
          project,
          agent,
          model,
          effort,
          sessionId,
          reportId,
          checkRunId,
          sameConversation,
          task: { ...shown.task, reply },
        },
        access,
      );
      if (isTurnedDown(sent)) return onClose();
      draft.bind("sentFor").onChange(reportId);
    } else {
      await unwrap(writeBackAction(project.workspaceId, { task: shown.task.key, reportId, reply }));
      draft.forget();
    }
    edits.markSent(enclosed);
    onClose();
  }

  const action = (
    <Button variant="primary" busy={busy} disabled={!isReady} onClick={() => run(submit)}>
      {computer ? "Send back" : "Save for the next agent"}
    </Button>
  );
  return (
    <Dialog open onClose={onClose} title={checkRunId ? "Send the failure back" : LOOKS[kind].label} action={action}>
      {preface && <p className="card whitespace-pre-wrap bg-subtle p-3">{preface}</p>}
      {checkRunId && <p className="text-muted text-sm">The computer adds the end of their output.</p>}
      <Form busy={busy} onSubmit={() => run(submit)}>
        <AttachmentsField uploads={uploads}>
          {labels.map((label, index) => (
            <TextArea
              key={index}
              label={kind === "changes" ? label : <Markdown>{label}</Markdown>}
              className={kind === "changes" ? "min-h-28" : "min-h-16"}
              {...draft.bind(String(index))}
            />
          ))}
        </AttachmentsField>
      </Form>
      <CommentList label="Your comments on lines" comments={enclosed} onRemove={edits.remove} />
      <ErrorNotice error={error} />
      {computer ? (
        <>
          <Checkbox
            label="Go on in the same conversation"
            hint="The agent remembers what it did. Otherwise it begins afresh, from the task and the files."
            value={sameConversation ?? false}
            onChange={(isChosen) => draft.bind("sameConversation").onChange(isChosen ? "yes" : "")}
          />
          {describeModel(offer) && (
            <p className="text-muted text-sm">It runs with {describeModel(offer)}, as before.</p>
          )}
          <LaunchNotice computer={computer} access={access} />
          <ShownText workspaceId={project.workspaceId} shown={shown} title="What the agent will read after that" />
        </>
      ) : (
        <Notice tone="neutral">
          None of your computers ran this session, so none can start it again. The task goes back to To do, and the
          agent that takes it up reads this first. If the session is a teammate's, they are asked to send it on.
        </Notice>
      )}
    </Dialog>
  );
}

export function ReplyButton({ offer, kind }: ReplyProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button icon={LOOKS[kind].icon} onClick={() => setOpen(true)}>
        {LOOKS[kind].label}
      </Button>
      {isOpen && <ReplyDialog key={offer.reportId} offer={offer} kind={kind} onClose={() => setOpen(false)} />}
    </>
  );
}
