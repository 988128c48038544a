/** Signing and verifying in Node. The cloud's key is Ed25519; relays and browsers use P-256, which all WebCrypto has. */
import { createHash, createPublicKey, type KeyObject, sign, verify } from "node:crypto";
import { formatFingerprint } from "../bytes.ts";
import { parseJsonInput } from "../input.ts";
import { Refusal } from "../refusal.ts";
import type { PasskeyIdentity } from "../trust/passkeys.ts";
import {
  type BrowserSignature,
  type Command,
  command,
  type Order,
  order,
  type Sender,
  type SignedCommand,
} from "./order.ts";
import { type Purpose, signedText } from "./signed-text.ts";

function digestFor(key: KeyObject): string | null {
  return key.asymmetricKeyType === "ed25519" ? null : "sha256";
}

export function exportPublicKey(privateKey: KeyObject): string {
  return createPublicKey(privateKey).export({ format: "der", type: "spki" }).toString("base64url");
}

/** Names a public key for people. */
export function fingerprint(publicKey: string): string {
  return formatFingerprint(createHash("sha256").update(publicKey, "base64url").digest());
}

/** Covers all that a computer pins of a passkey. */
export function passkeyFingerprint({ credentialId, publicKey, relyingParty, origin }: PasskeyIdentity): string {
  const pinned = signedText("passkey", JSON.stringify([credentialId, publicKey, relyingParty, origin]));
  return formatFingerprint(createHash("sha256").update(pinned).digest());
}

export function signText(key: KeyObject, purpose: Purpose, content: string): string {
  return sign(digestFor(key), signedText(purpose, content), { key, dsaEncoding: "ieee-p1363" }).toString("base64url");
}

/** False for a malformed key or signature too. */
export function verifyText(publicKey: string, purpose: Purpose, content: string, signature: string): boolean {
  try {
    const key = createPublicKey({ key: Buffer.from(publicKey, "base64url"), format: "der", type: "spki" });
    const bytes = Buffer.from(signature, "base64url");
    return verify(digestFor(key), signedText(purpose, content), { key, dsaEncoding: "ieee-p1363" }, bytes);
  } catch {
    return false;
  }
}

export function signCommand(key: KeyObject, content: Command): SignedCommand {
  const body = JSON.stringify(content);
  return { body, signature: signText(key, "command", body) };
}

export interface OpenedCommand {
  order: Order;
  /** Exactly what the sender wrote. */
  orderText: string;
  sender: Sender;
  /** The key of the browser whose signature over the order is good. Whether it is linked is the relay's to say. */
  browserKey: string | null;
  /** The same for a viewing key. */
  viewingSigner: string | null;
}

/** Refuses what the cloud's key did not sign. Address, expiry and repeats are the caller's to check. */
export function openCommand(cloudKey: string, signed: SignedCommand): OpenedCommand {
  if (!verifyText(cloudKey, "command", signed.body, signed.signature)) {
    throw new Refusal("refused", "The command does not carry the server's signature.");
  }
  const { order: orderText, sender } = parseJsonInput(command, signed.body);
  const { browser, viewing } = sender.kind === "person" ? sender : {};
  const signer = (proof: BrowserSignature | undefined): string | null =>
    proof && verifyText(proof.publicKey, "order", orderText, proof.signature) ? proof.publicKey : null;
  const keys = { browserKey: signer(browser), viewingSigner: signer(viewing) };
  return { order: parseJsonInput(order, orderText), orderText, sender, ...keys };
}
