/** The relay's AES-GCM. It makes the same frames as WebCrypto, which in Node would wake another thread for each. */
import { createCipheriv, createDecipheriv, createSecretKey, type KeyObject } from "node:crypto";
import type { Cipher } from "./cipher.ts";
import type { ChannelKeys } from "./key-agreement.ts";

const ALGORITHM = "aes-256-gcm";
/** Stated, since Node would otherwise take a shorter tag from a short frame. */
const TAG = { authTagLength: 16 };

async function secretOf(key: ChannelKeys["sending"]): Promise<KeyObject> {
  return createSecretKey(new Uint8Array(await crypto.subtle.exportKey("raw", key)));
}

export async function nodeCipher(keys: ChannelKeys): Promise<Cipher> {
  const [sending, receiving] = await Promise.all([secretOf(keys.sending), secretOf(keys.receiving)]);
  return {
    seal(nonce, payload) {
      const cipher = createCipheriv(ALGORITHM, sending, nonce, TAG);
      return Buffer.concat([cipher.update(payload), cipher.final(), cipher.getAuthTag()]);
    },
    open(nonce, frame) {
      const decipher = createDecipheriv(ALGORITHM, receiving, nonce, TAG);
      decipher.setAuthTag(frame.subarray(-TAG.authTagLength));
      const payload = decipher.update(frame.subarray(0, -TAG.authTagLength));
      decipher.final();
      return payload;
    },
  };
}
