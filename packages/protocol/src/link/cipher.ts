/** AES-GCM under one end's two keys. A frame is the ciphertext, then the tag. */
import type { Bytes } from "../bytes.ts";
import type { ChannelKeys } from "./key-agreement.ts";

export interface Cipher {
  seal(nonce: Bytes, payload: Uint8Array): Uint8Array | Promise<Uint8Array>;
  /** Fails unless the tag fits. */
  open(nonce: Bytes, frame: Uint8Array): Uint8Array | Promise<Uint8Array>;
}

/** The browser's. */
export function webCipher({ sending, receiving }: ChannelKeys): Cipher {
  const name = "AES-GCM";
  return {
    seal: async (iv, payload) => new Uint8Array(await crypto.subtle.encrypt({ name, iv }, sending, payload as Bytes)),
    open: async (iv, frame) => new Uint8Array(await crypto.subtle.decrypt({ name, iv }, receiving, frame as Bytes)),
  };
}
