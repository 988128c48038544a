/** Takes one message from a browser over a sealed channel, and says whether it was kept. */
import { list, parseJsonInput, text } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import {
  encodeMessage,
  MESSAGE_TOO_LARGE,
  type SentMessage,
  WHOLE_MESSAGE_BYTES,
} from "@handback/protocol/link/message";
import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import { messageOf } from "../printable.ts";
import type { Channel } from "./channels.ts";

/** For each part. A server that held a message back could have it read in a much later turn. */
const ARRIVAL_MILLISECONDS = 30_000;

const size = z
  .int()
  .min(0)
  .max(LIMITS.attachmentBytes, `is more than ${LIMITS.attachmentBytes / 1024 ** 2} MB`);
const head = z.object({
  id: z.uuid(),
  text: text(LIMITS.document),
  files: list(z.object({ name: text(LIMITS.title), type: text(LIMITS.title), size }), LIMITS.attachments),
});

/** Undoes `splitMessage`. */
function joinMessage(whole: Buffer): SentMessage {
  let end = whole.indexOf("\n") + 1;
  const described = parseJsonInput(head, whole.toString("utf8", 0, end));
  const files = described.files.map(({ size: length, ...file }) => {
    end += length;
    return { ...file, bytes: whole.subarray(end - length, end) };
  });
  if (end !== whole.length) throw new Refusal("invalid_input", "The message's files did not arrive whole.");
  return { ...described, files };
}

/** `keep` throws the reason why the message was not kept. */
export function takeMessage(channel: Channel, keep: (message: SentMessage) => void): void {
  const deadline = setTimeout(() => channel.close(), ARRIVAL_MILLISECONDS).unref();
  channel.closed.addEventListener("abort", () => clearTimeout(deadline));
  const pieces: Uint8Array[] = [];
  let bytes = 0;

  function answer(problem: string | null): void {
    channel.send(encodeMessage({ type: "answer", problem }));
    channel.close();
  }

  channel.onPayload = (part): void => {
    deadline.refresh();
    pieces.push(part.subarray(1));
    bytes += part.length;
    try {
      if (bytes > WHOLE_MESSAGE_BYTES) throw new Refusal("invalid_input", MESSAGE_TOO_LARGE);
      if (part[0] === 0) {
        channel.send(encodeMessage({ type: "more" }));
        return;
      }
      keep(joinMessage(Buffer.concat(pieces)));
      answer(null);
    } catch (error) {
      answer(messageOf(error));
    }
  };
  channel.send(encodeMessage({ type: "ready" }));
}
