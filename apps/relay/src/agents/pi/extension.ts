/** The extension that connects Pi to Handback, tells the keeper its conversation, and gives it messages. */
import { join } from "node:path";
import { SIGNALS_VARIABLE } from "../../keeper/contract.ts";
import { type Connection, type RunDetails, SERVER_NAME, TOOL_MILLISECONDS } from "../adapter.ts";
import { receiverSource } from "../extension-messages.ts";

export const EXTENSION_FILE = "handback.js";
const RECEIVER_FILE = "receiver.js";
/** Pi may cache an extension's code where others can read it, so the key is in a file of its own. */
const SERVERS_FILE = "servers.json";

/** How often a held message asks whether Pi is idle. No one event says so after a turn, a retry and a compaction alike. */
const IDLE_MILLISECONDS = 250;

/**
 * An interruption empties Pi's own queue into the input box, unsent. The extension therefore holds each message itself
 * until a step has ended well or Pi is idle. Pi reads its queue once the handlers of `turn_end` have returned.
 */
function source(privateFolder: string): string {
  return `import { appendFileSync, readFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { receiveMessages } from "./${RECEIVER_FILE}";

// Pi loads this file again for /new and /reload.
const held = (globalThis[Symbol.for("handback.messages")] ??= []);

export default function (pi) {
  const servers = JSON.parse(readFileSync(${JSON.stringify(join(privateFolder, SERVERS_FILE))}, "utf8"));
  for (const [name, server] of Object.entries(servers)) pi.registerMcpServer(name, server);

  let stop = () => {};
  const sendNext = () => pi.sendUserMessage(held.shift(), { deliverAs: "steer" });
  pi.on("session_start", (event, context) => {
    const line = JSON.stringify({ sessionId: context.sessionManager.getSessionId() });
    appendFileSync(process.env.${SIGNALS_VARIABLE}, line + "\\n");
    stop();
    const sendIfIdle = () => held.length > 0 && context.isIdle() && sendNext();
    const timer = setInterval(sendIfIdle, ${IDLE_MILLISECONDS}).unref();
    const stopReceiving = receiveMessages((text) => {
      if (held.push(text) === 1) sendIfIdle();
      return true;
    });
    stop = () => {
      clearInterval(timer);
      stopReceiving();
    };
  });
  pi.on("turn_end", async ({ message }, context) => {
    const hasFailed = context.signal?.aborted || ["aborted", "error"].includes(message.stopReason);
    if (held.length === 0 || hasFailed || context.hasPendingMessages()) return;
    sendNext();
    await setImmediate();
  });
  pi.on("session_shutdown", () => stop());
}
`;
}

function server({ mcpUrl, key }: Connection): object {
  const headers = { Authorization: `Bearer ${key}` };
  return { url: mcpUrl, headers, exposure: "direct", timeout: TOOL_MILLISECONDS / 1000 };
}

export function extensionFiles({ privateFolder, connection }: RunDetails): Record<string, string> {
  return {
    [EXTENSION_FILE]: source(privateFolder),
    [RECEIVER_FILE]: receiverSource(privateFolder),
    [SERVERS_FILE]: JSON.stringify(connection ? { [SERVER_NAME]: server(connection) } : {}),
  };
}
