/** Connects a screen to a session's terminal, until the signal says to stop. */
import { countDrawn, decodeTerminal, encodeTerminal } from "@handback/protocol/link/terminal";
import { writeOrder } from "../browser/write-order.ts";
import type { Channel, ChannelRefusal, LiveConnection } from "../live/connection.ts";
import type { Screen, Watcher } from "./screen.ts";

/** A window that is being dragged or turned asks once, for the size at which it comes to rest. */
const RESTING_MILLISECONDS = 500;

interface Watch {
  connection: LiveConnection;
  screen: Screen;
  userId: string;
  computerId: string;
  sessionId: string;
  signal: AbortSignal;
  /** Called each time that the screen is drawn anew. */
  onShown(channel: Channel): void;
  onInputClosed(): void;
  onAnswer(reason: string): void;
  onClose(refusal: ChannelRefusal): void;
}

/** A narrow screen asks for a terminal of its own size, which needs no right to type. */
function startWatcher(channel: Channel, screen: Screen, signal: AbortSignal): Watcher {
  let resting: ReturnType<typeof setTimeout> | undefined;
  let hasAsked = false;

  function fit(): void {
    if (signal.aborted || screen.keyboard?.isTaking()) return;
    const size = screen.isNarrow() ? screen.wantedSize() : undefined;
    if (size || hasAsked) channel.send(encodeTerminal({ type: "fit", columns: 0, rows: 0, ...size }));
    hasAsked = size !== undefined;
  }

  fit();
  return {
    onRoomChanged(): void {
      clearTimeout(resting);
      resting = setTimeout(fit, RESTING_MILLISECONDS);
    },
    onScroll: (steps) => channel.send(encodeTerminal({ type: "scroll", steps })),
  };
}

export async function watchTerminal({
  connection,
  screen,
  signal,
  onShown,
  onInputClosed,
  onAnswer,
  onClose,
  ...ids
}: Watch): Promise<void> {
  const order = await writeOrder(ids.userId, ids.computerId, {
    type: "view_terminal",
    sessionId: ids.sessionId,
  });
  if (signal.aborted) return;
  const noteDrawn = countDrawn((payload) => channel.send(payload));
  let watcher: Watcher | undefined;
  const channel: Channel = connection.openChannel(order, {
    onPayload(payload): void {
      const message = decodeTerminal(payload);
      if (message?.type === "reset") {
        screen.reset(message.columns, message.rows);
        watcher ??= startWatcher(channel, screen, signal);
        screen.watcher = watcher;
        onShown(channel);
      }
      if (message?.type === "input_closed") onInputClosed();
      if (message?.type === "answer") onAnswer(message.text);
      if (message?.type === "output") {
        const amount = message.bytes.length;
        screen.write(message.bytes, () => noteDrawn(amount));
      }
    },
    onClose,
  });
  signal.addEventListener("abort", () => {
    screen.watcher = undefined;
    channel.close();
  });
}
