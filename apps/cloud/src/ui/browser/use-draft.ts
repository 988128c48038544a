/** Keeps what was typed in a form through errors, live updates and reloads. */
import { useLayoutEffect, useState } from "react";
import { useUserId } from "./account.tsx";

const PREFIX = "draft:";

export interface Draft<Values> {
  /** What is saved, with the edits on top. A field that was not touched follows live updates. */
  values: Values;
  edits: Partial<Values>;
  bind<Name extends keyof Values>(name: Name): { value: Values[Name]; onChange(value: Values[Name]): void };
  /** Forgets the stored copy. The form stays as it is until the page changes. */
  forget(): void;
  reset(): void;
  /** For a form that creates something. It stays the same until the draft is forgotten, so a second try makes no second one. */
  requestId(): string;
}

export function draftKey(userId: string, name: string): string {
  return `${PREFIX}${userId}:${name}`;
}

/** Hands what was typed in one form to another. */
export function storeDraft(userId: string, name: string, edits: Record<string, string>): void {
  localStorage.setItem(draftKey(userId, name), JSON.stringify(edits));
}

export function useDraft<Values extends Record<string, string>>(name: string, saved: Values): Draft<Values> {
  const key = draftKey(useUserId(), name);
  const [edits, setEdits] = useState<Partial<Values>>({});
  useLayoutEffect(() => setEdits(JSON.parse(localStorage.getItem(key) ?? "{}")), [key]);

  const values = { ...saved, ...edits };
  const forget = (): void => {
    localStorage.removeItem(key);
    localStorage.removeItem(`${key}:request`);
  };
  return {
    values,
    edits,
    bind: (field) => ({
      value: values[field],
      onChange(value): void {
        const next = { ...edits, [field]: value };
        setEdits(next);
        localStorage.setItem(key, JSON.stringify(next));
      },
    }),
    forget,
    requestId(): string {
      const id = localStorage.getItem(`${key}:request`) ?? crypto.randomUUID();
      localStorage.setItem(`${key}:request`, id);
      return id;
    },
    reset(): void {
      forget();
      setEdits({});
    },
  };
}

/** For signing out: the next person at this browser finds nothing. */
export function forgetDrafts(): void {
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(PREFIX)) localStorage.removeItem(key);
  }
}
