/** The draft of some of a task's fields, which knows those that someone else changed after the typing in them began. */
import type { TaskValues } from "@handback/protocol/tasks/fields";
import type { ReactNode } from "react";
import { type Draft, useDraft } from "../browser/use-draft.ts";
import { Notice } from "../kit/notice.tsx";
import { FORM_FIELDS, type FormField, formatField, parseFields } from "./task-controls.ts";

type Texts = Record<FormField, string>;

interface TaskDraft extends Pick<Draft<Texts>, "bind" | "forget" | "requestId"> {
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
  const savedJson = each(given, (field) => JSON.stringify(values[field]));
  const draft = useDraft(name, saved);
  // What was saved when the typing began. Until then, a field follows live updates.
  const base = useDraft(`${name}:base`, savedJson);
  const edited = given.filter((field) => draft.values[field] !== saved[field]);

  return {
    saved,
    requestId: draft.requestId,
    edited,
    conflicts: edited.filter((field) => base.values[field] !== savedJson[field]),
    changes: (replacesTheirs) => ({
      ...parseFields(each(edited, (field) => draft.values[field])),
      was: each(edited, (field) => (replacesTheirs ? savedJson : base.values)[field]),
    }),
    bind: (field) => ({
      value: draft.values[field],
      onChange(value): void {
        if (!edited.includes(field)) base.bind(field).onChange(savedJson[field]);
        draft.bind(field).onChange(value);
      },
    }),
    forget(): void {
      draft.forget();
      base.forget();
    },
  };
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
