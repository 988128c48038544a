/** Makes bearer secrets and the codes that people type, and the hashes under which they are stored. */
import { createHmac, randomBytes, randomInt } from "node:crypto";
import { normalized } from "@handback/protocol/wording";
import type { Services } from "../services.ts";

export type CredentialKind =
  | "sign-in"
  | "mailed-link"
  | "invitation"
  | "agent-token"
  | "pairing-code"
  | "recovery-code"
  | "oauth-code"
  | "oauth-token"
  | "oauth-client";

/** A credential's use is noted at most this often, so that reading rarely writes. */
const USE_NOTED_MILLISECONDS = 60_000;

export function newSecret(prefix = ""): string {
  return prefix + randomBytes(32).toString("base64url");
}

/** Keyed, so that someone who can only write to the database cannot plant a credential of their own. */
export function hashCredential({ keys }: Pick<Services, "keys">, kind: CredentialKind, secret: string): string {
  return createHmac("sha256", keys.derive(kind)).update(secret).digest("base64url");
}

export function shouldNoteUse(lastUsedAt: Date | null, now: Date): boolean {
  return lastUsedAt === null || now.getTime() - lastUsedAt.getTime() > USE_NOTED_MILLISECONDS;
}

/** Crockford's base 32, which has no letters that pass for digits. */
const ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";

/** A pairing or recovery code: three groups of four, which is 60 bits. */
export function newTypedCode(): string {
  const group = (): string => Array.from({ length: 4 }, () => ALPHABET[randomInt(ALPHABET.length)]).join("");
  return [group(), group(), group()].join("-");
}

/** The same for a code however it was typed or pasted. */
export function plainCode(typed: string): string {
  return normalized(typed, "NFKC")
    .toUpperCase()
    .replace(/[\s\p{Dash}]/gu, "")
    .replace(/O/g, "0")
    .replace(/[IL]/g, "1");
}
