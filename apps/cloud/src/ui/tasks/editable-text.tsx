"use client";
import type { TaskValues } from "@handback/protocol/tasks/fields";
/** A task's title, description or Done when list on its page, with the editor that changes it there. */
import { clsx } from "clsx";
import { Pencil } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { updateTaskAction } from "../../app/_actions/planning.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { useRemembered } from "../browser/use-remembered.ts";
import { Button, IconButton } from "../kit/button.tsx";
import { CONTROL } from "../kit/fields.tsx";
import { LeftDrafts } from "../kit/left-drafts.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { Section } from "../kit/page.tsx";
import { usePageKeys } from "../palette/keys.ts";
import type { AgentAtWork } from "./agent-at-work.ts";
import { type FormField, TASK_CONTROLS } from "./task-controls.ts";
import { SAVE_AND_TELL, TellDialog, UnseenEditNotice } from "./tell-agent.tsx";
import { ConflictNotice, type TaskDraft, TheirText, useTaskDraft } from "./use-task-draft.tsx";

interface EditedText {
  workspaceId: string;
  task: string;
  field: FormField;
  saved: TaskValues[FormField];
  atWork?: AgentAtWork | undefined;
}

function useTextDraft({ workspaceId, task, field, saved }: EditedText): TaskDraft {
  return useTaskDraft(`text:${workspaceId}:${task}:${field}`, { [field]: saved });
}

/** It keeps its draft, and overwrites nobody's words unseen. */
export function TextEditor({ onClose, ...text }: EditedText & { onClose(): void }): ReactNode {
  const { workspaceId, task, field, atWork } = text;
  const [isTelling, setTelling] = useState(false);
  const draft = useTextDraft(text);
  const { busy, error, run } = useAttempt();
  const control = useRef<HTMLTextAreaElement>(null);
  const { value, onChange, left } = draft.bind(field);
  const { label, hint, area } = TASK_CONTROLS[field];
  const isLine = !area;
  const isEdited = draft.edited.length > 0;
  const hasConflict = draft.conflicts.length > 0 && !busy && !isTelling;

  useEffect(() => {
    control.current?.focus();
    control.current?.setSelectionRange(control.current.value.length, control.current.value.length);
  }, []);

  function close(): void {
    draft.forget();
    onClose();
  }

  function save(replacesTheirs: boolean, tells = false): void {
    if (busy) return;
    run(async () => {
      if (isEdited) await unwrap(updateTaskAction(workspaceId, { ...draft.changes(replacesTheirs), task }));
      if (!tells) return close();
      draft.forget();
      setTelling(true);
    });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return;
    // A long text is not thrown away by one key.
    if (event.key === "Escape" && (isLine || !isEdited)) close();
    if (event.key !== "Enter" || !(isLine || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    save(false);
  }

  return (
    <div className="min-w-0 flex-1 space-y-2">
      <LeftDrafts left={left} />
      <textarea
        ref={control}
        aria-label={label}
        rows={isLine ? 1 : 5}
        enterKeyHint={isLine ? "done" : undefined}
        value={value}
        readOnly={busy}
        onKeyDown={onKeyDown}
        onChange={(event) => onChange(event.target.value)}
        className={clsx(CONTROL, "field-sizing-content max-h-[60vh] py-1.5", isLine ? "resize-none" : "min-h-28")}
      />
      {hasConflict ? (
        <ConflictNotice>
          <TheirText text={draft.saved[field]} />
        </ConflictNotice>
      ) : (
        <ErrorNotice error={error} />
      )}
      {atWork && <UnseenEditNotice atWork={atWork} />}
      <div className="flex flex-wrap items-center gap-2 max-md:flex-row-reverse max-md:[&>button]:flex-1">
        <Button variant="primary" busy={busy} onClick={() => save(hasConflict)}>
          {hasConflict ? "Replace with mine" : "Save"}
        </Button>
        {atWork?.tell && !hasConflict && (
          <Button disabled={busy || !isEdited} onClick={() => save(false, true)}>
            {SAVE_AND_TELL}
          </Button>
        )}
        <Button onClick={close}>{isEdited ? "Discard" : "Cancel"}</Button>
        <span className="text-muted text-xs max-md:w-full">{hint}</span>
      </div>
      {/* Once the attempt is over, the page has the text as it was saved. */}
      {isTelling && !busy && atWork?.tell && <TellDialog offer={atWork.tell} onClose={close} />}
    </div>
  );
}

/** What closed tabs left in an editor shows without opening it. */
function LeftInEditor({ onRestore, ...text }: EditedText & { onRestore(): void }): ReactNode {
  return <LeftDrafts left={useTextDraft(text).bind(text.field).left} onRestore={onRestore} />;
}

export function EditableText({ children, ...text }: EditedText & { children: ReactNode }): ReactNode {
  const { workspaceId, task, field } = text;
  const { label } = TASK_CONTROLS[field];
  const [{ isOpen }, setEditing] = useRemembered("sessionStorage", `editing:${workspaceId}:${task}:${field}`, {
    isOpen: false,
  });
  const button = useRef<HTMLButtonElement>(null);
  const open = (): void => setEditing({ isOpen: true });
  usePageKeys(field === "title" ? { e: open } : {});

  function close(): void {
    setEditing({ isOpen: false });
    button.current?.focus();
  }

  const edit = <IconButton ref={button} label={`Change ${label.toLowerCase()}`} icon={<Pencil />} onClick={open} />;
  const offer = !isOpen && <LeftInEditor {...text} onRestore={open} />;
  const content = isOpen ? <TextEditor {...text} onClose={close} /> : children;
  if (field !== "title") {
    return (
      <Section title={label} aside={edit}>
        {offer}
        {content}
      </Section>
    );
  }
  return (
    <div className="space-y-3">
      {offer}
      <div className="flex items-start justify-between gap-3">
        {content}
        {edit}
      </div>
    </div>
  );
}
