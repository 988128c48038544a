/** The viewer's end of a conversation's channel: it keeps what has arrived, and asks for what comes next. */
import type { WaitingMessage } from "../link/message.ts";
import {
  type ConversationPayload,
  type ConversationRequest,
  type ConversationRun,
  decodeConversation,
  encodeConversation,
} from "./channel.ts";
import type { ConversationEvent } from "./events.ts";

export interface ConversationState {
  runs: ConversationRun[];
  /** Undefined until the first page has arrived. */
  run?: number;
  events: ConversationEvent[];
  messages: WaitingMessage[];
  hasEarlier: boolean;
  isLoadingEarlier: boolean;
  /** Why the last request was not answered. */
  problem?: string;
}

export const NO_CONVERSATION: ConversationState = {
  runs: [],
  events: [],
  messages: [],
  hasEarlier: false,
  isLoadingEarlier: false,
};

export class ConversationViewer {
  /** Each change replaces it. */
  state: ConversationState = NO_CONVERSATION;

  constructor(
    private readonly send: (payload: Uint8Array) => void,
    private readonly onChange: (state: ConversationState) => void = () => {},
  ) {}

  /** Shows the end of that run, or of the latest, and follows it. */
  open(run?: number): void {
    this.ask({ type: "open", run });
  }

  loadEarlier(): void {
    if (!this.state.hasEarlier || this.state.isLoadingEarlier) return;
    this.change({ isLoadingEarlier: true });
    this.ask({ type: "earlier" });
  }

  /** Replaces an event that `isCut`. */
  loadWhole(id: string): void {
    this.ask({ type: "whole", id });
  }

  receive(bytes: Uint8Array): void {
    const payload = decodeConversation(bytes);
    this.change(this.changesFrom(payload));
    if (payload.type === "opened" || payload.type === "newer") this.ask({ type: "follow" });
  }

  private changesFrom(payload: ConversationPayload): Partial<ConversationState> {
    const { events } = this.state;
    switch (payload.type) {
      case "opened": {
        const { type, ...opened } = payload;
        return { ...opened, isLoadingEarlier: false, problem: undefined };
      }
      case "earlier": {
        const { hasEarlier } = payload;
        return { events: [...payload.events, ...events], hasEarlier, isLoadingEarlier: false, problem: undefined };
      }
      case "newer":
        return { events: [...events, ...payload.events] };
      case "whole":
        return { events: events.map((event) => (event.id === payload.event.id ? payload.event : event)) };
      case "messages":
        return { messages: payload.messages };
      case "problem":
        return { problem: payload.text, isLoadingEarlier: false };
      case "last_words":
        return {};
    }
  }

  private change(changes: Partial<ConversationState>): void {
    this.state = { ...this.state, ...changes };
    this.onChange(this.state);
  }

  private ask(request: ConversationRequest): void {
    this.send(encodeConversation(request));
  }
}
