/** The tools for sessions that exist, with the rules that hold only for agents. */
import { Refusal } from "@handback/protocol/refusal";
import { isActive, shortId } from "@handback/protocol/sessions/vocabulary";
import type { ToolInput } from "@handback/protocol/tools/catalogue";
import { DEFAULT_LINES_READ } from "@handback/protocol/tools/managing-tools";
import * as steering from "../../actions/sessions.ts";
import { checkMessage } from "../../keeper/message.ts";
import type { SessionRecord } from "../../sessions/records.ts";
import { type Call, confirm, findOther, nameOf } from "./call.ts";

type OneSession = ToolInput<"stop_session">;

export function checkAccess({ relay }: Call, what: string): void {
  if (relay.settings.agentAccess() !== "off") return;
  throw new Refusal("refused", `The user has set agent-access to off, so no agent may ${what}.`);
}

export async function readSessionOutput(call: Call, input: ToolInput<"read_session_output">): Promise<object> {
  const { relay } = call;
  const target = findOther(call, input.session, "read");
  checkAccess(call, "read a session");
  steering.checkLive(target);
  if (target.agent === "shell") {
    await confirm(
      call,
      { power: "view", title: `Read the terminal of ${nameOf(target)}` },
      relay.records.endOf(target),
    );
    checkAccess(call, "read a session");
  }
  const { lines, hasOlder } = await steering.readOutput(relay, target, input.lines ?? DEFAULT_LINES_READ);
  return { session: shortId(target.sessionId), lines, has_older: hasOlder };
}

export async function sendSessionInput(call: Call, input: ToolInput<"send_session_input">): Promise<object> {
  const { relay, signal } = call;
  const target = findOther(call, input.session, "type into");
  checkAccess(call, "type into a session");
  checkMessage(input.text);
  steering.checkTypable(target);
  // A message would set it to work on its task again, which is a launch by another name.
  const hasHandedBack = !isActive(target.state);
  if (hasHandedBack || !target.hasPermissionPrompts || relay.settings.agentAccess() !== "auto") {
    const title = `Type into ${nameOf(target)}${hasHandedBack ? ", which has handed its task back" : ""}`;
    const power = hasHandedBack ? "relaunch" : "steer";
    await confirm(call, { power, title, details: input.text }, relay.records.endOf(target));
    checkAccess(call, "type into a session");
    await steering.sendMessage(relay, target, input.text, signal);
  } else {
    await sendUnasked(call, target, input.text);
  }
  return { session: shortId(target.sessionId), sent: true };
}

/** The message may wait for the end of a turn, and that turn may end in a hand-back. */
async function sendUnasked({ relay, signal }: Call, target: SessionRecord, text: string): Promise<void> {
  const handedBack = relay.records.handBackOf(target);
  try {
    await steering.sendMessage(relay, target, text, AbortSignal.any([signal, handedBack]));
  } catch (error) {
    if (!handedBack.aborted) throw error;
    throw new Refusal("conflict", "The message was not sent: the session has handed its task back meanwhile.");
  }
}

export async function stopSession(call: Call, input: OneSession): Promise<object> {
  const { relay } = call;
  const target = findOther(call, input.session, "stop");
  const session = shortId(target.sessionId);
  if (target.process === "ended") return { session, state: target.state, already_stopped: true };
  await confirm(call, { power: "stop", title: `Stop ${nameOf(target)}` }, relay.records.endOf(target));
  if (target.process === "launching") await relay.launcher.settled();
  await relay.processes.stop(target);
  return { session, state: target.state, already_stopped: false };
}

export async function interruptSession(call: Call, input: OneSession): Promise<object> {
  const { relay } = call;
  const target = findOther(call, input.session, "interrupt");
  steering.checkLive(target);
  await confirm(call, { power: "steer", title: `Interrupt ${nameOf(target)}` }, relay.records.endOf(target));
  await steering.interruptSession(relay, target);
  return { session: shortId(target.sessionId), interrupted: true };
}

export async function deleteSession(call: Call, input: OneSession): Promise<object> {
  const { relay, caller } = call;
  const target = findOther(call, input.session, "delete");
  const { sessionId } = target;
  await confirm(call, { power: "steer", title: `Delete ${nameOf(target)}` }, relay.records.removalOf(sessionId));
  await steering.deleteSession(relay, sessionId, nameOf(caller));
  return { session: shortId(sessionId), deleted: true };
}
