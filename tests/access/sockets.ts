// Speaks on the two sockets as anyone in the scene, the visitor included.
import { once } from "node:events";
import { LINK_PATH } from "@handback/protocol/link/messages";
import { LIVE_PATH } from "../../apps/cloud/src/gateway/browser-messages.ts";
import { openSocket } from "../support/wire.ts";
import type { Who } from "./rules.ts";
import type { Scene } from "./scene.ts";

export interface Answer {
  ok: boolean;
  /** All that came back. */
  text: string;
  /** What it said, without what differs between any two requests. */
  verdict?: unknown;
}

/** Resolves once the cloud has read all that was sent on the socket, and all that it sent before has come. */
export async function roundTrip({ socket, closed }) {
  socket.ping();
  await Promise.race([once(socket, "pong"), closed]);
}

/** A visitor has no key, so sends `message` in place of a hello. */
export async function overLink(scene: Scene, who: Who, message: object | Uint8Array, speak): Promise<Answer> {
  if (who !== "visitor") {
    const answer = await speak(scene.people[who].link);
    return { ok: answer.ok, text: JSON.stringify(answer), verdict: answer };
  }
  const link = openSocket(scene.url + LINK_PATH);
  await link.next("challenge");
  link.socket.send(message instanceof Uint8Array ? message : JSON.stringify(message));
  await Promise.race([link.closed, once(link.socket, "message")]);
  return { ok: link.inbox.length > 0, text: JSON.stringify(link.inbox) };
}

export async function openPageAs(scene: Scene, who: Who) {
  const cookie = who === "visitor" ? {} : { cookie: scene.cookieOf(scene.people[who]) };
  const page = openSocket(scene.url + LIVE_PATH, { ...cookie, origin: scene.url });
  await (who === "visitor" ? once(page.socket, "open") : page.next("beat"));
  return page;
}

export async function overPage<Result>(scene: Scene, who: Who, speak: (page) => Promise<Result>): Promise<Result> {
  const page = await openPageAs(scene, who);
  return speak(page).finally(() => page.socket.close());
}
