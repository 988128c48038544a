import { createPrivateKey, hkdfSync, type KeyObject } from "node:crypto";

/** Every key the cloud uses, derived from its one secret, which is never in Postgres or Redis. */
export interface Keys {
  /** Signs commands and handshakes. Relays pin its public half at pairing. */
  signing: KeyObject;
  /** 32 bytes that serve only the named purpose. */
  derive(purpose: string): Buffer;
}

/** What PKCS #8 puts before an Ed25519 seed (RFC 8410, section 7). */
const ED25519_PKCS8_HEADER = Buffer.from("302e020100300506032b657004220420", "hex");

export function deriveKeys(secret: string): Keys {
  const derived = new Map<string, Buffer>();
  const derive = (purpose: string): Buffer => {
    const key = derived.get(purpose) ?? Buffer.from(hkdfSync("sha256", secret, "handback", purpose, 32));
    derived.set(purpose, key);
    return key;
  };
  const signing = createPrivateKey({
    key: Buffer.concat([ED25519_PKCS8_HEADER, derive("signing")]),
    format: "der",
    type: "pkcs8",
  });
  return { signing, derive };
}
