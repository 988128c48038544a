/**
 * The payloads of a conversation's channel, as JSON. The viewer speaks first, and the relay answers in order. Nothing
 * piles up on the way, since the relay sends a page only when it is asked for one. Pages load this file, so it imports no zod.
 */
import type { WaitingMessage } from "../link/message.ts";
import type { Agent } from "../tasks/vocabulary.ts";
import type { ConversationEvent } from "./events.ts";

/** A run that began a new conversation. The runs that resumed that conversation are part of it. */
export interface ConversationRun {
  run: number;
  agent: Agent;
  startedAt: number;
}

export type ConversationRequest =
  /** Asks for the end of that run. Without a run it is the latest, and `opened` comes again when another begins. */
  | { type: "open"; run?: number }
  | { type: "earlier" }
  /** Asks for the next `newer`, which comes when there is something new. */
  | { type: "follow" }
  /** Asks for more of an event that `isCut`. */
  | { type: "whole"; id: string }
  /** Needs no `open`. */
  | { type: "last_words" };

/** Events and runs are listed oldest first. */
export type ConversationPayload =
  /** It replaces all that the viewer has had. */
  | { type: "opened"; runs: ConversationRun[]; run: number; events: ConversationEvent[]; hasEarlier: boolean }
  | { type: "earlier"; events: ConversationEvent[]; hasEarlier: boolean }
  | { type: "newer"; events: ConversationEvent[] }
  /** An event that is too long for any payload is still cut. */
  | { type: "whole"; event: ConversationEvent }
  /** The end of what the agent has said since the user last spoke, or of the error that stopped it. */
  | { type: "last_words"; text: string | null }
  /** All the session's messages, oldest first. It comes after `open`, and again at each change. */
  | { type: "messages"; messages: WaitingMessage[] }
  /** A request could not be answered. The channel stays open. */
  | { type: "problem"; text: string };

export function encodeConversation(payload: ConversationRequest | ConversationPayload): Uint8Array {
  return new TextEncoder().encode(JSON.stringify(payload));
}

export function decodeConversation(payload: Uint8Array): ConversationPayload {
  return JSON.parse(new TextDecoder().decode(payload));
}
