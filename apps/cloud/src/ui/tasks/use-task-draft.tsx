/** The draft of some of a task's fields, which knows those that someone else changed after the typing in them began. */
import type { TaskValues } from "@handback/protocol/tasks/fields";
import type { ReactNode } from "react";
import { type Draft, useDraft } from "../browser/use-draft.ts";
import { Notice } from "../kit/notice.tsx";
import { FORM_FIELDS, type FormField, formatField, parseFields } from "./task-controls.ts";

type Texts = Record<FormField, string>;

export interface TaskDraft extends Pick<Draft<Texts>, "bind" | "forget" | "requestId"> {
  saved: Texts;
  /** The fields whose text differs from what is saved. */
  edited: FormField[];
  /** Those of them that someone else has changed meanwhile. */
  conflicts: FormField[];
  /** Only the edited fields, so that saving undoes nobody's change to another, and the JSON of what they replace. */
  changes(replacesTheirs?: boolean): Partial<TaskValues> & { was: Partial<Texts> };
}

export function useTaskDraft(name: string, values: Partial<TaskValues>): TaskDraft {
  const given = FORM_FIELDS.filter((field) => field in values);
  const each = (which: FormField[], read: (field: FormField) => string | undefined): Texts =>
    Object.fromEntries(which.map((field) => [field, read(field)])) as Texts;
  const saved = each(given, (field) => formatField(field, values[field] ?? null));
  const { values: typed, base, bind, forget, requestId } = useDraft(name, saved);
  const edited = given.filter((field) => typed[field] !== saved[field]);
  const conflicts = edited.filter((field) => base[field] !== saved[field]);

  function changes(replacesTheirs?: boolean): ReturnType<TaskDraft["changes"]> {
    const seen = { ...values, ...(!replacesTheirs && parseFields(each(conflicts, (field) => base[field]))) };
    return {
      ...parseFields(each(edited, (field) => typed[field])),
      was: each(edited, (field) => JSON.stringify(seen[field])),
    };
  }

  return { saved, edited, conflicts, changes, bind, forget, requestId };
}

export function ConflictNotice({ children }: { children: ReactNode }): ReactNode {
  return (
    <Notice tone="warn" title="Someone changed this while you typed. It now reads:">
      {children}
    </Notice>
  );
}

export function TheirText({ text }: { text: string }): ReactNode {
  return <p className="max-h-48 overflow-y-auto whitespace-pre-wrap">{text || "(Nothing)"}</p>;
}
