/** One relay's socket, after the handshake. */

import { randomUUID } from "node:crypto";
import type { SignedCommand } from "@handback/protocol/commands/order";
import { parseJsonInput } from "@handback/protocol/input";
import type { ComputerDescription } from "@handback/protocol/link/description";
import type { Fact } from "@handback/protocol/link/facts";
import { SERVER_RESTARTS } from "@handback/protocol/link/heartbeat";
import {
  type Answer,
  CLOSE,
  type CloudMessage,
  type RelayMessage,
  relayMessage,
} from "@handback/protocol/link/messages";
import { isRefusal } from "@handback/protocol/refusal";
import pLimit from "p-limit";
import type { WebSocket } from "ws";
import { ACCOUNT_DELETED } from "../core/accounts/delete-account.ts";
import { ACCOUNT_DISABLED } from "../core/accounts/disable-account.ts";
import { applyOnce, wouldFailAgain } from "../core/computers/apply-once.ts";
import { REMOVED } from "../core/computers/manage-computer.ts";
import { describeComputer, markConnected, markDisconnected } from "../core/computers/presence.ts";
import type { AccountContext } from "../core/context.ts";
import { paceComputer } from "../core/rate-limits.ts";
import type { Services } from "../core/services.ts";
import { TOPICS } from "../core/topics.ts";
import { closingFrame, passToRelay, passToViewer } from "./channels.ts";
import { QueueNudger } from "./queue-nudger.ts";
import { type Handshake, refuseDisabled, refuseUnknown } from "./relay-handshake.ts";
import { answerCall, applyFact } from "./relay-requests.ts";
import { explainError, sendBounded, subscribeWhileOpen } from "./sockets.ts";

/** With this much work in hand the socket is not read, so one relay cannot fill the memory. */
const BACKLOG = { messages: 256, bytes: 32 * 1024 * 1024 };

export class RelayLink {
  readonly connectionId = randomUUID();
  private readonly socket: WebSocket;
  private readonly handshake: Handshake;
  private readonly ctx: AccountContext;
  /** Descriptions and outbox entries are applied one at a time, in the order in which they came. */
  private readonly queue = pLimit(1);
  private readonly nudger: QueueNudger;
  private description: ComputerDescription | undefined;
  private readonly backlog = { messages: 0, bytes: 0 };
  private readonly calls = new Map<number, AbortController>();
  private hasFailed = false;
  private isLeaving = false;

  constructor(services: Services, socket: WebSocket, handshake: Handshake) {
    this.socket = socket;
    this.handshake = handshake;
    this.ctx = { services, actor: handshake.actor };
    this.nudger = new QueueNudger(this.ctx, () => this.send({ type: "queue_nudge" }));
  }

  /** Marks the computer online and welcomes it. */
  async open(gatewayId: string): Promise<void> {
    const { socket, ctx, connectionId } = this;
    const { actor, outboxId, welcome } = this.handshake;
    const stopFrames = await subscribeWhileOpen(ctx.services, socket, TOPICS.toComputer(actor.computerId), (frame) =>
      passToRelay(socket, frame),
    );
    await markConnected(ctx, { gatewayId, connectionId, outboxId });
    await subscribeWhileOpen(ctx.services, socket, TOPICS.link(actor.computerId), (payload) => {
      const current = payload.toString();
      if (current === REMOVED) refuseUnknown(socket);
      else if (current === ACCOUNT_DELETED) socket.close(CLOSE.accountDeleted);
      else if (current === ACCOUNT_DISABLED) refuseDisabled(socket);
      else if (current && current !== connectionId) {
        // A dead socket takes seconds to close. Meanwhile this process would keep its viewers' frames from the new link.
        stopFrames();
        socket.close(CLOSE.replaced, "Another relay connected as this computer.");
      }
    });
    socket.on("message", (data: Buffer, isBinary) => this.receive(data, isBinary));
    this.send(welcome());
  }

  /** Call once the socket has closed. */
  async finish(): Promise<void> {
    for (const call of this.calls.values()) call.abort();
    await this.queue(() => undefined);
    await this.nudger.stop();
    await markDisconnected(this.ctx, this.connectionId);
  }

