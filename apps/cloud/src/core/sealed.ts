/** Values that only this server can read or make, kept in a row or by a client. */
import { decrypt, encrypt } from "../platform/secrets/cipher.ts";
import type { Services } from "./services.ts";

export interface Seal<Value> {
  /** `owner` is not stored, and opening needs the same one: so a value cannot be moved to another account or sign-in. */
  close(services: Services, owner: string, value: Value): string;
  /** Null if it was altered, is another owner's or has expired. */
  open(services: Services, owner: string, sealed: string): Value | null;
}

export function defineSeal<Value>(purpose: string, lifetimeMilliseconds?: number): Seal<Value> {
  return {
    close({ keys, now }, owner, value) {
      const until = lifetimeMilliseconds && now().getTime() + lifetimeMilliseconds;
      return encrypt(keys.derive(`seal ${purpose}`), owner, Buffer.from(JSON.stringify({ value, until }))).toString(
        "base64url",
      );
    },
    open({ keys, now }, owner, sealed) {
      const plain = decrypt(keys.derive(`seal ${purpose}`), owner, Buffer.from(sealed, "base64url"));
      if (!plain) return null;
      const { value, until } = JSON.parse(plain.toString()) as { value: Value; until?: number };
      return until === undefined || now().getTime() < until ? value : null;
    },
  };
}
