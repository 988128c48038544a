/** The key by which computers know this browser. Scripts can sign with it but never read it. */
import { toBase64Url } from "@handback/protocol/bytes";
import type { BrowserSignature } from "@handback/protocol/commands/order";
import { signedText } from "@handback/protocol/commands/signed-text";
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
