/** Notices a WebSocket whose other end has gone silent without closing. Both ends of every link use it. */

/** A dead link is noticed after two of these at most, within 30 seconds. */
export const PING_MILLISECONDS = 12_000;

interface Socket {
  ping(): void;
  terminate(): void;
  on(event: "pong" | "message" | "close", listener: () => void): unknown;
}

export function watchHeartbeat(socket: Socket, milliseconds: number = PING_MILLISECONDS): void {
  let heard = true;
  const hear = (): void => {
    heard = true;
  };
  const timer = setInterval(() => {
    if (heard) socket.ping();
    else socket.terminate();
    heard = false;
  }, milliseconds);
  socket.on("pong", hear);
  socket.on("message", hear);
  socket.on("close", () => clearInterval(timer));
}

/**
 * How a server that is shutting down closes a socket: with the code that IANA lists as Service Restart. It has
 * answered every call that it began, so one that has no answer was not run.
 */
export const SERVER_RESTARTS = { code: 1012, reason: "The server is restarting." } as const;
