/** The keys by which computers know this browser. Scripts can sign with them but never read them. */
import { toBase64Url } from "@handback/protocol/bytes";
import { VIEWING_MILLISECONDS } from "@handback/protocol/commands/actions";
import type { BrowserSignature } from "@handback/protocol/commands/order";
import { signedText } from "@handback/protocol/commands/signed-text";
import { del, get, set } from "idb-keyval";
import { cloudTime } from "./cloud-clock.ts";
import { keepFirst } from "./keep-first.ts";

export interface BrowserKey {
  privateKey: CryptoKey;
  publicKey: string;
}

export async function makeKey(): Promise<BrowserKey> {
  const pair = await crypto.subtle.generateKey({ name: "ECDSA", namedCurve: "P-256" }, false, ["sign"]);
  return { privateKey: pair.privateKey, publicKey: toBase64Url(await crypto.subtle.exportKey("spki", pair.publicKey)) };
}

/**
 * A key that exists is kept, since computers may be linked to it, or have let it view. Each account has its own, so
 * that one who signs in later at this browser inherits no link.
 */
export function ensureKey(userId: string): Promise<BrowserKey> {
  return keepFirst(`browser-key:${userId}`, makeKey);
}

/** Returns the public key. */
export async function ensureBrowserKey(userId: string): Promise<string> {
  return (await ensureKey(userId)).publicKey;
}

export async function signOrder(key: BrowserKey, orderText: string): Promise<BrowserSignature> {
  const algorithm = { name: "ECDSA", hash: "SHA-256" };
  const signature = await crypto.subtle.sign(algorithm, key.privateKey, signedText("order", orderText));
  return { publicKey: key.publicKey, signature: toBase64Url(signature) };
}

/** The key that a touch lets view one computer. Each touch has a new one, so no key that existed before gains by it. */
function viewingKeyName(userId: string, computerId: string): string {
  return `viewing-key:${userId}:${computerId}`;
}

export async function findViewingKey(userId: string, computerId: string): Promise<BrowserKey | undefined> {
  const kept = await get<BrowserKey & { until: number }>(viewingKeyName(userId, computerId));
  return kept && cloudTime() < kept.until ? kept : undefined;
}

export function keepViewingKey(userId: string, computerId: string, key: BrowserKey): Promise<void> {
  return set(viewingKeyName(userId, computerId), { ...key, until: cloudTime() + VIEWING_MILLISECONDS });
}

export function forgetViewingKey(userId: string, computerId: string): Promise<void> {
  return del(viewingKeyName(userId, computerId));
}
