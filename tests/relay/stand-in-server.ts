// The server's end of the link, on loopback, for tests that must choose what is sent and when the link drops.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { Action, Sender } from "@handback/protocol/commands/order";
import { exportPublicKey, signCommand, signText } from "@handback/protocol/commands/signatures";
import { joinFrame, splitFrame } from "@handback/protocol/link/channel";
import { type Fact, fact } from "@handback/protocol/link/facts";
import { makeEphemeralKey } from "@handback/protocol/link/key-agreement";
import {
  type Answer,
  type CloudMessage,
  PROTOCOL_VERSION,
  type RelayMessage,
  relayMessage,
  welcomeContent,
} from "@handback/protocol/link/messages";
import { computerIdFor, pairingRequest } from "@handback/protocol/link/pairing";
import { decodeTerminal, encodeTerminal } from "@handback/protocol/link/terminal";
import { ViewerEnd } from "@handback/protocol/link/viewer-end";
import { expect, onTestFinished } from "vitest";
import { type WebSocket, WebSocketServer } from "ws";

export const PUBLIC_URL = "https://handback.example.com";

export async function startStandInServer() {
  const cloudKey = generateKeyPairSync("ed25519").privateKey;
  const browserKey = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey;
  const messages: RelayMessage[] = [];
  const facts: Fact[] = [];
  const frames: Buffer[] = [];
  const viewers = new Map<string, ViewerEnd>();
  /** What calls of these names are answered with at once, and under `entry` the answer to each entry. */
  const answers: Record<string, unknown> = { entry: { ok: true }, session_states: {} };
  let socket: WebSocket;
  let lead = 0;
  /** What it serves, by path. */
  const files: Record<string, string> = {};
  const send = (message: CloudMessage) => socket.send(JSON.stringify(message));

  function receiveFrame(frame: Buffer) {
    const { channel, payload } = splitFrame(frame);
    frames.push(frame);
    viewers.get(channel)?.receive(payload);
  }

  /** An answer may be a function of the call's input, which refuses by throwing a `Refusal`. */
  function answerTo(name: string, input: unknown): Answer {
    const answer = answers[name];
    try {
      return { ok: true, value: typeof answer === "function" ? answer(input) : answer };
    } catch (error) {
      return { ok: false, code: error.code, message: error.message };
    }
  }

  function receive(message: RelayMessage) {
    messages.push(message);
    if (message.type === "hello") {
      const time = Date.now() + lead;
      const signature = signText(
        cloudKey,
        "welcome",
        welcomeContent(paired.computerId, message.nonce, time, PUBLIC_URL),
      );
      send({ type: "welcome", time, url: PUBLIC_URL, signature, name: "laptop" });
    } else if (message.type === "entry") {
      facts.push(fact.parse(message.fact));
      send({ type: "applied", sequence: message.sequence, answer: answers.entry as Answer });
    } else if (message.type === "call" && message.name in answers) {
      send({ type: "answer", id: message.id, answer: answerTo(message.name, message.input) });
    }
  }

  const paired = {
    computerId: "",
    name: "laptop",
    account: "owner@example.com",
    cloudKey: exportPublicKey(cloudKey),
    authenticators: [],
  };
  // A second computer that pairs is given the id of the first.
  const http = createServer(async (request, response) => {
    if (request.url in files) return void response.end(files[request.url]);
    paired.computerId ||= await computerIdFor(pairingRequest.parse(await json(request)));
    response.end(JSON.stringify(paired));
  });
  new WebSocketServer({ server: http }).on("connection", (opened) => {
    socket = opened;
    socket.on("error", () => {});
    socket.on("message", (data: Buffer, isBinary) =>
      isBinary ? receiveFrame(data) : receive(relayMessage.parse(JSON.parse(String(data)))),
    );
    send({ type: "challenge", protocol: PROTOCOL_VERSION, nonce: "AAAA" });
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void http.close());

  const publicKey = exportPublicKey(browserKey);
  const sendFrame = (channel: string, payload: Uint8Array) => socket.send(joinFrame(channel, payload));

  /** An order's text. */
  const write = (action: Action, fields: object = {}) =>
    JSON.stringify({
      id: randomUUID(),
      computerId: paired.computerId,
      expiresAt: Date.now() + 60_000,
      action,
      ...fields,
    });

  /** Signs it as the browser and as the cloud, with whatever else is claimed for its sender, and sends it. */
  function post(order: string, claims: Partial<Sender> = {}) {
    const browser = { publicKey, signature: signText(browserKey, "order", order) };
    const sender = { kind: "person", name: "Owner", browser, ...claims } as Sender;
    send({ type: "command", command: signCommand(cloudKey, { order, sender }) });
  }

  /** Also waits for its outcome. */
  async function deliver(order: string, claims?: Partial<Sender>) {
    const [{ id }, before] = [JSON.parse(order), facts.length];
    post(order, claims);
    const outcome = () =>
      facts.slice(before).flatMap((one) => (one.type === "outcome" && one.commandId === id ? one.outcome : []))[0];
    await expect.poll(outcome, { interval: 10 }).toBeDefined();
    return outcome();
  }

  /** A browser's end of a channel, and the order that would open it. Set `carry` to choose what becomes of its frames. */
  async function prepareChannel(action: Action, onPayload: (payload: Uint8Array) => void, fields: object = {}) {
    const key = await makeEphemeralKey();
    const order = write(action, { channelKey: key.publicKey, ...fields });
    const { id } = JSON.parse(order);
    const channel = { id, order, closed: "", carry: (frame: Uint8Array) => sendFrame(id, frame) };
    const end = new ViewerEnd(
      { order, key, isExpected: async () => true },
      {
        onFrame: (frame) => channel.carry(frame),
        onPayload,
        onEnd: () => Object.assign(channel, { closed: "ended" }),
        onFault: (closed) => Object.assign(channel, { closed }),
      },
    );
    viewers.set(id, end);
    return Object.assign(channel, { end });
  }

  async function prepareTerminal(sessionId: string, fields?: object) {
    let screen = "";
    const tell = (message) => channel.end.send(encodeTerminal(message));
    function draw(payload: Uint8Array) {
      const message = decodeTerminal(payload);
      if (message?.type === "reset") screen = "";
      if (message?.type === "input_closed") screen += "[input closed]";
      if (message?.type !== "output") return;
      screen = (screen + Buffer.from(message.bytes).toString()).slice(-10_000);
      tell({ type: "drawn", amount: message.bytes.length });
    }
    const channel = await prepareChannel({ type: "view_terminal", sessionId }, draw, fields);
    return Object.assign(channel, {
      tell,
      screen: () => screen,
      type: (text: string) => tell({ type: "input", bytes: Buffer.from(text) }),
      openInput: () => ({ type: "open_input", sessionId, channel: channel.id, binding: channel.end.binding }) as const,
    });
  }

  return {
    url: `http://127.0.0.1:${(http.address() as AddressInfo).port}`,
    /** The key of the browser that signs every order. */
    publicKey,
    paired,
    answers,
    files,
    messages,
    facts,
    frames,
    send,
    sendFrame,
    write,
    post,
    deliver,
    prepareChannel,
    prepareTerminal,
    dropLink: () => socket.terminate(),

    /** Has the relay connect again, and signs a time that is so far ahead. */
    async signTime(milliseconds: number) {
      const described = () => messages.slice(before).some(({ type }) => type === "describe");
      const before = messages.length;
      lead = milliseconds;
      socket.terminate();
      await expect.poll(described).toBe(true);
    },

    /** Waits for the relay's next call, which stays unanswered until the test answers it. */
    async nextCall() {
      await expect.poll(() => messages.some(({ type }) => type === "call")).toBe(true);
      const index = messages.findIndex(({ type }) => type === "call");
      return messages.splice(index, 1)[0] as Extract<RelayMessage, { type: "call" }>;
    },

    /** Sends a command, and waits for its outcome. */
    order: (action: Action, id: string = randomUUID()) => deliver(write(action, { id })),

    async watch(sessionId: string) {
      const terminal = await prepareTerminal(sessionId);
      expect(await deliver(terminal.order)).toMatchObject({ state: "done" });
      return terminal;
    },
  };
}
