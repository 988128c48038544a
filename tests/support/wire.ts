// The far ends of the cloud's two sockets, spoken message by message, for tests of what the cloud does with each.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { ACTIONS } from "@handback/protocol/commands/actions";
import type { Action } from "@handback/protocol/commands/order";
import { exportPublicKey, openCommand, signText } from "@handback/protocol/commands/signatures";
import { helloContent, LINK_PATH, PROTOCOL_VERSION } from "@handback/protocol/link/messages";
import { PAIRING_PATH } from "@handback/protocol/link/pairing";
import { WebSocket } from "ws";
import { createPairingCode } from "../../apps/cloud/src/core/computers/pairing.ts";
import { LIVE_PATH } from "../../apps/cloud/src/gateway/browser-messages.ts";
import type { TestCloud, TestUser } from "./cloud.ts";

export function openSocket(url: string, headers: Record<string, string> = {}) {
  const socket = new WebSocket(url.replace("http", "ws"), { headers });
  const inbox = [];
  // Any number of calls may wait on it at once.
  socket.setMaxListeners(0);
  const closed = new Promise<{ code: number; reason: string }>((resolve) => {
    socket.on("close", (code, reason) => resolve({ code, reason: String(reason) }));
  });
  socket.on("error", () => {});
  socket.on("message", (data, isBinary) => inbox.push(isBinary ? { type: "frame", data } : JSON.parse(String(data))));
  return {
    socket,
    /** What has come and was not taken by `next`. */
    inbox,
    closed,
    send: (message: object) => socket.send(JSON.stringify(message)),
    /** Takes the first message of this type that fits, waiting for it if need be. */
    async next(type: string, fits = (_message) => true) {
      for (;;) {
        const index = inbox.findIndex((message) => message.type === type && fits(message));
        if (index >= 0) return inbox.splice(index, 1)[0];
        if (socket.readyState === socket.CLOSED) throw new Error(`The socket closed before a ${type} came.`);
        await Promise.race([once(socket, "message"), closed]);
      }
    },
  };
}

export async function openPage(cloud: TestCloud, user: TestUser, shownId = "") {
  const page = openSocket(`${cloud.url}${LIVE_PATH}?workspace=${shownId}`, { cookie: user.cookie, origin: cloud.url });
  await page.next("beat");
  return page;
}

/** A page that was rendered long after it connected, so it is told only of what changes from now on. */
export async function watch(page: ReturnType<typeof openSocket>, shown: object | "everything" = "everything") {
  page.send({ type: "watch", shown, renderedAt: Number.MAX_SAFE_INTEGER });
  await page.next("inbox");
  return page;
}

export function postPairing(cloud: TestCloud, body: object) {
  const headers = { "content-type": "application/json" };
  return fetch(cloud.url + PAIRING_PATH, { method: "POST", headers, body: JSON.stringify(body) });
}

export type WireComputer = Awaited<ReturnType<typeof pairWireComputer>>;
export type WireLink = Awaited<ReturnType<WireComputer["connect"]>>;

export async function pairWireComputer(cloud: TestCloud, user: TestUser, name = "desk") {
  return pairWithCode(cloud, (await createPairingCode(user.ctx)).code, name);
}

/** Of the cloud it needs only `url` and `services.now`, so it suits a server in another process too. */
export async function pairWithCode(cloud: TestCloud, code: string, name: string) {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const response = await postPairing(cloud, { code, name, publicKey: exportPublicKey(privateKey) });
  const { computerId, cloudKey } = await response.json();
  const outboxId = randomUUID();
  let lastSequence = 0;
  let lastCall = 0;

  async function greet(changes: object = {}, url = cloud.url) {
    const link = openSocket(url + LINK_PATH);
    const { nonce } = await link.next("challenge");
    const signature = signText(privateKey, "hello", helloContent(computerId, nonce));
    link.send({ type: "hello", protocol: PROTOCOL_VERSION, computerId, nonce, signature, outboxId, ...changes });
    return link;
  }

  return {
    computerId,
    greet,
    /** An order for this computer, as a page sends it. */
    order(action: Action, id: string = randomUUID()) {
      const expiresAt = cloud.services.now().getTime() + ACTIONS[action.type].lifetime.milliseconds;
      return { order: JSON.stringify({ id, computerId, expiresAt, action }) };
    },
    async connect(changes?: object, url?: string) {
      const link = await greet(changes, url);
      await link.next("welcome");
      const taken = new Set<string>();
      return {
        ...link,
        /** A command may be delivered more than once. Like a relay, this takes it once. */
        async nextCommand() {
          for (;;) {
            const { command } = await link.next("command");
            if (taken.has(command.body)) continue;
            taken.add(command.body);
            return openCommand(cloudKey, command);
          }
        },
        async call(callName: string, input: object) {
          const id = ++lastCall;
          link.send({ type: "call", id, name: callName, input });
          return (await link.next("answer", (message) => message.id === id)).answer;
        },
        async tell(fact: object, sequence = ++lastSequence) {
          link.send({ type: "entry", sequence, at: cloud.services.now().getTime(), fact });
          return (await link.next("applied", (message) => message.sequence === sequence)).answer;
        },
      };
    },
  };
}

/** Claims a run of the task as a relay does, and speaks for its agent. */
export async function launchOnWire(link: WireLink, task: string, commandId: string = randomUUID()) {
  const { value: start } = await link.call("prepare_start", { task });
  const { workspaceId } = start.project;
  const claim = {
    commandId,
    workspaceId,
    taskId: start.task.id,
    agent: "claude",
    where: "terminal",
    folder: "/project",
    askedBy: { proof: "command" },
  };
  const { value: run } = await link.call("claim_run", claim);
  const caller = { ...run, brief: start.task };
  return {
    start,
    claim,
    run,
    caller,
    queued: (tool: string, input: object, late = false) => ({
      type: "tool",
      caller,
      tool,
      arguments: { task, ...input },
      late,
    }),
  };
}
