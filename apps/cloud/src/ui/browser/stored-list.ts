/** A list that is kept in this browser. Whatever shows it follows each change, also one from another tab. */
import { useMemo, useSyncExternalStore } from "react";
import { createStore } from "./store.ts";

const changes = createStore(null);

function subscribe(listener: () => void): () => void {
  const unsubscribe = changes.subscribe(listener);
  window.addEventListener("storage", listener);
  return () => {
    unsubscribe();
    window.removeEventListener("storage", listener);
  };
}

export function readList<Item>(key: string): Item[] {
  return JSON.parse(localStorage.getItem(key) ?? "[]");
}

export function changeList<Item>(key: string, edit: (items: Item[]) => Item[]): void {
  const items = edit(readList(key));
  if (items.length > 0) localStorage.setItem(key, JSON.stringify(items));
  else localStorage.removeItem(key);
  changes.set(null);
}

export function useList<Item>(key: string): Item[] {
  const stored = useSyncExternalStore(
    subscribe,
    () => localStorage.getItem(key),
    () => null,
  );
  return useMemo(() => JSON.parse(stored ?? "[]"), [stored]);
}
