/** Single requests to the server from a command, for when no relay is running to make them. */
import type { CallInput, CallName, CallOutput } from "@handback/protocol/link/calls";
import { requirePairing } from "../store/pairing.ts";
import type { Paths } from "../store/paths.ts";
import { Connection, unreachable } from "./connection.ts";
import { readOutboxId } from "./outbox.ts";

export async function callOnce<Name extends CallName>(
  paths: Paths,
  name: Name,
  input: CallInput<Name>,
): Promise<CallOutput<Name>> {
  const pairing = requirePairing(paths);
  const outboxId = await readOutboxId(paths);
  const connection = await new Promise<Connection>((resolve, reject) => {
    // Commands are left unanswered, so the server hands them to the relay later.
    const ignore = (): void => undefined;
    const opened = new Connection(pairing, outboxId, {
      welcome: () => resolve(opened),
      message: ignore,
      frame: ignore,
    });
    void opened.closed.then((closure) => reject(unreachable(pairing.url, closure)));
  });
  try {
    return await connection.call(name, input);
  } finally {
    connection.close("The call is over.");
    await connection.closed;
  }
}
