"use client";
/** Edits a task's title, description or Done when list in place. It keeps its draft, and overwrites nobody's words unseen. */
import { clsx } from "clsx";
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { editTextAction } from "../../app/_actions/planning.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { useDraft } from "../browser/use-draft.ts";
import { Button } from "../kit/button.tsx";
import { CONTROL } from "../kit/fields.tsx";
import { ErrorNotice, Notice } from "../kit/notice.tsx";
import { formatItems, parseItems } from "./task-values.ts";

export const TEXT_FIELDS = {
  title: { label: "Title", hint: "" },
  description: { label: "Description", hint: "In Markdown. The agent reads exactly this." },
  done_when: { label: "Done when", hint: "One item a line." },
};

export interface EditedText {
  workspaceId: string;
  task: string;
  field: keyof typeof TEXT_FIELDS;
  saved: string | string[];
}

export function TextEditor({ workspaceId, task, field, saved, onClose }: EditedText & { onClose(): void }): ReactNode {
  const name = `text:${workspaceId}:${task}:${field}`;
  const savedText = typeof saved === "string" ? saved : formatItems(saved);
  const savedJson = JSON.stringify(saved);
  const draft = useDraft(name, { text: savedText });
  // What was saved when the typing began. Until then, both follow live updates.
  const base = useDraft(`${name}:base`, { json: savedJson });
  const { busy, error, run } = useAttempt();
  const control = useRef<HTMLTextAreaElement>(null);
  const { text } = draft.values;
  const { label, hint } = TEXT_FIELDS[field];
  const isLine = field === "title";
  const isOvertaken = base.values.json !== savedJson && text !== savedText && !busy;

  useEffect(() => {
    control.current?.focus();
    control.current?.setSelectionRange(control.current.value.length, control.current.value.length);
  }, []);

  function close(): void {
    draft.forget();
    base.forget();
    onClose();
  }

  function save(seenJson: string): void {
    if (busy) return;
    run(async () => {
      const edit = { task, [field]: field === "done_when" ? parseItems(text) : text };
      const was = { [field]: JSON.parse(seenJson) };
      if (text !== savedText) await unwrap(editTextAction(workspaceId, { ...edit, was }));
      close();
    });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return;
    // A long text is not thrown away by one key.
    if (event.key === "Escape" && (isLine || text === savedText)) close();
    if (event.key !== "Enter" || !(isLine || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    save(base.values.json);
  }

  return (
    <div className="min-w-0 flex-1 space-y-2">
      <textarea
        ref={control}
        aria-label={label}
        rows={isLine ? 1 : 5}
        enterKeyHint={isLine ? "done" : undefined}
        value={text}
        readOnly={busy}
        onKeyDown={onKeyDown}
        onChange={(event) => {
          base.bind("json").onChange(base.values.json);
          draft.bind("text").onChange(event.target.value);
        }}
        className={clsx(CONTROL, "field-sizing-content max-h-[60vh] py-1.5", isLine ? "resize-none" : "min-h-28")}
      />
      {isOvertaken ? (
        <Notice tone="warn" title="Someone changed this while you typed. It now reads:">
          <p className="max-h-48 overflow-y-auto whitespace-pre-wrap">{savedText || "(Nothing)"}</p>
        </Notice>
      ) : (
        <ErrorNotice error={error} />
      )}
      <div className="flex flex-wrap items-center gap-2">
        <Button variant="primary" busy={busy} onClick={() => save(isOvertaken ? savedJson : base.values.json)}>
          {isOvertaken ? "Replace with mine" : "Save"}
        </Button>
        <Button onClick={close}>{text === savedText ? "Cancel" : "Discard"}</Button>
        <span className="text-muted text-xs">{hint}</span>
      </div>
    </div>
  );
}
