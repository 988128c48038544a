"use client";
/** A task's title, description or Done when list on its page, with the button that edits it there. */
import { Pencil } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { useDraft } from "../browser/use-draft.ts";
import { IconButton } from "../kit/button.tsx";
import { Section } from "../kit/page.tsx";
import { usePageKeys } from "../palette/keys.ts";
import { type EditedText, TEXT_FIELDS, TextEditor } from "./text-editor.tsx";

export function EditableText({ children, ...text }: EditedText & { children: ReactNode }): ReactNode {
  const { workspaceId, task, field } = text;
  const { label } = TEXT_FIELDS[field];
  // Kept like a draft, so that a reload opens the editor again.
  const editing = useDraft(`editing:${workspaceId}:${task}:${field}`, { isOpen: "" });
  const button = useRef<HTMLButtonElement>(null);
  const open = (): void => editing.bind("isOpen").onChange("yes");
  usePageKeys(field === "title" ? { e: open } : {});

  function close(): void {
    editing.reset();
    button.current?.focus();
  }

  const edit = <IconButton ref={button} label={`Change ${label.toLowerCase()}`} icon={<Pencil />} onClick={open} />;
  const content = editing.values.isOpen ? <TextEditor {...text} onClose={close} /> : children;
  if (field !== "title") {
    return (
      <Section title={label} aside={edit}>
        {content}
      </Section>
    );
  }
  return (
    <div className="flex items-start justify-between gap-3">
      {content}
      {edit}
    </div>
  );
}
