/** One page's socket: tells it when to refresh, and carries its terminals. */

import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { parseJsonInput } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { watchHeartbeat } from "@handback/protocol/link/heartbeat";
import type { WebSocket } from "ws";
import { z } from "zod";
import { withFreshCode } from "../core/accounts/fresh-code.ts";
import { notePageClosed, notePageOpen } from "../core/accounts/open-pages.ts";
import { sentOrder } from "../core/commands/send-order.ts";
import { id, isId } from "../core/ids.ts";
import { requireRate } from "../core/rate-limits.ts";
import type { Services } from "../core/services.ts";
import { TOPICS } from "../core/topics.ts";
import { listWorkspaces } from "../core/workspaces/list-workspaces.ts";
import {
  BEAT_MILLISECONDS,
  type FromBrowser,
  NO_MEMBER,
  SHOWN_WORKSPACE,
  SIGNED_OUT,
  type ToBrowser,
} from "./browser-messages.ts";
import { type ChangeFeeds, joinFeed } from "./change-feed.ts";
import { ViewerChannels } from "./channels.ts";
import { requestPerson } from "./request-person.ts";
import { explainError, sendBounded, subscribeWhileOpen } from "./sockets.ts";

/** More than a full page of sessions, or all of a task's prerequisites and dependents. */
const SHOWN_IDS = 2 * LIMITS.page;

export const fromBrowser: z.ZodType<FromBrowser> = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("watch"),
    shown: z.literal("everything").or(z.record(z.string(), z.literal(true).or(z.array(id).max(SHOWN_IDS)))),
    renderedAt: z.number(),
  }),
  sentOrder.extend({ type: z.literal("open_channel"), freshCode: z.string().optional() }),
  z.object({ type: z.literal("close_channel"), channel: id }),
]);

/** The close code for a message that breaks the protocol (RFC 6455). */
const POLICY_VIOLATION = 1008;

export async function serveBrowser(
  services: Services,
  feeds: ChangeFeeds,
  socket: WebSocket,
  request: IncomingMessage,
): Promise<void> {
  const tell = (message: ToBrowser): void => sendBounded(socket, JSON.stringify(message));
  const signOut = (): void => socket.close(SIGNED_OUT);
  const closeAsNoMember = (): void => socket.close(NO_MEMBER);
  const closed = new Promise<false>((resolve) => socket.once("close", () => resolve(false)));
  watchHeartbeat(socket);
  socket.pause();

  const actor = await requestPerson(services, request);
  if (!actor) {
    socket.resume();
    return signOut();
  }
  requireRate(services, actor, "sockets");
  const ctx = { services, actor };
  const { bus } = services;
  let seenGaps = bus.gaps();
  await subscribeWhileOpen(services, socket, TOPICS.signIn(actor.signInId), signOut);
  const shownId = new URL(request.url ?? "", services.config.url).searchParams.get(SHOWN_WORKSPACE);
  const workspaceId = shownId || (await listWorkspaces(ctx))[0].id;
  const isMember = async (): Promise<boolean> => (await listWorkspaces(ctx)).some(({ id }) => id === workspaceId);
  if (shownId && isId(shownId))
    await subscribeWhileOpen(services, socket, TOPICS.membership(shownId, actor.userId), closeAsNoMember);
  if (!(await isMember())) {
    socket.resume();
    return closeAsNoMember();
  }
  const feed = await joinFeed(feeds, { ...ctx, workspaceId }, tell, closed);

  const pageId = randomUUID();
  const channels = new ViewerChannels(ctx, socket);
  async function receive(data: Buffer, isBinary: boolean): Promise<void> {
    if (socket.readyState !== socket.OPEN) return;
    if (isBinary) return channels.forward(data);
    const message = parseJsonInput(fromBrowser, data.toString());
    if (message.type === "watch") return feed.watch(tell, message.shown, message.renderedAt);
    if (message.type === "close_channel") return channels.close(message.channel);
    requireRate(services, ctx.actor, "sockets");
    await channels.open(message, withFreshCode(services, ctx.actor, message.freshCode));
  }
  socket.on("message", (data: Buffer, isBinary) => {
    receive(data, isBinary).catch((error) => socket.close(POLICY_VIOLATION, explainError(services, error).code));
  });
  socket.resume();

  do {
    // Looking again also catches a revocation or a removal whose announcement was lost, and a sign-in that has lapsed.
    if (await requestPerson(services, request)) await notePageOpen(ctx, pageId);
    else signOut();
    if (!(await isMember())) closeAsNoMember();
    tell({ type: "beat", time: services.now().getTime(), isDelayed: bus.isCutOff() });
    if (bus.isCutOff() || bus.gaps() !== seenGaps) feed.assumeChanged(tell);
    seenGaps = bus.gaps();
  } while (await Promise.race([closed, sleep(BEAT_MILLISECONDS, true, { ref: false })]));
  await notePageClosed(ctx, pageId);
}
