/** The browser's end of a diff's channel. */

import { type Answer, ask, type Overview } from "@handback/protocol/review/channel";
import pLimit from "p-limit";
import { writeOrder } from "../browser/write-order.ts";
import type { ChannelRefusal, LiveConnection } from "../live/connection.ts";

/** Once the channel has closed, no answer comes. */
export interface DiffReader {
  overview(): Promise<Answer<Overview>>;
  patch(key: string): Promise<Answer<string | null>>;
}

interface Opening {
  connection: LiveConnection;
  userId: string;
  computerId: string;
  sessionId: string;
  signal: AbortSignal;
  onOpen(reader: DiffReader, first: Answer<Overview>): void;
  onClose(refusal: ChannelRefusal): void;
}

export async function openDiff({ connection, signal, onOpen, onClose, ...ids }: Opening): Promise<void> {
  const action = { type: "view_diff", sessionId: ids.sessionId } as const;
  const order = await writeOrder(ids.userId, ids.computerId, action);
  if (signal.aborted) return;
  let hear: ((payload: Uint8Array) => void) | undefined;
  const channel = connection.openChannel(order, { onPayload: (payload) => hear?.(payload), onClose });
  signal.addEventListener("abort", () => channel.close());

  function exchange(payload: Uint8Array): Promise<Uint8Array> {
    // The order itself was the first question.
    if (hear) channel.send(payload);
    return new Promise((resolve) => {
      hear = resolve;
    });
  }

  const oneAtATime = pLimit(1);
  const reader: DiffReader = {
    overview: () => oneAtATime(() => ask(exchange, { type: "overview" })),
    patch: (key) => oneAtATime(() => ask(exchange, { type: "patch", key })),
  };
  onOpen(reader, await reader.overview());
}
