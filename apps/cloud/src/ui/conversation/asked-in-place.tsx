"use client";
/** A session's prompts and questions stand at the end of its conversation while that is shown, and otherwise at the top of the page. */
import { ArrowDown } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { createStore, useStore } from "../browser/store.ts";

/** Set while a conversation is shown. A page has at most one. */
const reveal = createStore<(() => void) | undefined>(undefined);

/** `bringIntoView` must keep its identity. */
export function useAskedInPlace(bringIntoView: () => void): void {
  useEffect(() => {
    reveal.set(bringIntoView);
    return () => reveal.set(undefined);
  }, [bringIntoView]);
}

export function UnlessAskedInPlace({ agent, children }: { agent: string; children: ReactNode }): ReactNode {
  const bringIntoView = useStore(reveal);
  if (!bringIntoView) return children;
  return (
    <button
      type="button"
      onClick={bringIntoView}
      className="flex w-full items-center justify-between gap-2 rounded-lg border border-warn/25 bg-warn/5 px-3 py-2 text-left font-medium"
    >
      {agent} is waiting for you
      <ArrowDown className="text-warn" />
    </button>
  );
}
