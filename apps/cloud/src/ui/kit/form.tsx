"use client";
/** A form that opens for typing once the page can keep what is typed, and is sent by Enter or Ctrl-Enter. */
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { useHydrated } from "../browser/use-hydrated.ts";

interface FormProps {
  onSubmit(): void;
  /** Puts the cursor in the first field. */
  focus?: boolean;
  busy: boolean;
  children: ReactNode;
}

function submitOnControlEnter(event: KeyboardEvent<HTMLFormElement>): void {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  event.currentTarget.requestSubmit();
}

export function Form({ onSubmit, focus, busy, children }: FormProps): ReactNode {
  const isHydrated = useHydrated();
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    if (isHydrated && focus) form.current?.querySelector<HTMLElement>("input:not([readonly], [hidden])")?.focus();
  }, [isHydrated, focus]);

  return (
    <form
      ref={form}
      method="post"
      onKeyDown={submitOnControlEnter}
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy) onSubmit();
      }}
    >
      <fieldset disabled={!isHydrated} className="min-w-0 space-y-5">
        {children}
      </fieldset>
    </form>
  );
}
