/** Opens a session's conversation on this page's connection, for as long as the signal lasts. */
import { writeOrder } from "../browser/write-order.ts";
import type { Channel, ChannelListener, LiveConnection } from "../live/connection.ts";

interface Opening extends ChannelListener {
  connection: LiveConnection;
  userId: string;
  computerId: string;
  sessionId: string;
  signal: AbortSignal;
}

/** Undefined if the signal fired first. */
export async function openConversation(opening: Opening): Promise<Channel | undefined> {
  const { connection, userId, computerId, sessionId, signal } = opening;
  const order = await writeOrder(userId, computerId, { type: "view_conversation", sessionId });
  if (signal.aborted) return undefined;
  const channel = connection.openChannel(order, opening);
  signal.addEventListener("abort", () => channel.close());
  return channel;
}
