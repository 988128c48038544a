"use client";
/** Request changes, and Answer its questions: either sends all that the user has written back to whoever goes on with the task. */
import type { Reply } from "@handback/protocol/tasks/brief";
import { describeModel } from "@handback/protocol/tasks/models";
import { MessageSquareReply, Undo2 } from "lucide-react";
import dynamic from "next/dynamic";
import { type ReactNode, useState } from "react";
import { writeBackAction } from "../../app/_actions/sessions.ts";
import { AttachmentsField } from "../attachments/attachments-field.tsx";
import { useDraftUploads } from "../attachments/use-uploads.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { isTurnedDown, useOrder } from "../browser/use-order.ts";
import { LaunchNotice } from "../computers/launch-notice.tsx";
import { useAccess } from "../computers/use-access.ts";
import { Button } from "../kit/button.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { Checkbox, TextArea } from "../kit/fields.tsx";
import { Form } from "../kit/form.tsx";
import { ErrorNotice, Notice } from "../kit/notice.tsx";
import { CommentList } from "../review/comment-list.tsx";
import { describePlace, remarkOn } from "../review/comments.ts";
import { UnsavedNotice } from "../review/unsaved-notice.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import { ShownText, useShownText } from "../tasks/shown-text.tsx";
import { useReplyDraft } from "./reply-draft.ts";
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

interface ReplyDialogProps extends ReplyProps {
  /** Goes before what the user writes. */
  preface?: string;
  /** The run of checks whose failing output the computer is to add. */
  checkRunId?: string;
  /** A pull request's feedback, which the computer is to add. It has no digest until it is shown. */
  feedback?: { digest: string | undefined; shown: ReactNode };
  onClose(): void;
}

export function ReplyDialog({ offer, kind, preface, checkRunId, feedback, onClose }: ReplyDialogProps): ReactNode {
  const { project, agent, model, effort, sessionId, reportId, computer } = offer;
  const draft = useReplyDraft(offer, preface);
  const { text, changes, answers, questions } = draft;
  const uploads = useDraftUploads(project.workspaceId, changes.bind("attachments"));
  const sameConversation = changes.values.sameConversation ? true : undefined;
  const shown = useShownText(offer.wording);
  const access = useAccess(computer, "relaunch");
  const send = useOrder();
  const { busy, error, run } = useAttempt();
  const isWhole = text !== "" && !draft.isSaving && (!feedback || feedback.digest !== undefined);
  const isReady = isWhole && (!computer || (access?.obstacle === null && !shown.isOutdated));

  /** A launch can still fail long after it was sent, so its draft stays. The task's page shows what came of it. */
  async function submit(): Promise<void> {
    if (!isReady) return;
    const reply = { kind: draft.kind, text, attachments: uploads.finish() };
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
          feedback: feedback?.digest,
          reviewed: draft.reviewed,
          sameConversation,
          task: { ...shown.task, reply },
        },
        access,
      );
      if (isTurnedDown(sent)) return onClose();
      draft.markSent();
    } else {
      await unwrap(writeBackAction(project.workspaceId, { task: shown.task.key, reportId, reply }));
      draft.forget();
    }
    draft.edits.forgetRefused();
    onClose();
  }

  const answerFields = questions.map((question, index) => (
    <TextArea
      key={index}
      label={<Markdown>{revealHidden(question)}</Markdown>}
      className="min-h-16"
      {...answers.bind(String(index))}
    />
  ));
  const changesField = (
    <TextArea
      key="changes"
      label="What should change?"
      className={kind === "changes" ? "min-h-28" : "min-h-16"}
      {...changes.bind("0")}
    />
  );
  const action = (
    <Button variant="primary" busy={busy} disabled={!isReady} onClick={() => run(submit)}>
      {computer ? "Send back" : "Save for the next agent"}
    </Button>
  );
  const title = feedback ? "Send the feedback to the agent" : checkRunId ? "Send the failure back" : LOOKS[kind].label;
  return (
    <Dialog open onClose={onClose} title={title} action={action}>
      {preface && <p className="card whitespace-pre-wrap bg-subtle p-3">{preface}</p>}
      {checkRunId && <p className="text-muted text-sm">The computer adds the end of their output.</p>}
      {feedback?.shown}
      <Form busy={busy} onSubmit={() => run(submit)}>
        <AttachmentsField uploads={uploads}>
          {kind === "answers" ? [answerFields, changesField] : [changesField, answerFields]}
        </AttachmentsField>
      </Form>
      <CommentList label="Your comments on lines" comments={draft.unsent} onRemove={draft.edits.remove} />
      {draft.earlier.length > 0 && (
        <fieldset className="min-w-0">
          <legend className="font-medium">Earlier comments to send again</legend>
          {draft.earlier.map((comment) => (
            <Checkbox
              key={comment.id}
              label={<span className="whitespace-pre-wrap">{`${describePlace(comment)}:\n${comment.text}`}</span>}
              hint={remarkOn(comment)}
              value={draft.goesAgain(comment)}
              onChange={(isChosen) => draft.setGoesAgain(comment, isChosen)}
            />
          ))}
        </fieldset>
      )}
      <UnsavedNotice notes={offer.notes} />
      <ErrorNotice error={error} />
      {computer ? (
        <>
          <Checkbox
            label="Go on in the same conversation"
            hint="The agent remembers what it did. Otherwise it begins afresh, from the task and the files."
            value={sameConversation ?? false}
            onChange={(isChosen) => changes.bind("sameConversation").onChange(isChosen ? "yes" : "")}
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
