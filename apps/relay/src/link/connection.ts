/** One WebSocket to the server, from its handshake to its close. Nothing is heard before the server has proved its key. */
import { randomBytes } from "node:crypto";
import { signText, verifyText } from "@handback/protocol/commands/signatures";
import { parseInput, parseJsonInput } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { CALLS, type CallInput, type CallName, type CallOutput } from "@handback/protocol/link/calls";
import { joinFrame, splitFrame } from "@handback/protocol/link/channel";
import { SERVER_RESTARTS, watchHeartbeat } from "@handback/protocol/link/heartbeat";
import {
  type Answer,
  CLOSE,
  type CloudMessage,
  cloudMessage,
  helloContent,
  LINK_PATH,
  PROTOCOL_VERSION,
  type RelayMessage,
  versionMismatch,
  welcomeContent,
} from "@handback/protocol/link/messages";
import { Refusal } from "@handback/protocol/refusal";
import { ASK_WAIT_MILLISECONDS } from "@handback/protocol/sessions/questions";
import { WebSocket } from "ws";
import { messageOf } from "../printable.ts";
import { identityKey, type Pairing } from "../store/pairing.ts";
import { agentFor } from "./proxy.ts";

const HANDSHAKE_MILLISECONDS = 15_000;
/** As long as it may take to notice a dead link. */
const CALL_MILLISECONDS = 30_000;
/** A tool may be waiting for the user's answer. */
const TOOL_MILLISECONDS = ASK_WAIT_MILLISECONDS + CALL_MILLISECONDS;
const NONCE_BYTES = 24;
/** Room for the message around a call or a fact. */
const ENVELOPE_BYTES = 1024;

/** No answer came, so the server may or may not have done what was asked. */
export class Unanswered extends Refusal {
  constructor(message: string) {
    super("unavailable", message);
  }
}

export interface Closure {
  reason: string;
  /** Trying again at once is useless. */
  isLasting: boolean;
  /** The server does not know this computer. */
  isRemoved?: boolean;
  /** It was removed just now, with its whole account. */
  isAccountDeleted?: boolean;
  /** The server left in good order, and ran no call that it did not answer. */
  isRestart?: boolean;
  /** The server has taken another connection of this computer in its place. */
  isReplaced?: boolean;
}

export function unreachable(url: string, { reason, isRemoved }: Omit<Closure, "isLasting">): Refusal {
  if (isRemoved) return new Refusal("unauthenticated", reason);
  return new Refusal("unavailable", `The Handback server at ${url} is unreachable. ${reason}`);
}

const REMOVED: Closure = {
  reason: "This computer was removed from its account. Its running agents go on, unconnected. Pair it again.",
  isLasting: true,
  isRemoved: true,
};

const ACCOUNT_DELETED: Closure = {
  ...REMOVED,
  reason: "This computer's account was deleted, so its agents were stopped. Pair it again.",
  isAccountDeleted: true,
};

export interface ConnectionListener {
  welcome(welcome: Extract<CloudMessage, { type: "welcome" }>): void;
  message(message: Extract<CloudMessage, { type: "command" | "applied" | "queue_nudge" | "channel_closed" }>): void;
  frame(channel: string, payload: Uint8Array): void;
}

/** The server drops a link that sends too much at once. */
export function checkSendable(content: unknown): void {
  if (Buffer.byteLength(JSON.stringify(content)) <= LIMITS.messageBytes - ENVELOPE_BYTES) return;
  throw new Refusal("invalid_input", "That is too large to send to the server. Shorten it.");
}

export class Connection {
  readonly closed: Promise<Closure>;
  private readonly ending = new AbortController();
  /** Fires when the socket has closed. */
  readonly ended: AbortSignal = this.ending.signal;
  private readonly socket: WebSocket;
  private readonly nonce = randomBytes(NONCE_BYTES).toString("base64url");
  private readonly calls = new Map<number, (answer: Answer | null) => void>();
  private lastCallId = 0;
  private isWelcomed = false;
  private closure: Closure | undefined;

