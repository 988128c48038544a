/** Shows a session's conversation over a sealed channel. */
import { encodeConversation } from "@handback/protocol/conversation/channel";
import { Refusal } from "@handback/protocol/refusal";
import type { Channel, Channels } from "../channels/channels.ts";
import { ConversationServer } from "../conversations/conversation-server.ts";
import { checkHasConversation } from "../conversations/find-runs.ts";
import type { Launcher } from "../launches/launcher.ts";
import type { Mailbox } from "../messages/mailbox.ts";
import type { Proofs } from "../policy/proofs.ts";
import type { SessionRecords } from "../sessions/records.ts";
import type { ActionHandlers } from "./act.ts";

interface Parts {
  channels: Pick<Channels, "open">;
  records: Pick<SessionRecords, "get" | "removalOf">;
  launcher: Pick<Launcher, "settled">;
  proofs: Pick<Proofs, "checkStillAllowed">;
  mailbox: Mailbox;
}

function showConversation({ records, mailbox }: Parts, sessionId: string, channel: Channel): void {
  const server = new ConversationServer(
    { record: () => records.get(sessionId), messages: () => mailbox.list(sessionId) },
    (payload) => channel.send(encodeConversation(payload)),
    channel.closed,
  );
  const onMessages = (changed: string): void => {
    if (changed === sessionId) server.showMessages();
  };
  channel.onPayload = (payload): void => server.receive(payload);
  mailbox.on("changed", onMessages);
  channel.closed.addEventListener("abort", () => mailbox.off("changed", onMessages));
  records.removalOf(sessionId).addEventListener("abort", () => channel.close(), { signal: channel.closed });
}

export function conversationActions(parts: Parts) {
  const { records, launcher, proofs, channels } = parts;
  return {
    async view_conversation(job) {
      const { sessionId } = job.action;
      // The server knows of a session from its claim, which is before it has a record.
      if (!records.get(sessionId)) {
        await launcher.settled();
        proofs.checkStillAllowed(job);
      }
      const record = records.get(sessionId);
      if (!record) throw new Refusal("not_found", "This computer no longer has that session.");
      checkHasConversation(record);
      await channels.open(job, (channel) => showConversation(parts, sessionId, channel));
    },
  } satisfies Partial<ActionHandlers>;
}
