/** `handback send`: gives a session a message, whatever its agent is doing. */
import { WAIT_WORDS } from "@handback/protocol/link/message";
import { Refusal } from "@handback/protocol/refusal";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { type JsonOption, show } from "./context.ts";
import { withRelay } from "./relay-client.ts";
import { findSession } from "./sessions.ts";

export async function send(typed: string, text: string, options: JsonOption): Promise<void> {
  const { sessionId } = await findSession(typed);
  const { id, state, waitsFor, problem } = await withRelay((relay) => relay.call("send", { sessionId, text }));
  if (problem) throw new Refusal("conflict", `The message was not delivered. ${problem}`);
  const session = shortId(sessionId);
  const words = waitsFor ? `The message is kept. ${WAIT_WORDS[waitsFor]}` : `Session ${session} has the message.`;
  show(options, { session, message: id, state, waitsFor: waitsFor ?? null }, words);
}