  constructor(
    readonly pairing: Pairing,
    private readonly outboxId: string,
    private readonly listener: ConnectionListener,
  ) {
    const url = new URL(LINK_PATH, pairing.url);
    this.socket = new WebSocket(url, { maxPayload: LIMITS.messageBytes, agent: agentFor(url) });
    const deadline = setTimeout(() => {
      if (!this.isWelcomed) this.close("The server did not answer in time.");
    }, HANDSHAKE_MILLISECONDS);
    this.socket.once("open", () => watchHeartbeat(this.socket));
    this.socket.on("error", (error) => this.close(`${messageOf(error)}.`));
    this.socket.on("message", (data: Buffer, isBinary) => {
      try {
        if (!this.closure) this.receive(data, isBinary);
      } catch (error) {
        this.close(messageOf(error));
      }
    });
    this.closed = new Promise((resolve) => {
      this.socket.once("close", (code, reason) => {
        clearTimeout(deadline);
        this.ending.abort();
        for (const settle of this.calls.values()) settle(null);
        if (code === CLOSE.unknownComputer) this.closure ??= REMOVED;
        if (code === CLOSE.accountDeleted) this.closure ??= ACCOUNT_DELETED;
        const isLasting = Object.values<number>(CLOSE).includes(code);
        const isRestart = code === SERVER_RESTARTS.code;
        const isReplaced = code === CLOSE.replaced;
        const why = reason.toString() || "The connection was lost.";
        resolve(this.closure ?? { reason: why, isLasting, isRestart, isReplaced });
      });
    });
  }

  /** Bytes that the network has not taken yet. */
  get backlog(): number {
    return this.socket.bufferedAmount;
  }

  send(message: RelayMessage): void {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  sendFrame(channel: string, payload: Uint8Array): void {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(joinFrame(channel, payload));
  }

  async call<Name extends CallName>(
    name: Name,
    input: CallInput<Name>,
    signal?: AbortSignal,
  ): Promise<CallOutput<Name>> {
    signal?.throwIfAborted();
    checkSendable(input);
    const id = ++this.lastCallId;
    const patience = name === "call_tool" ? TOOL_MILLISECONDS : CALL_MILLISECONDS;
    const deadline = setTimeout(() => this.close("The server stopped answering."), patience);
    const cancel = (): void => this.send({ type: "cancel", id });
    signal?.addEventListener("abort", cancel);
    const answer = await new Promise<Answer | null>((resolve) => {
      this.calls.set(id, resolve);
      if (this.socket.readyState === WebSocket.OPEN) this.send({ type: "call", id, name, input });
      else resolve(null);
    });
    clearTimeout(deadline);
    signal?.removeEventListener("abort", cancel);
    this.calls.delete(id);
    if (!answer) throw new Unanswered("The link to the Handback server dropped before it answered.");
    if (!answer.ok) throw new Refusal(answer.code, answer.message);
    return parseInput(CALLS[name].output, answer.value) as CallOutput<Name>;
  }

  close(reason: string, isLasting: boolean = false): void {
    this.closure ??= { reason, isLasting };
    this.socket.terminate();
  }

  private receive(data: Buffer, isBinary: boolean): void {
    if (!this.isWelcomed) {
      this.shakeHands(parseJsonInput(cloudMessage, data.toString()));
    } else if (isBinary) {
      const { channel, payload } = splitFrame(data);
      this.listener.frame(channel, payload);
    } else {
      const message = parseJsonInput(cloudMessage, data.toString());
      if (message.type === "answer") this.calls.get(message.id)?.(message.answer);
      else if (message.type !== "challenge" && message.type !== "welcome") this.listener.message(message);
    }
  }

  private shakeHands(message: CloudMessage): void {
    const { computerId, cloudKey } = this.pairing;
    if (message.type === "challenge") {
      const mismatch = versionMismatch(message.protocol, PROTOCOL_VERSION);
      if (mismatch) this.close(mismatch, true);
      const signature = signText(identityKey(this.pairing), "hello", helloContent(computerId, message.nonce));
      const { nonce, outboxId } = this;
      this.send({ type: "hello", protocol: PROTOCOL_VERSION, computerId, nonce, signature, outboxId });
    } else if (
      message.type === "welcome" &&
      verifyText(
        cloudKey,
        "welcome",
        welcomeContent(computerId, this.nonce, message.time, message.url),
        message.signature,
      )
    ) {
      this.isWelcomed = true;
      this.listener.welcome(message);
    } else {
      this.close(
        "The server does not hold the key that this computer was paired with. If it is new, pair again.",
        true,
      );
    }
  }
}
