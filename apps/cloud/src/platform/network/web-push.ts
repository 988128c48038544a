/** Sends Web Push messages. The library encrypts and signs, and the guard of public-fetch.ts connects. */
import { createECDH } from "node:crypto";
import { generateRequestDetails, getVapidHeaders } from "web-push";
import type { Keys } from "../secrets/keys.ts";
import { INTERNET, type Network, postPublic } from "./public-fetch.ts";

/** Push services answer at once, and a worker waits meanwhile. */
const POST_MILLISECONDS = 5000;
/** VAPID wants an https or a mailto address, and Apple refuses one that is not under a public name. */
const NO_CONTACT = "mailto:nobody@example.com";
/** One word, an IP address, or a name under an ending that is reserved or in private use. */
const PRIVATE_HOST =
  /^[^.]+\.?$|\.(\d+|localhost|local|localdomain|internal|intranet|private|lan|home|corp|arpa|test|example|invalid)\.?$/;
/** Apple wants a new token at most once an hour. The library's tokens last for 12 hours. */
const TOKEN_REUSE_MILLISECONDS = 6 * 60 * 60_000;

export interface PushAddress {
  endpoint: string;
  keys: { p256dh: string; auth: string };
}

export interface PushOptions {
  /** How long the push service keeps it for a device that is off. */
  seconds: number;
  isUrgent: boolean;
}

export interface PushSender {
  /** What a browser subscribes with. */
  publicKey: string;
  /** Gives the push service's status. Refuses an endpoint that cannot be reached at a public address. */
  send(address: PushAddress, text: string, options: PushOptions): Promise<number>;
}

export function createPushSender(keys: Keys, url: string, network: Network = INTERNET): PushSender {
  const privateKey = keys.derive("web-push");
  const curve = createECDH("prime256v1");
  curve.setPrivateKey(privateKey);
  const publicKey = curve.getPublicKey("base64url");
  const subject = url.startsWith("https:") && !PRIVATE_HOST.test(new URL(url).hostname) ? url : NO_CONTACT;
  const tokens = new Map<string, { Authorization: string; madeAt: number }>();

  /** The library dates a token by the system's clock, so its age is counted by that clock too. */
  function authorizationFor(origin: string): string {
    const now = Date.now();
    for (const [other, { madeAt }] of tokens)
      if (Math.abs(now - madeAt) > TOKEN_REUSE_MILLISECONDS) tokens.delete(other);
    const token = tokens.get(origin) ?? {
      ...getVapidHeaders(origin, subject, publicKey, privateKey.toString("base64url"), "aes128gcm"),
      madeAt: now,
    };
    tokens.set(origin, token);
    return token.Authorization;
  }

  return {
    publicKey,
    send(address, text, { seconds, isUrgent }) {
      const endpoint = new URL(address.endpoint);
      const options = { TTL: seconds, urgency: isUrgent ? "high" : "normal" } as const;
      const request = generateRequestDetails(address, text, options);
      const headers = { ...request.headers, Authorization: authorizationFor(endpoint.origin) };
      return postPublic(endpoint, { headers, body: request.body }, POST_MILLISECONDS, network);
    },
  };
}
