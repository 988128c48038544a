"use client";
/** Writing a comment, and changing one's own. Each keeps its draft. */
import type { Mentionable } from "@handback/protocol/tasks/mentions";
import { Pencil } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { addCommentAction, deleteCommentAction, editCommentAction } from "../../app/_actions/comments.ts";
import type { CommentView } from "../../core/comments/get-timeline.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { useDraft } from "../browser/use-draft.ts";
import { useRemembered } from "../browser/use-remembered.ts";
import { ActionButton } from "../kit/action-button.tsx";
import { Button, IconButton } from "../kit/button.tsx";
import { Form } from "../kit/form.tsx";
import { LeftDrafts } from "../kit/left-drafts.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { ConflictNotice, TheirText } from "../tasks/use-task-draft.tsx";
import { CommentField } from "./comment-field.tsx";

export interface Commented {
  workspaceId: string;
  taskId: string;
  task: string;
  members: readonly Mentionable[];
}

interface NewCommentProps extends Commented {
  hint: string;
  /** Where the new comment will show, if that is not this page. */
  latestPath: string | undefined;
}

export function NewComment({ workspaceId, taskId, task, members, hint, latestPath }: NewCommentProps): ReactNode {
  const router = useRouter();
  const draft = useDraft(`comment:${workspaceId}:${taskId}`, { comment: "" });
  const { busy, error, run } = useAttempt();
  const isBlank = draft.values.comment.trim() === "";

  async function send(): Promise<void> {
    await unwrap(addCommentAction(workspaceId, { task, ...draft.values }, draft.requestId()));
    draft.reset();
    if (latestPath) router.push(latestPath, { scroll: false });
  }

  return (
    <Form busy={busy || isBlank} onSubmit={() => run(send)}>
      <div className="space-y-2">
        <CommentField label="Comment" {...{ members, busy }} {...draft.bind("comment")} />
        <ErrorNotice error={error} />
        <div className="flex items-center justify-between gap-3">
          <p className="text-muted text-xs">{hint}</p>
          <Button type="submit" variant={isBlank ? undefined : "primary"} disabled={isBlank} busy={busy}>
            Comment
          </Button>
        </div>
      </div>
    </Form>
  );
}

interface CommentCardProps extends Commented {
  comment: Pick<CommentView, "id" | "isOwn" | "mayDelete"> & { text: string };
  heading: ReactNode;
  children: ReactNode;
}

export function CommentCard({ workspaceId, task, members, comment, heading, children }: CommentCardProps): ReactNode {
  const { id, text, isOwn, mayDelete } = comment;
  const name = `comment-edit:${workspaceId}:${id}`;
  const [{ isOpen }, setEditing] = useRemembered("sessionStorage", `editing:${name}`, { isOpen: false });
  const draft = useDraft(name, { comment: text });
  const { busy, error, run } = useAttempt();
  const isEdited = draft.values.comment !== text;
  const hasConflict = isEdited && draft.base.comment !== text && !busy;
  const open = (): void => setEditing({ isOpen: true });

  function close(): void {
    draft.reset();
    setEditing({ isOpen: false });
  }

  async function save(): Promise<void> {
    if (isEdited) await unwrap(editCommentAction(workspaceId, { task, id, ...draft.values, was: text }));
    close();
  }

  const remove = mayDelete && (
    <ActionButton
      label="Delete comment"
      variant="quiet"
      confirm={{ title: "Delete this comment?", text: "It cannot be brought back.", variant: "danger" }}
      action={() => deleteCommentAction(workspaceId, { task, id })}
    />
  );
  return (
    <>
      <div className="flex min-h-7 items-center gap-2">
        {heading}
        <span className="-my-1.5 -mr-1.5 ml-auto shrink-0">
          {isOwn ? <IconButton label="Edit or delete comment" icon={<Pencil />} onClick={open} /> : remove}
        </span>
      </div>
      {isOpen ? (
        <Form busy={busy} onSubmit={() => run(save)}>
          <div className="space-y-2">
            <CommentField label="Your comment" focus {...{ members, busy }} {...draft.bind("comment")} />
            {hasConflict ? (
              <ConflictNotice>
                <TheirText text={text} />
              </ConflictNotice>
            ) : (
              <ErrorNotice error={error} />
            )}
            <div className="flex flex-wrap gap-2">
              <Button type="submit" variant="primary" busy={busy}>
                {hasConflict ? "Replace with mine" : "Save"}
              </Button>
              <Button onClick={close}>{isEdited ? "Discard" : "Cancel"}</Button>
              <span className="ml-auto">{remove}</span>
            </div>
          </div>
        </Form>
      ) : (
        <>
          <LeftDrafts left={draft.bind("comment").left} onRestore={open} />
          {children}
        </>
      )}
    </>
  );
}
