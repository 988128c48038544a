/** Sends Web Push messages. The library encrypts and signs, and the guard of public-fetch.ts connects. */
import { createECDH } from "node:crypto";
import { generateRequestDetails } from "web-push";
import type { Keys } from "../secrets/keys.ts";
import { INTERNET, type Network, postPublic } from "./public-fetch.ts";

/** Push services answer at once, and a worker waits meanwhile. */
const POST_MILLISECONDS = 5000;
/** VAPID wants an https or a mailto address, which a server on loopback does not have. */
const NO_CONTACT = "mailto:nobody@example.com";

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
  const vapidDetails = {
    subject: url.startsWith("https:") ? url : NO_CONTACT,
    publicKey: curve.getPublicKey("base64url"),
    privateKey: privateKey.toString("base64url"),
  };
  return {
    publicKey: vapidDetails.publicKey,
    send(address, text, { seconds, isUrgent }) {
      const options = { vapidDetails, TTL: seconds, urgency: isUrgent ? "high" : "normal" } as const;
      const { headers, body } = generateRequestDetails(address, text, options);
      return postPublic(new URL(address.endpoint), { headers, body }, POST_MILLISECONDS, network);
    },
  };
}
