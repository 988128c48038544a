/** Which account this computer belongs to, its own key, and the server's pinned key. */
import { createPrivateKey, type KeyObject } from "node:crypto";
import { pairingAnswer } from "@handback/protocol/link/pairing";
import { Refusal } from "@handback/protocol/refusal";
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
