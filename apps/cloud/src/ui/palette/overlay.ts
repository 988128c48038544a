/** What the palette is asked to show, and what the page adds to it. */
import { type ReactNode, useEffect, useId } from "react";
import { createStore } from "../browser/store.ts";

export interface PaletteItem {
  label: string;
  icon: ReactNode;
  /** Shown at the row's end: a task's key, or a shortcut. */
  hint?: string | undefined;
  run(): unknown;
}

export interface Typed {
  query: string;
  /** Enter was pressed before there was anything to choose, and takes the first choice when it comes. */
  isEntered?: boolean;
}

export const overlay = createStore<({ type: "palette" } & Typed) | { type: "help" } | null>(null);
/** By the component that offers them, since a page can have several. */
export const pageItems = createStore<Readonly<Record<string, readonly PaletteItem[]>>>({});

export function openPalette(query = ""): void {
  overlay.set({ type: "palette", query });
}

/** Until a chooser has loaded and has the focus, what is typed belongs in its field. Says whether that is so now. */
export function keepEarlyKey(event: KeyboardEvent, { query }: Typed, onTyped: (typed: Typed | null) => void): boolean {
  if (document.querySelector("[cmdk-input]:focus")) return false;
  const isCharacter = event.key.length === 1 && !event.ctrlKey && !event.metaKey;
  if (event.key === "Escape") onTyped(null);
  if (event.key === "Enter") onTyped({ query, isEntered: query.trim() !== "" });
  if (event.key === "Backspace") onTyped({ query: query.slice(0, -1) });
  if (isCharacter) onTyped({ query: query + event.key });
  if (isCharacter || event.key === "Enter") event.preventDefault();
  return true;
}

export function usePaletteItems(items: readonly PaletteItem[]): void {
  const id = useId();
  useEffect(() => pageItems.set({ ...pageItems.get(), [id]: items }), [id, items]);
  useEffect(
    () => () => {
      const { [id]: _own, ...others } = pageItems.get();
      pageItems.set(others);
    },
    [id],
  );
}
