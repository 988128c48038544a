/** The relay's side of its private socket. Whoever can open that socket is the owner here. */

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { LaunchAction, ResultOf } from "@handback/protocol/commands/actions";
import type { RequestedAction } from "@handback/protocol/commands/order";
import { exportPublicKey, fingerprint } from "@handback/protocol/commands/signatures";
import { WAIT_WORDS } from "@handback/protocol/link/message";
import { Refusal } from "@handback/protocol/refusal";
import type { MergeQueue } from "../checks/merge-queue.ts";
import type { Handlers } from "../ipc/peer.ts";
import { checkBase, findLocation, type LocationParts } from "../launches/location.ts";
import type { Clock } from "../link/cloud-clock.ts";
import type { CloudLink } from "../link/cloud-link.ts";
import type { Mailbox } from "../messages/mailbox.ts";
import type { CommandDispatcher } from "../policy/command-dispatcher.ts";
import { taskOf } from "../policy/launch-action.ts";
import type { LinkedBrowsers } from "../policy/linked-browsers.ts";
import type { OwnerAnswer, Requests } from "../policy/requests.ts";
import type { Queue } from "../queue/queue.ts";
import { identityKey, requirePairing } from "../store/pairing.ts";
import type { ControlMethods, Launched } from "./contract.ts";

interface Parts extends Pick<Handlers<ControlMethods>, "refresh" | "runTool" | "diff" | "check">, LocationParts {
  link: CloudLink;
  clock: Clock;
  requests: Requests;
  mailbox: Mailbox;
  queue: Pick<Queue, "state">;
  mergeQueue: Pick<MergeQueue, "endOf" | "withdraw">;
  dispatcher: Pick<CommandDispatcher, "startHere">;
  browsers: Pick<LinkedBrowsers, "offer" | "unlink">;
}

/** Covers a relay, or a server, that was started a moment ago. */
const CONNECT_MILLISECONDS = 5000;

/** For an agent that is free to take a message. */
const SEND_MILLISECONDS = 5000;

function ownersAnswer(): OwnerAnswer {
  return { id: randomUUID(), by: { proof: "command" } };
}

export function controlHandlers(parts: Parts): Handlers<ControlMethods> {
  const { paths, link, clock, requests, dispatcher, records, mailbox, browsers, refresh, runTool } = parts;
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
    const { sessionId = "", reason, result } = await dispatcher.startHere(action);
    const record = records.get(sessionId);
    if (!record) throw new Refusal("conflict", reason ?? "The session has gone.");
    const waitsFor = mailbox.list(sessionId).find(({ id }) => id === record.commandId)?.waitsFor;
    const waits = waitsFor && `Its prompt is kept. ${WAIT_WORDS[waitsFor]}`;
    return { record, note: (result as ResultOf<"start">).promptProblem ?? waits };
  };
  return {
    status: () => ({
      pid: process.pid,
      connected: link.connection !== undefined,
      name: link.name,
      problem: link.connection ? undefined : link.problem,
      queue: parts.queue.state(),
    }),
    refresh,
    offerLink: async () => {
      await reachServer();
      const { pairing } = link.requireConnection();
      const identity = fingerprint(exportPublicKey(identityKey(pairing)));
      return browsers.offer({ computerId: pairing.computerId, url: link.publicUrl ?? pairing.url, identity });
    },
    callServer: async ({ name, input }) => {
      await reachServer();
      return { output: await link.call(name, input) };
    },
    runTool,
    checkBase: async (action) => ({ base: await checkBase(parts, action, await findLocation(parts, action)) }),
    requests: async ({ unlike }, signal) => {
      if (unlike) await requests.changeFrom(unlike, signal);
      return { requests: requests.list(), now: clock.now() };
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
    unlinkBrowser: ({ publicKey }) => browsers.unlink(publicKey),
    start: async (action) => {
      await reachServer();
      return launch(action);
    },
    launch: async (action) => {
      await reachServerFor(action);
      return launch(action);
    },
    queue: () => ({ queue: parts.queue.state(), now: clock.now() }),
    changeQueue: async (action) => {
      const { state, reason } = await dispatcher.startHere(action);
      if (state !== "done") throw new Refusal("conflict", reason ?? "The queue was not changed.");
      return { queue: parts.queue.state(), now: clock.now() };
    },
    send: async ({ sessionId, text }) => {
      const record = records.get(sessionId);
      if (!record) throw new Refusal("not_found", "This computer has no such session.");
      const id = randomUUID();
      mailbox.post(record, { id, text, from: { kind: "person" } });
      const message = await mailbox.awaitDelivery(record, id, SEND_MILLISECONDS, (waits) => waits !== "not_ready");
      if (!message) throw new Refusal("conflict", "The message was withdrawn, or its session was deleted.");
      return message;
    },
    diff: parts.diff,
    check: parts.check,
    merge: async (action) => {
      const { state, reason, result } = await dispatcher.startHere(action);
      if (state !== "done") throw new Refusal("conflict", reason ?? "Nothing was merged.");
      return result as ResultOf<"merge">;
    },
    awaitMerge: (sessionId) => parts.mergeQueue.endOf(sessionId),
    withdrawMerge: (sessionId) => {
      if (parts.mergeQueue.withdraw(sessionId)) return { withdrawn: true };
      throw new Refusal("not_found", "No merge of that work is being checked.");
    },
    sessionStates: (input) => link.call("session_states", input),
  };
}
