/** Gives each creation a request id, and the same one when an agent repeats a call whose answer it never got. */
import { hash, randomUUID } from "node:crypto";
import type { CallInput } from "@handback/protocol/link/calls";
import { isRefusal } from "@handback/protocol/refusal";
import { TOOLS, type ToolName } from "@handback/protocol/tools/catalogue";

type Call = CallInput<"call_tool"> & { tool: ToolName };

/** Few calls are ever cut off, so this only bounds the memory. The oldest is forgotten first. */
const KEPT_CALLS = 1000;

/** Request ids, by the hash of their call. */
const unanswered = new Map<string, string>();

/** Two equal calls that were both answered create two things. `signal` says that the agent has stopped waiting. */
export async function withRequestId<Result>(
  call: Call,
  signal: AbortSignal,
  send: (call: Call) => Promise<Result>,
): Promise<Result> {
  if (!("request_id" in TOOLS[call.tool].input.shape) || call.arguments.request_id) return send(call);
  const given = Object.entries(call.arguments).sort(([one], [other]) => one.localeCompare(other));
  const key = hash("sha256", JSON.stringify([call.caller, call.tool, given]));
  const earlier = unanswered.get(key);
  const requestId = earlier ?? randomUUID();
  unanswered.delete(key);

  function keep(): void {
    unanswered.set(key, requestId);
    const [oldest = key] = unanswered.keys();
    if (unanswered.size > KEPT_CALLS) unanswered.delete(oldest);
  }

  // An agent that gives up may ask again while the first call is still on its way.
  signal.addEventListener("abort", keep);
  try {
    return await send({ ...call, arguments: { ...call.arguments, request_id: requestId } });
  } catch (error) {
    if (earlier || (isRefusal(error) && error.code === "unavailable")) keep();
    throw error;
  } finally {
    signal.removeEventListener("abort", keep);
  }
}
