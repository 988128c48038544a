/** The WebSocket between a page and the cloud. Text frames are the JSON messages below; binary frames are channels. */
import type { OrderProofs } from "@handback/protocol/commands/order";
import type { RefusalCode } from "@handback/protocol/refusal";
import type { Shown } from "../core/changes.ts";

export const LIVE_PATH = "/api/live";

/** The close code that says the sign-in has ended, so connecting again is useless. */
export const SIGNED_OUT = 4001;

/** In the socket's query, the id of the workspace that the page shows. Without it, the personal one is meant. */
export const SHOWN_WORKSPACE = "workspace";

/** The close code that says the person is no longer in that workspace. */
export const NO_MEMBER = 4002;

/** A page cannot see pings, so it gets a `beat` this often, and takes two missed ones for a dead link. */
export const BEAT_MILLISECONDS = 12_000;

export type ToBrowser =
  /** The first one says that the socket is ready. `time` is the cloud's. `isDelayed`: changes come only with beats. */
  | { type: "beat"; time: number; isDelayed: boolean }
  /** Something that the page shows has changed. */
  | { type: "changed" }
  /** How many things are in the person's Inbox. */
  | { type: "inbox"; size: number }
  /** The computer agreed. Frames may come before this. */
  | { type: "channel_opened"; channel: string }
  /** With a refusal if it never opened, or if the computer's link dropped. Without, the computer closed it. */
  | {
      type: "channel_closed";
      channel: string;
      refusal?: { code: RefusalCode; message: string; needs?: string | undefined };
    };

export interface Watched {
  shown: Shown | "everything";
  /** The cloud's time just before it read what the page shows. */
  renderedAt: number;
}

export type FromBrowser =
  /** Takes the place of the one before. Until the first, the page is told of no change. */
  | ({ type: "watch" } & Watched)
  /** `order` is the JSON of an order that opens a channel, and its id names that. A refusal's `needs` is a `Need`. */
  | ({ type: "open_channel"; order: string; freshCode?: string | undefined } & OrderProofs)
  | { type: "close_channel"; channel: string };
