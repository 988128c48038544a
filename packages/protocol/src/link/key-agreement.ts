/**
 * How a browser and a relay agree on a channel's keys. The browser's ephemeral key travels in the order, and the relay
 * answers with a greeting: its identity key, its own ephemeral key, and its signature over the transcript.
 */
import { type Bytes, formatFingerprint, fromBase64Url, sha256, toBase64Url } from "../bytes.ts";
import { signedText } from "../commands/signed-text.ts";

type Key = Awaited<ReturnType<typeof crypto.subtle.importKey>>;

const ECDH = { name: "ECDH", namedCurve: "P-256" };
const ECDSA = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const AES = { name: "AES-GCM", length: 256 };
/** A P-256 key as SPKI. */
const KEY_BYTES = 91;

/** Made for one channel, and never stored. */
export interface EphemeralKey {
  privateKey: Key;
  publicKey: string;
}

/** What the browser's order contributes. */
export interface Opening {
  orderDigest: string;
  channelKey: string;
}

export interface ChannelKeys {
  sending: Key;
  receiving: Key;
  /** The transcript's SHA-256, which names these very keys. */
  binding: string;
}

export async function makeEphemeralKey(): Promise<EphemeralKey> {
  const { privateKey, publicKey } = await crypto.subtle.generateKey(ECDH, false, ["deriveBits"]);
  return { privateKey, publicKey: toBase64Url(await crypto.subtle.exportKey("spki", publicKey)) };
}

function transcriptOf({ orderDigest, channelKey }: Opening, identityKey: string, relayKey: string): Bytes {
  return signedText("channel", `${orderDigest} ${channelKey} ${identityKey} ${relayKey}`);
}

async function derive(own: Key, other: string, transcript: Bytes, end: "browser" | "relay"): Promise<ChannelKeys> {
  const { subtle } = crypto;
  const otherKey = await subtle.importKey("spki", fromBase64Url(other), ECDH, false, []);
  const shared = await subtle.deriveBits({ name: "ECDH", public: otherKey }, own, 256);
  const secret = await subtle.importKey("raw", shared, "HKDF", false, ["deriveKey"]);
  const salt = await sha256(transcript);
  // The relay hands its keys to `nodeCipher`. No script can read those of a page.
  const isExportable = end === "relay";
  const keyFrom = (sender: string, use: "encrypt" | "decrypt"): Promise<Key> => {
    const info = signedText("channel key", sender);
    return subtle.deriveKey({ name: "HKDF", hash: "SHA-256", salt, info }, secret, AES, isExportable, [use]);
  };
  const [sending, receiving] = await Promise.all([
    keyFrom(end, "encrypt"),
    keyFrom(end === "relay" ? "browser" : "relay", "decrypt"),
  ]);
  return { sending, receiving, binding: toBase64Url(salt) };
}

/** The relay's half. `identity` is its key as PKCS #8 and as SPKI. */
export async function greet(
  opening: Opening,
  identity: { privateKey: string; publicKey: string },
): Promise<{ greeting: Bytes; keys: ChannelKeys }> {
  const own = await makeEphemeralKey();
  const transcript = transcriptOf(opening, identity.publicKey, own.publicKey);
  const signer = await crypto.subtle.importKey("pkcs8", fromBase64Url(identity.privateKey), ECDSA, false, ["sign"]);
  const signature = new Uint8Array(await crypto.subtle.sign(ECDSA, signer, transcript));
  return {
    greeting: Uint8Array.of(...fromBase64Url(identity.publicKey), ...fromBase64Url(own.publicKey), ...signature),
    keys: await derive(own.privateKey, opening.channelKey, transcript, "relay"),
  };
}

/** The browser's half. Throws unless the greeting answers this order. Whose `fingerprint` it must be is the caller's to say. */
export async function hearGreeting(
  own: EphemeralKey,
  orderDigest: string,
  greeting: Uint8Array,
): Promise<{ fingerprint: string; keys: ChannelKeys }> {
  const identityKey = greeting.slice(0, KEY_BYTES);
  const relayKey = toBase64Url(greeting.slice(KEY_BYTES, 2 * KEY_BYTES));
  const transcript = transcriptOf({ orderDigest, channelKey: own.publicKey }, toBase64Url(identityKey), relayKey);
  const verifier = await crypto.subtle.importKey("spki", identityKey, ECDSA, false, ["verify"]);
  if (!(await crypto.subtle.verify(ECDSA, verifier, greeting.slice(2 * KEY_BYTES), transcript))) {
    throw new Error("The greeting is not signed for this order.");
  }
  return {
    fingerprint: formatFingerprint(await sha256(identityKey)),
    keys: await derive(own.privateKey, relayKey, transcript, "browser"),
  };
}
