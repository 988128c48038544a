"use client";
/** The comments under one line: those that were sent, and the one that is not yet. */
import { Pencil, Trash2 } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent } from "react";
import { Button, IconButton } from "../kit/button.tsx";
import { TextArea } from "../kit/fields.tsx";
import { bringIntoView } from "../kit/notice.tsx";
import { describeLine, type LineComment, remarkOn } from "./comments.ts";
import { Earlier } from "./earlier-comments.tsx";
import type { CommentEdits } from "./use-comments.ts";

interface CommentBoxProps {
  comment: LineComment;
  edits: CommentEdits;
  isEditing: boolean;
  onEdit(): void;
  /** The box is about to lose the control that has the focus. */
  onLeave(): void;
}

function Unsent({ comment, edits, isEditing, onEdit, onLeave }: CommentBoxProps): ReactNode {
  const line = describeLine(comment);
  const release = useEffectEvent(() => edits.release(comment));
  useEffect(() => (isEditing ? () => release() : undefined), [isEditing]);

  function remove(): void {
    edits.remove(comment);
    onLeave();
  }

  const finish = comment.text.trim() === "" ? remove : onLeave;

  function finishByKey(event: KeyboardEvent): void {
    const isDone = event.key === "Escape" || (event.key === "Enter" && (event.ctrlKey || event.metaKey));
    if (!isDone || event.nativeEvent.isComposing) return;
    event.preventDefault();
    finish();
  }

  if (comment.isOpenElsewhere)
    return <p className="p-1 text-muted text-xs">You are writing a comment on {line} in another tab.</p>;
  return isEditing ? (
    <div ref={bringIntoView} className="max-w-2xl scroll-my-32 space-y-2 p-1">
      <TextArea
        autoFocus
        label={`Comment on ${line}`}
        className="min-h-16"
        value={comment.text}
        onChange={(text) => edits.write({ ...comment, text })}
        onKeyDown={finishByKey}
      />
      <div className="flex items-center gap-2">
        <p className="mr-auto text-muted text-xs">It goes with Request changes.</p>
        <Button onClick={remove}>Discard</Button>
        <Button variant="primary" onClick={finish}>
          Keep
        </Button>
      </div>
    </div>
  ) : (
    <div className="card flex max-w-2xl items-start py-1.5 pr-1.5 pl-3">
      <div className="min-w-0 flex-1 py-0.5">
        <p className="text-muted text-xs">Your comment on {line}, not sent yet</p>
        <p className="whitespace-pre-wrap">{comment.text}</p>
        <p className="text-muted text-xs empty:hidden">{remarkOn(comment)}</p>
      </div>
      <IconButton label={`Edit the comment on ${line}`} icon={<Pencil />} onClick={onEdit} />
      <IconButton label={`Delete the comment on ${line}`} icon={<Trash2 />} onClick={remove} />
    </div>
  );
}

export function CommentBox(props: CommentBoxProps): ReactNode {
  const { comment, edits, isEditing } = props;
  return (
    <div className="space-y-2 border-y bg-subtle p-2 font-sans text-base md:text-sm">
      {comment.earlier?.map((sent) => (
        <div key={sent.id} className="card max-w-2xl">
          <Earlier comment={sent} edits={edits} title={`Your earlier comment on ${describeLine(sent)}`} />
        </div>
      ))}
      {(isEditing || comment.text.trim() !== "") && <Unsent {...props} />}
    </div>
  );
}
