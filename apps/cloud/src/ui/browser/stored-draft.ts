/** A draft as it is stored, and the migration of one that release 0.1.0 left, when all tabs shared one copy. */

export type Texts = Record<string, string>;

export interface StoredDraft {
  edits: Texts;
  /** What was saved in each edited field when the typing began. */
  base: Texts;
  requestId?: string | undefined;
}

export const NO_DRAFT: StoredDraft = { edits: {}, base: {} };

const TASK_FORM_FIELDS: Texts = {
  doneWhen: "done_when",
  doneBy: "done_by",
  runIn: "run_in",
  computerId: "computer",
  waitsFor: "waits_for",
};

function take(key: string): Texts | null {
  const stored = localStorage.getItem(key);
  localStorage.removeItem(key);
  return JSON.parse(stored ?? "null");
}

function renamed(texts: Texts): Texts {
  return Object.fromEntries(Object.entries(texts).map(([field, text]) => [TASK_FORM_FIELDS[field] ?? field, text]));
}

/** Removes the draft of 0.1.0 from the storage. */
export function takeReleasedDraft(key: string): StoredDraft | null {
  const edits = take(key);
  if (!edits) return null;
  const base = take(`${key}:base`) ?? {};
  const [, , kind, , , field = ""] = key.split(":");
  // The task's form kept only hashes of what it began from. They equal no text, so the form asks before it replaces any.
  if (kind === "task") return { edits: renamed(edits), base: renamed(base) };
  if (kind !== "text" || edits.text === undefined) return { edits, base: {} };
  const began = base.json ? { [field]: [JSON.parse(base.json)].flat().join("\n") } : {};
  return { edits: { [field]: edits.text }, base: began };
}
