/** The browser's end of a diff's channel. */

import {
  type Answer,
  type Answers,
  ask,
  EDITED,
  type Overview,
  type Question,
} from "@handback/protocol/review/channel";
import pLimit from "p-limit";
import { writeOrder } from "../browser/write-order.ts";
import type { ChannelRefusal, LiveConnection } from "../live/connection.ts";

/** Once the channel has closed, no answer comes. */
export interface DiffReader {
  ask<Asked extends Question>(question: Asked): Promise<Answer<Answers[Asked["type"]]>>;
}

interface Opening {
  connection: LiveConnection;
  userId: string;
  computerId: string;
  sessionId: string;
  signal: AbortSignal;
  onOpen(reader: DiffReader, first: Answer<Overview>): void;
  /** Only after `follow` has been asked. */
  onEdited(): void;
  onClose(refusal: ChannelRefusal): void;
}

export async function openDiff({ connection, signal, onOpen, onEdited, onClose, ...ids }: Opening): Promise<void> {
  const action = { type: "view_diff", sessionId: ids.sessionId } as const;
  const order = await writeOrder(ids.userId, ids.computerId, action);
  if (signal.aborted) return;
  let hear: ((payload: Uint8Array) => void) | undefined;
  const channel = connection.openChannel(order, {
    onPayload: (payload) => (payload[0] === EDITED ? onEdited() : hear?.(payload)),
    onClose,
  });
  signal.addEventListener("abort", () => channel.close());

  function exchange(payload: Uint8Array): Promise<Uint8Array> {
    // The order itself was the first question.
    if (hear) channel.send(payload);
    return new Promise((resolve) => {
      hear = resolve;
    });
  }

  const oneAtATime = pLimit(1);
  const reader: DiffReader = { ask: (question) => oneAtATime(() => ask(exchange, question)) };
  onOpen(reader, await reader.ask({ type: "overview" }));
}
