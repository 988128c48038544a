/**
 * The WebSocket between a relay and the cloud. Text frames are the JSON messages below; binary frames are channels.
 * It opens with `challenge`, `hello`, `welcome`, by which each end proves its key over the other's nonce.
 */
import { z } from "zod";
import { encodedBytes, signedCommand } from "../commands/order.ts";
import { REFUSAL_CODES } from "../refusal.ts";
import { computerDescription } from "./description.ts";

export const LINK_PATH = "/api/relay/link";
export const PROTOCOL_VERSION = 3;

/** Close codes after which trying again at once is useless. The close reason says what to do. */
export const CLOSE = {
  wrongVersion: 4001,
  unknownComputer: 4002,
  replaced: 4003,
  accountDisabled: 4004,
  accountDeleted: 4005,
} as const;

export function versionMismatch(cloudVersion: number, relayVersion: number): string | null {
  if (cloudVersion === relayVersion) return null;
  const older = relayVersion < cloudVersion ? "relay on this computer" : "Handback server";
  return `The server speaks protocol ${cloudVersion} and the relay ${relayVersion}. Upgrade the ${older}.`;
}

/** What the relay signs for the purpose `hello`. */
export function helloContent(computerId: string, cloudNonce: string): string {
  return `${computerId} ${cloudNonce}`;
}

/** What the cloud signs for the purpose `welcome`. */
export function welcomeContent(computerId: string, relayNonce: string, time: number, url: string): string {
  return `${computerId} ${relayNonce} ${time} ${url}`;
}

export const answer = z.discriminatedUnion("ok", [
  z.object({ ok: z.literal(true), value: z.unknown().optional() }),
  z.object({ ok: z.literal(false), code: z.enum(REFUSAL_CODES), message: z.string() }),
]);
export type Answer = z.output<typeof answer>;

export const cloudMessage = z.discriminatedUnion("type", [
  z.object({ type: z.literal("challenge"), protocol: z.int(), nonce: encodedBytes }),
  /** `url` is where people reach the server now, which need not be where the relay does. */
  z.object({ type: z.literal("welcome"), time: z.int(), url: z.url(), signature: encodedBytes, name: z.string() }),
  z.object({ type: z.literal("command"), command: signedCommand }),
  z.object({ type: z.literal("answer"), id: z.int(), answer }),
  /**
   * The entry is dealt with and can leave the outbox. For a tool, the value is the text for the agent. An entry that
   * was applied before has no value. If the cloud cannot apply one just now, it closes the link and the relay resends.
   */
  z.object({ type: z.literal("applied"), sequence: z.int(), answer }),
  /** The answer to `queue_holds` may have changed. */
  z.object({ type: z.literal("queue_nudge") }),
  /** The viewer has gone. */
  z.object({ type: z.literal("channel_closed"), channel: z.uuid() }),
]);
export type CloudMessage = z.output<typeof cloudMessage>;

export const relayMessage = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("hello"),
    protocol: z.int(),
    computerId: z.uuid(),
    nonce: encodedBytes,
    signature: encodedBytes,
    /** Made with the outbox. Sequence numbers rise within one outbox and start again with a new one. */
    outboxId: z.uuid(),
  }),
  /** Sent after each welcome and each change, and before the outcome of a command that changed it. */
  z.object({ type: z.literal("describe"), description: computerDescription }),
  /** One of `CALLS`. It runs after every entry sent before it. */
  z.object({ type: z.literal("call"), id: z.int(), name: z.string(), input: z.unknown() }),
  /** Nobody waits for that call any more. */
  z.object({ type: z.literal("cancel"), id: z.int() }),
  /** A `Fact`, with when it happened by the cloud's clock. At most `ENTRIES_IN_FLIGHT` go unanswered. */
  z.object({ type: z.literal("entry"), sequence: z.int().positive(), at: z.int(), fact: z.unknown() }),
  /** The relay has closed it. Channels also end with the link. */
  z.object({ type: z.literal("channel_closed"), channel: z.uuid() }),
]);
export type RelayMessage = z.output<typeof relayMessage>;

export const ENTRIES_IN_FLIGHT = 16;
