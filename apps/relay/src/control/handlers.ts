/** The relay's side of its private socket. Whoever can open that socket is the owner here. */
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { LaunchAction, ResultOf } from "@handback/protocol/commands/actions";
import type { RequestedAction } from "@handback/protocol/commands/order";
import { exportPublicKey, fingerprint } from "@handback/protocol/commands/signatures";
import { Refusal } from "@handback/protocol/refusal";
import { leavePairing, reviewTrust } from "../actions/trust.ts";
import type { Handlers } from "../ipc/peer.ts";
import { runLocalTool } from "../mcp/run-local-tool.ts";
import { taskOf } from "../policy/launch-action.ts";
import type { OwnerAnswer } from "../policy/requests.ts";
import { messageOf } from "../printable.ts";
import type { Relay } from "../relay.ts";
import { identityKey, pairingFile, requirePairing } from "../store/pairing.ts";
import type { ControlMethods, Launched } from "./contract.ts";

/** Covers a relay, or a server, that was started a moment ago. */
const CONNECT_MILLISECONDS = 5000;

function ownersAnswer(): OwnerAnswer {
  return { id: randomUUID(), by: { proof: "command" } };
}

export function controlHandlers(relay: Relay): Handlers<ControlMethods> {
  const { paths, link, describer, requests } = relay;
  const reachServer = async (): Promise<void> => {
    link.follow(requirePairing(paths));
    await link.reach(CONNECT_MILLISECONDS);
  };
  const reachServerFor = async (action: RequestedAction): Promise<void> => {
    if (action.type !== "close" && !taskOf(action)) return;
    await reachServer();
    link.requireConnection();
  };
  const launch = async (action: LaunchAction): Promise<Launched> => {
    const { sessionId = "", reason, result } = await relay.dispatcher.startHere(action);
    const record = relay.records.get(sessionId);
    if (!record) throw new Refusal("conflict", reason ?? "The session has gone.");
    return { record, note: (result as ResultOf<"start">).promptProblem ?? undefined };
  };
  return {
    status: () => ({
      pid: process.pid,
      connected: link.connection !== undefined,
      name: link.name,
      problem: link.connection ? undefined : link.problem,
    }),
    refresh: () => {
      const pairing = pairingFile(paths).read();
      link.follow(pairing);
      if (!pairing || relay.clock.wasOtherThan(pairing.computerId)) leavePairing(relay);
      reviewTrust(relay);
      void describer.rescan();
      relay.repositories.follow().catch((error: unknown) => relay.log(messageOf(error)));
    },
    offerLink: async () => {
      await reachServer();
      const { pairing } = link.requireConnection();
      const identity = fingerprint(exportPublicKey(identityKey(pairing)));
      return relay.browsers.offer({ computerId: pairing.computerId, url: link.publicUrl ?? pairing.url, identity });
    },
    callServer: async ({ name, input }) => {
      await reachServer();
      return { output: await link.call(name, input) };
    },
    callTool: (call, signal) => runLocalTool(relay, call, signal),
    requests: async ({ unlike }, signal) => {
      if (unlike) await requests.changeFrom(unlike, signal);
      return { requests: requests.list(), now: relay.clock.now() };
    },
    watchRequests: async (_, signal) => {
      requests.watchers++;
      await once(signal, "abort");
      requests.watchers--;
    },
    allow: async ({ id, action }) => {
      // What could only fail with no server is left waiting.
      await reachServerFor(action);
      return requests.allow(id, action, ownersAnswer());
    },
    checkNotEnded: ({ id }) => requests.checkNotEnded(id),
    deny: ({ id }) => requests.deny(id, ownersAnswer()),
    unlinkBrowser: ({ publicKey }) => relay.browsers.unlink(publicKey),
    start: async (action) => {
      await reachServer();
      return launch(action);
    },
    launch: async (action) => {
      await reachServerFor(action);
      return launch(action);
    },
    sessionStates: (input) => link.call("session_states", input),
  };
}
