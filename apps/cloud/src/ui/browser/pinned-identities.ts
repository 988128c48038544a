/** The fingerprint by which this browser knows each computer. The first that it sees stands. */
import { set } from "idb-keyval";
import { keepFirst } from "./keep-first.ts";
import { createStore } from "./store.ts";

/** Counts the times that the user has replaced one. */
export const repinned = createStore(0);

/** Pairing again makes a new computer, so the key behind an id never has a reason to change. */
function storageKey(computerId: string): string {
  return `identity:${computerId}`;
}

/** Returns the one that is pinned, which is `seen` unless there was another before. */
export function pinIdentity(computerId: string, seen: string): Promise<string> {
  return keepFirst(storageKey(computerId), () => seen);
}

export async function replaceIdentity(computerId: string, fingerprint: string): Promise<void> {
  await set(storageKey(computerId), fingerprint);
  repinned.set(repinned.get() + 1);
}
