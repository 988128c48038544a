/** The key that a touch lets view one computer. Each touch has a new one, so no key that existed before gains by it. */
import { VIEWING_MILLISECONDS } from "@handback/protocol/commands/actions";
import { del, get, set } from "idb-keyval";
import type { BrowserKey } from "./browser-key.ts";
import { cloudTime } from "./cloud-clock.ts";

function storageKey(userId: string, computerId: string): string {
  return `viewing-key:${userId}:${computerId}`;
}

export async function findViewingKey(userId: string, computerId: string): Promise<BrowserKey | undefined> {
  const kept = await get<BrowserKey & { until: number }>(storageKey(userId, computerId));
  return kept && cloudTime() < kept.until ? kept : undefined;
}

export function keepViewingKey(userId: string, computerId: string, key: BrowserKey): Promise<void> {
  return set(storageKey(userId, computerId), { ...key, until: cloudTime() + VIEWING_MILLISECONDS });
}

export function forgetViewingKey(userId: string, computerId: string): Promise<void> {
  return del(storageKey(userId, computerId));
}
