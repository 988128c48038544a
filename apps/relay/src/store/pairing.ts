/** Which account this computer belongs to, its own key, and the keys that it accepts, which end with the pairing. */
import { createPrivateKey, type KeyObject } from "node:crypto";
import type { AuthenticatorIdentity } from "@handback/protocol/commands/order";
import { passkeyFingerprint } from "@handback/protocol/commands/signatures";
import { pairingAnswer } from "@handback/protocol/link/pairing";
import { Refusal } from "@handback/protocol/refusal";
import type { PasskeyIdentity } from "@handback/protocol/trust/passkeys";
import { passkeyIdentity } from "@handback/protocol/trust/passkeys";
import { z } from "zod";
import { programLine } from "../installation.ts";
import type { Paths } from "./paths.ts";
import { StoredFile } from "./stored-file.ts";

const pairing = pairingAnswer.extend({
  /** The server's origin. */
  url: z.url(),
  /** PKCS #8. */
  privateKey: z.base64url(),
  passkeys: z.array(passkeyIdentity).optional(),
});
export type Pairing = z.output<typeof pairing>;

export function pairingFile(paths: Paths): StoredFile<Pairing> {
  return new StoredFile(paths.pairing, { version: 1, schema: pairing });
}

export function identityKey({ privateKey }: Pairing): KeyObject {
  return createPrivateKey({ key: Buffer.from(privateKey, "base64url"), format: "der", type: "pkcs8" });
}

export function notPaired(paths: Paths): string {
  const line = `${programLine(paths.home)} pair URL CODE`;
  return `This computer is not paired. Get a pairing code from your Handback server, then run: ${line}`;
}

export function requirePairing(paths: Paths): Pairing {
  const found = pairingFile(paths).read();
  if (!found) throw new Refusal("conflict", notPaired(paths));
  return found;
}

export function isAccepted(paths: Paths, id: string | undefined): boolean {
  const accepted = pairingFile(paths).read()?.authenticators ?? [];
  return accepted.some((authenticator) => authenticator.id === id);
}

async function replaceAuthenticator(paths: Paths, id: string, replacements: AuthenticatorIdentity[]): Promise<void> {
  await pairingFile(paths).update((pairing = requirePairing(paths)) => {
    const others = pairing.authenticators.filter((authenticator) => authenticator.id !== id);
    return { ...pairing, authenticators: [...others, ...replacements] };
  });
}

export function acceptAuthenticator(paths: Paths, authenticator: AuthenticatorIdentity): Promise<void> {
  return replaceAuthenticator(paths, authenticator.id, [authenticator]);
}

export function removeAuthenticator(paths: Paths, id: string): Promise<void> {
  return replaceAuthenticator(paths, id, []);
}

export function acceptedPasskeys(paths: Paths): PasskeyIdentity[] {
  return pairingFile(paths).read()?.passkeys ?? [];
}

export function acceptedFingerprints(paths: Paths): string[] {
  return acceptedPasskeys(paths).map(passkeyFingerprint);
}

async function replacePasskey(paths: Paths, credentialId: string, replacements: PasskeyIdentity[]): Promise<void> {
  await pairingFile(paths).update((pairing = requirePairing(paths)) => {
    const others = pairing.passkeys?.filter((passkey) => passkey.credentialId !== credentialId) ?? [];
    return { ...pairing, passkeys: [...others, ...replacements] };
  });
}

/** Only `handback keys` calls this. No command and no answer from the server does. */
export function acceptPasskey(paths: Paths, passkey: PasskeyIdentity): Promise<void> {
  return replacePasskey(paths, passkey.credentialId, [passkey]);
}

export function removePasskey(paths: Paths, credentialId: string): Promise<void> {
  return replacePasskey(paths, credentialId, []);
}
