/** Shows a session's conversation over a sealed channel. */
import { encodeConversation } from "@handback/protocol/conversation/channel";
import type { Channel, Channels } from "../channels/channels.ts";
import type { ActionHandlers } from "./act.ts";

interface Parts {
  channels: Pick<Channels, "open">;
}

function showConversation(_parts: Parts, _sessionId: string, channel: Channel): void {
  channel.send(encodeConversation({ type: "problem", text: "This computer cannot show conversations." }));
}

export function conversationActions(parts: Parts) {
  return {
    view_conversation: (job) =>
      parts.channels.open(job, (channel) => showConversation(parts, job.action.sessionId, channel)),
  } satisfies Partial<ActionHandlers>;
}
