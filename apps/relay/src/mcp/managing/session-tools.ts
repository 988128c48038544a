/** The tools for sessions that exist, with the rules that hold only for agents. */
import { randomUUID } from "node:crypto";
import { Refusal } from "@handback/protocol/refusal";
import { isActive, shortId } from "@handback/protocol/sessions/vocabulary";
import type { ToolInput } from "@handback/protocol/tools/catalogue";
import { DEFAULT_LINES_READ } from "@handback/protocol/tools/managing-tools";
import type { DeletionParts } from "../../actions/steering.ts";
import * as steering from "../../actions/steering.ts";
import { lastLines } from "../../conversations/plain-text.ts";
import { checkMessage, TURN_MILLISECONDS } from "../../keeper/message.ts";
import type { Launcher } from "../../launches/launcher.ts";
import type { Mailbox } from "../../messages/mailbox.ts";
import type { SessionRecord } from "../../sessions/records.ts";
import type { Settings } from "../../store/settings.ts";
import { type Call, confirm, findOther, nameOf } from "./call.ts";
import { effectiveMode, whyLessGuarded } from "./compare-modes.ts";

export type SessionToolParts = DeletionParts & { settings: Settings; launcher: Launcher; mailbox: Mailbox };
type OneSession = ToolInput<"stop_session">;

export function checkAccess({ parts }: Call<{ settings: Settings }>, what: string): void {
  if (parts.settings.agentAccess() !== "off") return;
  throw new Refusal("refused", `The user has set agent-access to off, so no agent may ${what}.`);
}

export async function readSessionOutput(
  call: Call<SessionToolParts>,
  input: ToolInput<"read_session_output">,
): Promise<object> {
  const { parts } = call;
  const target = findOther(call, input.session, "read");
  checkAccess(call, "read a session");
  steering.checkLive(target);
  if (target.agent === "shell") {
    await confirm(
      call,
      { power: "view", title: `Read the terminal of ${nameOf(target)}` },
      parts.records.endOf(target),
    );
    checkAccess(call, "read a session");
  }
  const session = shortId(target.sessionId);
  const count = input.lines ?? DEFAULT_LINES_READ;
  const terminal = await steering.readOutput(parts, target, count);
  const said = terminal.isFullScreen ? await lastLines(target, count) : undefined;
  // Only the screen shows a dialog, or a reply that is still being written.
  if (said?.lines.length) return { session, lines: said.lines, has_older: said.hasOlder, screen: terminal.lines };
  return { session, lines: terminal.lines, has_older: terminal.hasOlder };
}

export async function sendSessionInput(
  call: Call<SessionToolParts>,
  input: ToolInput<"send_session_input">,
): Promise<object> {
  const { parts, signal } = call;
  const target = findOther(call, input.session, "type into");
  if (target.review) throw new Refusal("refused", "That session gives a second opinion, so no agent may type into it.");
  checkAccess(call, "type into a session");
  checkMessage(input.text);
  steering.checkTypable(target);
  const excess = await whyLessGuarded(call, await effectiveMode(call, target));
  // A message would set it to work on its task again, which is a launch by another name.
  const hasHandedBack = !isActive(target.state);
  if (hasHandedBack || excess || target.agent === "shell" || parts.settings.agentAccess() !== "auto") {
    const why = hasHandedBack ? ", which has handed its task back" : excess && ` (${excess})`;
    const title = `Type into ${nameOf(target)}${why ?? ""}`;
    const power = hasHandedBack ? "relaunch" : "steer";
    await confirm(call, { power, title, details: input.text }, parts.records.endOf(target));
    checkAccess(call, "type into a session");
    await send(call, target, input.text, signal);
  } else {
    await sendUnasked(call, target, input.text);
  }
  return { session: shortId(target.sessionId), sent: true };
}

/** What allowed the message may not hold for long, so it waits only during the call. */
function send(
  { parts, caller }: Call<SessionToolParts>,
  target: SessionRecord,
  text: string,
  signal: AbortSignal,
): Promise<void> {
  const message = { id: randomUUID(), text, from: { kind: "agent", name: nameOf(caller) } } as const;
  return steering.sendMessage(parts, target, message, TURN_MILLISECONDS, signal);
}

/** The message may wait for the end of a turn, and that turn may end in a hand-back. */
async function sendUnasked(call: Call<SessionToolParts>, target: SessionRecord, text: string): Promise<void> {
  const { parts, signal } = call;
  const handedBack = parts.records.handBackOf(target);
  try {
    await send(call, target, text, AbortSignal.any([signal, handedBack]));
  } catch (error) {
    if (!handedBack.aborted) throw error;
    throw new Refusal("conflict", "The message was not sent: the session has handed its task back meanwhile.");
  }
}

export async function stopSession(call: Call<SessionToolParts>, input: OneSession): Promise<object> {
  const { parts } = call;
  const target = findOther(call, input.session, "stop");
  const session = shortId(target.sessionId);
  if (target.process === "ended") return { session, state: target.state, already_stopped: true };
  await confirm(call, { power: "stop", title: `Stop ${nameOf(target)}` }, parts.records.endOf(target));
  if (target.process === "launching") await parts.launcher.settled();
  await parts.processes.stop(target);
  return { session, state: target.state, already_stopped: false };
}

export async function interruptSession(call: Call<SessionToolParts>, input: OneSession): Promise<object> {
  const { parts } = call;
  const target = findOther(call, input.session, "interrupt");
  steering.checkLive(target);
  await confirm(call, { power: "steer", title: `Interrupt ${nameOf(target)}` }, parts.records.endOf(target));
  await steering.interruptSession(parts, target);
  return { session: shortId(target.sessionId), interrupted: true };
}

export async function deleteSession(call: Call<SessionToolParts>, input: OneSession): Promise<object> {
  const { parts, caller } = call;
  const target = findOther(call, input.session, "delete");
  const { sessionId } = target;
  await confirm(call, { power: "steer", title: `Delete ${nameOf(target)}` }, parts.records.removalOf(sessionId));
  await steering.deleteSession(parts, sessionId, nameOf(caller));
  return { session: shortId(sessionId), deleted: true };
}
