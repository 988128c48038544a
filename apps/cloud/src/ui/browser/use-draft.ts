/** Keeps what was typed in a form through errors, live updates and reloads. A tab's draft is its own until the tab closes. */
import { useEffect, useLayoutEffect, useRef, useState } from "react";
import { useUserId } from "./account.tsx";
import {
  draftKey,
  type LeftCopy,
  readOwnDraft,
  watchLeftDrafts,
  writeLeftDraft,
  writeOwnDraft,
} from "./draft-storage.ts";
import { NO_DRAFT, type StoredDraft, type Texts } from "./stored-draft.ts";

/** What a closed tab left in the same form. Nothing of it is in this form until it is restored. */
export interface LeftDraft {
  id: string;
  texts: string[];
  restore(): void;
  discard(): void;
}

export interface DraftField<Value> {
  value: Value;
  onChange(value: Value): void;
  /** Only the form's first field has any, and its control shows them. */
  left: LeftDraft[];
}

export interface Draft<Values> {
  /** What is saved, with the edits on top. A field that was not touched follows live updates. */
  values: Values;
  edits: Partial<Values>;
  /** What was saved in each field when the typing in it began. */
  base: Values;
  bind<Name extends keyof Values & string>(name: Name): DraftField<Values[Name]>;
  /** For a form that creates something. It lasts as long as the draft, so a second try makes no second one. */
  requestId(): string;
  /** Forgets the stored copy. The form stays as it is until the page changes. */
  forget(): void;
  reset(): void;
}

/** Hands what was typed in one form to another. */
export function storeDraft(userId: string, name: string, edits: Texts): void {
  writeOwnDraft(draftKey(userId, name), { edits, base: {} });
}

function differing(edits: Texts, from: Texts): [string, string][] {
  return Object.entries(edits).filter(([field, text]) => text !== from[field]);
}

function useLeftCopies(key: string): LeftCopy[] {
  const [copies, setCopies] = useState<LeftCopy[]>([]);
  useEffect(
    () => watchLeftDrafts(key, (left) => setCopies((shown) => (shown.length + left.length === 0 ? shown : left))),
    [key],
  );
  return copies;
}

/** A closed tab's draft is not offered if it `isSpent`. */
export function useDraft<Values extends Texts>(
  name: string,
  saved: Values,
  isSpent?: (edits: Texts) => boolean,
): Draft<Values> {
  const key = draftKey(useUserId(), name);
  const [draft, setDraft] = useState(NO_DRAFT);
  // A form's handler may outlive its render, and must not write an older draft back.
  const latest = useRef(draft);
  useLayoutEffect(() => {
    latest.current = readOwnDraft(key);
    setDraft(latest.current);
  }, [key]);
  const values = { ...saved, ...draft.edits };

  function change(next: StoredDraft): void {
    latest.current = next;
    setDraft(next);
    writeOwnDraft(key, next.requestId || differing(next.edits, saved).length > 0 ? next : null);
  }

  function edit(field: string, text: string): void {
    const { edits, base, requestId } = latest.current;
    const before = saved[field] ?? "";
    const isUntouched = (edits[field] ?? before) === before;
    change({ edits: { ...edits, [field]: text }, base: isUntouched ? { ...base, [field]: before } : base, requestId });
  }

  /** What this tab has typed in the same fields is offered in its place, so that restoring loses nothing. */
  function restore({ page, edits, base, requestId }: LeftCopy): void {
    const own = latest.current;
    const restored = Object.fromEntries(differing(edits, saved));
    const replaced = differing(own.edits, saved).filter(([field, text]) => (restored[field] ?? text) !== text);
    const began = Object.keys(restored).map((field) => [field, base[field] ?? saved[field]]);
    change({
      edits: { ...own.edits, ...restored },
      base: { ...own.base, ...Object.fromEntries(began) },
      requestId: requestId ?? own.requestId,
    });
    writeLeftDraft(key, page, replaced.length > 0 ? { ...own, edits: Object.fromEntries(replaced) } : null);
  }

  const left = useLeftCopies(key).flatMap((copy) => {
    const news = differing(copy.edits, values).filter(([field, text]) => field in saved && text !== saved[field]);
    if (news.length === 0 || isSpent?.(copy.edits)) return [];
    return {
      id: copy.page,
      texts: news.map(([, text]) => text),
      restore: () => restore(copy),
      discard: () => writeLeftDraft(key, copy.page, null),
    };
  });

  return {
    values,
    edits: draft.edits as Partial<Values>,
    base: { ...saved, ...draft.base },
    bind: (field) => ({
      value: values[field],
      onChange: (text) => edit(field, text),
      left: field === Object.keys(saved)[0] ? left : [],
    }),
    requestId(): string {
      const { requestId = crypto.randomUUID() } = latest.current;
      change({ ...latest.current, requestId });
      return requestId;
    },
    forget: () => writeOwnDraft(key, null),
    reset: () => change(NO_DRAFT),
  };
}