  deliver(command: SignedCommand): void {
    this.send({ type: "command", command });
  }

  private send(message: CloudMessage): void {
    sendBounded(this.socket, JSON.stringify(message));
  }

  drop(): void {
    this.socket.terminate();
  }

  /** Begins nothing more, and closes once all that was begun is answered. The relay sends the rest to another process. */
  leave(): void {
    this.isLeaving = true;
    this.adjustBacklog(0, 0);
  }

  private receive(data: Buffer, isBinary: boolean): void {
    if (this.socket.readyState !== this.socket.OPEN) return;
    if (isBinary) {
      this.passOn(data);
      return;
    }
    if (this.isLeaving) return;
    this.adjustBacklog(1, data.length);
    this.dispatch(data)
      .catch((error) => this.fail(error))
      .finally(() => this.adjustBacklog(-1, -data.length));
  }

  private passOn(frame: Buffer): void {
    passToViewer(this.ctx.services, this.handshake.actor.computerId, frame);
  }

  private adjustBacklog(messages: number, bytes: number): void {
    this.backlog.messages += messages;
    this.backlog.bytes += bytes;
    if (this.backlog.messages > BACKLOG.messages || this.backlog.bytes > BACKLOG.bytes) this.socket.pause();
    else this.socket.resume();
    if (this.isLeaving && this.backlog.messages === 0) this.socket.close(SERVER_RESTARTS.code, SERVER_RESTARTS.reason);
  }

  private async dispatch(data: Buffer): Promise<void> {
    const message = parseJsonInput(relayMessage, data.toString());
    if (message.type === "channel_closed") this.passOn(closingFrame(message.channel));
    if (message.type === "describe") await this.enqueue(() => this.describe(message.description));
    if (message.type === "entry") await this.enqueue(() => this.apply(message));
    if (message.type === "cancel") this.calls.get(message.id)?.abort();
    if (message.type === "call") await this.answer(message);
  }

  /** After one step fails none is taken, since a later entry would count the failed one as dealt with. */
  private enqueue(step: () => Promise<void>): Promise<unknown> {
    return this.queue(async () => {
      try {
        await paceComputer(this.ctx.services, this.ctx.actor);
        if (!this.hasFailed) await step();
      } catch (error) {
        this.fail(error);
      }
    });
  }

  private async describe(description: ComputerDescription): Promise<void> {
    await describeComputer(this.ctx, description, this.description);
    this.description = description;
  }

  private async apply({ sequence, at, fact }: Extract<RelayMessage, { type: "entry" }>): Promise<void> {
    const stamp = { outboxId: this.handshake.outboxId, sequence, at };
    const answer = await applyOnce(this.ctx, stamp, (tx) => applyFact(tx, fact)).then(
      (value): Answer => ({ ok: true, value }),
      (error): Answer => {
        if (!isRefusal(error)) throw error;
        return { ok: false, code: error.code, message: error.message };
      },
    );
    if (answer.ok && (fact as Fact | null)?.type === "queue") await this.nudger.follow();
    this.send({ type: "applied", sequence, answer });
  }

  private async answer({ id, name, input }: Extract<RelayMessage, { type: "call" }>): Promise<void> {
    const call = new AbortController();
    this.calls.set(id, call);
    await this.queue(() => undefined);
    await paceComputer(this.ctx.services, this.ctx.actor);
    if (this.hasFailed) return;
    const answer = await answerCall(this.ctx, name, input, call.signal).then(
      (value): Answer => ({ ok: true, value }),
      (error): Answer => {
        // It may have been committed. Told no, the relay would leave that session starting, so it has to claim again.
        if (name === "claim_run" && !isRefusal(error) && !wouldFailAgain(error)) throw error;
        return { ok: false, ...explainError(this.ctx.services, error, name === "call_tool") };
      },
    );
    this.calls.delete(id);
    this.send({ type: "answer", id, answer });
  }

  /** The relay connects again and resends what has no answer. */
  private fail(error: unknown): void {
    this.hasFailed = true;
    this.ctx.services.log.warn({ err: error, computerId: this.handshake.actor.computerId }, "dropped a relay's link");
    this.drop();
  }
}
