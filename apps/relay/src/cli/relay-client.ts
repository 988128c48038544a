/** How commands reach the running relay. */
import type { CallInput, CallName, CallOutput } from "@handback/protocol/link/calls";
import { Refusal } from "@handback/protocol/refusal";
import type { ControlMethods } from "../control/contract.ts";
import type { DoctorMethods } from "../doctor/from-relay.ts";
import { Peer } from "../ipc/peer.ts";
import { connectPrivately } from "../ipc/private-socket.ts";
import { commandLine, paths } from "./context.ts";

export type RelayPeer = Peer<ControlMethods & DoctorMethods>;

/** A script may have launched the relay a moment ago. */
const START_MILLISECONDS = 4000;

export function notRunning(): string {
  return `The relay is not running. Start it with: ${commandLine("run")}`;
}

async function useRelay<Value>(timeout: number, use: (relay: RelayPeer) => Promise<Value>): Promise<Value | null> {
  const socket = await connectPrivately(paths.relaySocket, timeout);
  if (!socket) return null;
  const relay: RelayPeer = new Peer(socket, "relay");
  return use(relay).finally(() => relay.close());
}

/** Null if no relay is running. */
export function ifRelayRuns<Value>(use: (relay: RelayPeer) => Promise<Value>): Promise<Value | null> {
  return useRelay(0, use);
}

export async function withRelay<Value>(use: (relay: RelayPeer) => Promise<Value>): Promise<Value> {
  const value = await useRelay(START_MILLISECONDS, use);
  if (value === null) throw new Refusal("unavailable", notRunning());
  return value;
}

/** Through the relay if one is running, since a second link would cut off its own. */
export async function callServer<Name extends CallName>(name: Name, input: CallInput<Name>): Promise<CallOutput<Name>> {
  const throughRelay = (): Promise<{ output: unknown } | null> =>
    ifRelayRuns((relay) => relay.call("callServer", { name, input }));
  const answer = await throughRelay();
  if (answer) return answer.output as CallOutput<Name>;
  try {
    return await (await import("../link/call-once.ts")).callOnce(paths, name, input);
  } catch (error) {
    // A relay that has started meanwhile takes the link over.
    const second = await throughRelay();
    if (second) return second.output as CallOutput<Name>;
    throw error;
  }
}

/** Has a running relay follow a change to its files. Returns whether one did. The next to start reads them anyway. */
export async function refreshRelay(): Promise<boolean> {
  return (await ifRelayRuns((relay) => relay.call("refresh", null)).catch(() => null)) !== null;
}
