/** The one HTTP request by which a computer joins an account. */
import { z } from "zod";
import { formatFingerprint, sha256 } from "../bytes.ts";
import { authenticatorIdentity, encodedBytes } from "../commands/order.ts";
import { signedText } from "../commands/signed-text.ts";
import { filled, line } from "../input.ts";
import { LIMITS } from "../limits.ts";

/** Takes a `pairingRequest` by POST. Answers 200 with a `pairingAnswer`, or 4xx with `{ "error": message }`. */
export const PAIRING_PATH = "/api/relay/pair";

export const pairingRequest = z.object({
  code: filled(LIMITS.name),
  name: line(LIMITS.name),
  /** The computer's identity: a P-256 key that it made itself. */
  publicKey: encodedBytes,
});
export type PairingRequest = z.output<typeof pairingRequest>;

/**
 * Orders are addressed by this id, so the server may not choose it: given to two computers, it would let one touch act
 * on both. It is a UUID of version 8, cut from a digest.
 */
export async function computerIdFor({ publicKey, code }: Pick<PairingRequest, "publicKey" | "code">): Promise<string> {
  const digits = formatFingerprint(await sha256(signedText("computer", `${publicKey} ${code}`))).replaceAll("-", "");
  return digits.replace(/^(.{8})(.{4}).(.{3}).(.{3})/, "$1-$2-8$3-8$4-");
}

export const pairingAnswer = z.object({
  computerId: z.uuid(),
  /** The name it got, which has a number added if the account already had a computer of that name. */
  name: z.string(),
  account: z.string(),
  /** The key that signs commands. The relay pins it. */
  cloudKey: encodedBytes,
  /** The account's authenticators, which pairing accepts. */
  authenticators: z.array(authenticatorIdentity),
});
export type PairingAnswer = z.output<typeof pairingAnswer>;

export function isLoopback(url: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
}

/** Plain http is only for a server on the same computer. */
export function isSafeAddress(url: URL): boolean {
  return url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url));
}
