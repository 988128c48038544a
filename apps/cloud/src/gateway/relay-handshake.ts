/** The start of a relay's link, in which each end proves its key. */

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { Socket } from "node:net";
import { signText } from "@handback/protocol/commands/signatures";
import { parseJsonInput } from "@handback/protocol/input";
import {
  CLOSE,
  type CloudMessage,
  PROTOCOL_VERSION,
  relayMessage,
  versionMismatch,
  welcomeContent,
} from "@handback/protocol/link/messages";
import { Refusal } from "@handback/protocol/refusal";
import type { WebSocket } from "ws";
import { z } from "zod";
import { DISABLED } from "../core/accounts/require-enabled.ts";
import type { Relay } from "../core/actor.ts";
import { identifyComputer } from "../core/computers/presence.ts";
import type { Services } from "../core/services.ts";

const HELLO_MILLISECONDS = 10_000;
/** All that is read from a socket that has not proved its key. A hello is far smaller. */
const UNAUTHENTICATED_BYTES = 8 * 1024;

/** All that every version's hello has in common. */
const anyHello = z.object({ protocol: z.int() });

export interface Handshake {
  actor: Relay;
  outboxId: string;
  /** To be sent once the computer counts as online. */
  welcome(): CloudMessage;
}

export function refuseUnknown(socket: WebSocket): void {
  socket.close(CLOSE.unknownComputer, "The server does not know this computer. Pair it again.");
}

export function refuseDisabled(socket: WebSocket): void {
  socket.close(CLOSE.accountDisabled, DISABLED);
}

/** Null if the socket was closed instead. */
export async function authenticateRelay(
  services: Services,
  socket: WebSocket,
  connection: Socket,
): Promise<Handshake | null> {
  let received = 0;
  const countBytes = (chunk: Buffer): void => {
    received += chunk.length;
    if (received > UNAUTHENTICATED_BYTES) socket.terminate();
  };
  connection.on("data", countBytes);
  const nonce = randomBytes(32).toString("base64url");
  socket.send(JSON.stringify({ type: "challenge", protocol: PROTOCOL_VERSION, nonce } satisfies CloudMessage));
  const text = await once(socket, "message", { signal: AbortSignal.timeout(HELLO_MILLISECONDS) }).then(
    ([data]) => String(data),
    () => "",
  );

  const mismatch = versionMismatch(PROTOCOL_VERSION, parseJsonInput(anyHello, text).protocol);
  if (mismatch) {
    socket.close(CLOSE.wrongVersion, mismatch);
    return null;
  }
  const hello = parseJsonInput(relayMessage, text);
  if (hello.type !== "hello") throw new Refusal("invalid_input", "A link begins with hello.");
  // After a restart all come at once. They wait here, and not in the pool's queue ahead of everything else.
  const actor = await services.poolShares.run("handshakes", async () =>
    socket.readyState === socket.OPEN ? identifyComputer(services, hello, nonce) : null,
  );
  if (!actor) {
    refuseUnknown(socket);
    return null;
  }
  if (actor === "disabled") {
    refuseDisabled(socket);
    return null;
  }
  connection.off("data", countBytes);
  const welcome = (): CloudMessage => {
    const { url } = services.config;
    const time = services.now().getTime();
    const signature = signText(
      services.keys.signing,
      "welcome",
      welcomeContent(actor.computerId, hello.nonce, time, url),
    );
    return { type: "welcome", time, url, signature, name: actor.name };
  };
  return { actor, outboxId: hello.outboxId, welcome };
}
