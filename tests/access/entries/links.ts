// The sockets' own messages. Those that carry a call, a fact or an order are tried with each, under its subject.
import { randomUUID } from "node:crypto";
import { joinFrame } from "@handback/protocol/link/channel";
import { publishChange } from "../../../apps/cloud/src/core/changes.ts";
import { LIVE_PATH } from "../../../apps/cloud/src/gateway/browser-messages.ts";
import { openSocket, watch } from "../../support/wire.ts";
import { ENTRY_POINTS } from "../entry-points.ts";
import { type Entries, own, self, shared, type Who } from "../rules.ts";
import type { Scene } from "../scene.ts";
import { openPageAs, overLink, overPage, roundTrip } from "../sockets.ts";

const description = {
  platform: "linux",
  version: "1",
  program: "handback",
  trust: { twoFactor: "off", remoteStart: "auto" },
  agents: [],
  folders: [],
  linkedBrowsers: [],
  authenticators: [],
  passkeys: [],
  defaultAgent: "claude",
  maxSessions: 20,
};

const through = (entryPoint: string, name: string, input: (s: Scene) => object) => (s: Scene) => ({
  act: (who: Who) => ENTRY_POINTS[entryPoint].call(s, who, name, input(s)),
});

/** It has no answer, so a call follows it, which the cloud takes up afterwards. */
const unanswered = (message: object) => (s: Scene) => ({
  act: (who: Who) =>
    overLink(s, who, message, (link) => {
      link.send(message);
      return link.call("is_watched", {});
    }),
});

/** Everyone says that they are the member's computer, and signs with the key that they have. */
function hello(s: Scene) {
  async function act(who: Who) {
    if (who === "visitor") return overLink(s, who, { type: "hello", computerId: s.computerId }, null);
    const link = await s.people[who].computer.greet({ computerId: s.computerId });
    const welcome = await link.next("welcome").catch(() => null);
    return { ok: welcome !== null, text: JSON.stringify(welcome) };
  }
  return { act };
}

/** With a terminal of the member's open, someone sends this about its channel. It worked if the other end heard. */
function aboutChannel(from: "page" | "relay", write: (channel: string) => object, heard: string) {
  return async (s: Scene) => {
    const [channel, viewer] = [randomUUID(), await openPageAs(s, "member")];
    const order = s.member.computer.order({ type: "view_terminal", sessionId: s.running.run.sessionId }, channel);
    viewer.send({ type: "open_channel", ...order });
    await viewer.next("channel_opened");
    const message = write(channel);
    const otherEnd = from === "page" ? s.member.link : viewer;
    async function send(sender) {
      otherEnd.inbox.length = 0;
      sender.socket.send(message instanceof Uint8Array ? message : JSON.stringify(message));
      await roundTrip(sender);
      await roundTrip(otherEnd);
      const isAboutIt = (arrived) => String(arrived.channel ?? arrived.data).startsWith(channel);
      return { ok: otherEnd.inbox.some((arrived) => arrived.type === heard && isAboutIt(arrived)), text: "" };
    }
    function act(who: Who) {
      if (from === "relay") return overLink(s, who, message, send);
      return who === "member" ? send(viewer) : overPage(s, who, send);
    }
    return { act };
  };
}

/** Someone asks to hear of the member's task, which is then said to have changed. It worked if they heard. */
function watchTask(s: Scene) {
  const { workspaceId } = s.running.run;
  const taskId = s.running.start.task.id;
  async function act(who: Who) {
    const cookie = who === "visitor" ? {} : { cookie: s.cookieOf(s.people[who]) };
    const page = openSocket(`${s.url}${LIVE_PATH}?workspace=${workspaceId}`, { ...cookie, origin: s.url });
    const hear = async () => {
      await page.next("beat");
      await watch(page, { task: [taskId] });
      publishChange(s.member.ctx.services, { kind: "task", workspaceId, taskId });
      return page.next("changed");
    };
    const heard = await hear().catch(() => null);
    page.socket.close();
    return { ok: heard !== null, text: JSON.stringify(page.inbox) };
  }
  return { act };
}

const frame = (channel: string) => joinFrame(channel, Buffer.from("bytes"));

export const links: Entries = {
  relayMessages: {
    hello: own(hello),
    describe: self(unanswered({ type: "describe", description })),
    cancel: self(unanswered({ type: "cancel", id: 1 })),
    call: own(
      through("relay's call", "call_tool", (s) => ({ caller: s.running.caller, tool: "list_tasks", arguments: {} })),
    ),
    entry: own(through("relay's fact", "activity", (s) => ({ ...s.running.run, activity: "idle" }))),
    channel_closed: own(aboutChannel("relay", (channel) => ({ type: "channel_closed", channel }), "channel_closed")),
    frame: own(aboutChannel("relay", frame, "frame")),
  },
  pageMessages: {
    watch: shared(watchTask),
    open_channel: own(through("order", "view_terminal", (s) => ({ sessionId: s.running.run.sessionId }))),
    close_channel: own(aboutChannel("page", (channel) => ({ type: "close_channel", channel }), "channel_closed")),
    frame: own(aboutChannel("page", frame, "frame")),
  },
};
