/**
 * Gives Codex a message through its app server, which begins a turn with it or adds it to the one that is running.
 * Codex takes the same message twice if it is sent twice, and drops one that it still holds when its turn is interrupted.
 * So each sending is noted in the private folder first, and the rollout tells what became of it.
 */
import { createReadStream, existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { z } from "zod";
import { StoredFile } from "../../store/stored-file.ts";
import type { DeliveryOutcome, MessageDelivery } from "../adapter.ts";
import { AppServer, CallRefused } from "./app-server.ts";

/** One of the user's hooks may turn a message away every time. */
const MOST_SENDINGS = 3;
/** For a thread that has taken a message to say that it is active. */
const BEGINNING_MILLISECONDS = 10_000;
const TURN_END = /"type":"(task_complete|turn_aborted)"/;

const sending = z.object({
  threadId: z.string(),
  rollout: z.string(),
  /** The rollout's length before the message was sent. */
  offset: z.int(),
  sentAt: z.int(),
  count: z.int(),
  /** The turn that took it. Without this, the relay ended before Codex answered, and perhaps before it was sent. */
  turnId: z.string().optional(),
});
type Sending = z.output<typeof sending>;
type Fate = "read" | "dropped" | "held";

const startedTurn = z.object({ turn: z.object({ id: z.string() }) });

async function fateInRollout({ rollout, offset, turnId }: Sending, messageId: string): Promise<Fate> {
  if (!existsSync(rollout)) return "held";
  let fate: Fate = "held";
  for await (const line of createInterface(createReadStream(rollout, { start: offset }))) {
    // Inside any text these quotes would be escaped, so no output of a tool can pass for either row.
    if (line.includes(`"client_id":"${messageId}"`)) fate = "read";
    else if (fate === "held" && TURN_END.test(line) && line.includes(`"turn_id":"${turnId}"`)) fate = "dropped";
  }
  return fate;
}

/** A thread that is not working holds no message, so one that is not in its rollout by then never will be. */
async function fateOfUnanswered(server: AppServer, earlier: Sending, messageId: string): Promise<Fate> {
  const isOld = Math.abs(Date.now() - earlier.sentAt) > BEGINNING_MILLISECONDS;
  const isLoaded = (await server.loadedThreadIds()).includes(earlier.threadId);
  const isWorking = isLoaded && (await server.readThread(earlier.threadId)).status.type === "active";
  const fate = await fateInRollout(earlier, messageId);
  return fate === "held" && isOld && !isWorking ? "dropped" : fate;
}

async function send(
  server: AppServer,
  { conversationId, messageId, text }: MessageDelivery,
  note: StoredFile<Sending>,
  count: number,
): Promise<DeliveryOutcome> {
  const threadId = (await server.loadedThreadIds()).find((id) => id.startsWith(conversationId));
  if (!threadId) return "not_ready";
  const { path: rollout, canAcceptDirectInput, status } = await server.readThread(threadId);
  // The screen shows a side conversation or a subagent.
  if (!rollout || canAcceptDirectInput === false) return "dialog";
  const offset = statSync(rollout, { throwIfNoEntry: false })?.size ?? 0;
  const begun = { threadId, rollout, offset, sentAt: Date.now(), count };
  note.write(begun);
  try {
    const message = { threadId, clientUserMessageId: messageId, input: [{ type: "text", text }] };
    note.write({ ...begun, turnId: (await server.call("turn/start", message, startedTurn)).turn.id });
    return "held";
  } catch (error) {
    if (!(error instanceof CallRefused)) throw error;
    note.remove();
    // A review or a compaction takes no message.
    return status.type === "active" ? "working" : "no_route";
  }
}

export async function deliverMessage(delivery: MessageDelivery): Promise<DeliveryOutcome> {
  const { privateFolder, messageId, signal } = delivery;
  const note = new StoredFile(join(privateFolder, `sent-${messageId}.json`), { version: 1, schema: sending });
  const earlier = note.read();
  const known = earlier && (await fateInRollout(earlier, messageId));
  if (known === "read" || (known === "held" && earlier?.turnId)) return known;
  const server = await AppServer.connect(privateFolder, signal);
  if (!server) return earlier ? "ended" : "no_route";
  try {
    const fate = earlier && known === "held" ? await fateOfUnanswered(server, earlier, messageId) : "dropped";
    if (fate !== "dropped") return fate;
    const count = (earlier?.count ?? 0) + 1;
    return count > MOST_SENDINGS ? "unconfirmed" : await send(server, delivery, note, count);
  } finally {
    server.close();
  }
}
