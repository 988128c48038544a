/** What the palette is asked to show, and what the page adds to it. */
import { type ReactNode, useEffect } from "react";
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
export const pageItems = createStore<readonly PaletteItem[]>([]);

export function openPalette(query = ""): void {
  overlay.set({ type: "palette", query });
}

export function usePaletteItems(items: readonly PaletteItem[]): void {
  useEffect(() => {
    pageItems.set(items);
    return () => pageItems.set([]);
  }, [items]);
}
