// The link against a stand-in server on loopback, which can get the handshake wrong.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { exportPublicKey, signText } from "@handback/protocol/commands/signatures";
import { CLOSE, PROTOCOL_VERSION, welcomeContent } from "@handback/protocol/link/messages";
import { expect, onTestFinished, test } from "vitest";
import { type WebSocket, WebSocketServer } from "ws";
import { scratchHome } from "../../test/scratch-home.ts";
import { CloudClock } from "./cloud-clock.ts";
import { CloudLink } from "./cloud-link.ts";
import { Unanswered } from "./connection.ts";
import { Outbox } from "./outbox.ts";
import { OutboxSender } from "./outbox-sender.ts";

const HOUR = 3_600_000;
const cloudKey = generateKeyPairSync("ed25519").privateKey;

async function setUp(overrides = {}) {
  const behaviour = { key: cloudKey, protocol: PROTOCOL_VERSION, time: Date.now(), ...overrides };
  const sockets: WebSocket[] = [];
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  server.on("connection", (socket) => {
    sockets.push(socket);
    socket.send(JSON.stringify({ type: "challenge", protocol: behaviour.protocol, nonce: "AAAA" }));
    socket.once("message", (data) => {
      const { computerId, nonce } = JSON.parse(String(data));
      const signature = signText(
        behaviour.key,
        "welcome",
        welcomeContent(computerId, nonce, behaviour.time, "https://handback.example.com"),
      );
      socket.send(
        JSON.stringify({
          type: "welcome",
          time: behaviour.time,
          url: "https://handback.example.com",
          signature,
          name: "laptop",
        }),
      );
      socket.send(JSON.stringify({ type: "command", command: { body: "{}", signature: "AAAA" } }));
    });
  });
  await once(server, "listening");

  const paths = scratchHome();
  const clock = new CloudClock(paths);
  const outbox = new Outbox(paths, randomUUID(), () => {});
  const link = new CloudLink(outbox.id, new OutboxSender(outbox, Date.now), clock, () => {});
  const commands: unknown[] = [];
  link.on("command", (command) => commands.push(command));
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const computerId = randomUUID();
  link.follow({
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    computerId,
    name: "laptop",
    account: "owner@example.com",
    cloudKey: exportPublicKey(cloudKey),
    privateKey: privateKey.export({ format: "der", type: "pkcs8" }).toString("base64url"),
  });
  onTestFinished(() => {
    link.follow(undefined);
    server.close();
  });
  return { paths, link, clock, sockets, commands, behaviour, computerId };
}

test("a server without the pinned key is not listened to", async () => {
  const { link, commands } = await setUp({ key: generateKeyPairSync("ed25519").privateKey });
  await once(link, "down");
  expect(link.problem).toContain("does not hold the key");
  expect(commands).toEqual([]);
});

test("a newer protocol says which side to upgrade", async () => {
  const { link } = await setUp({ protocol: PROTOCOL_VERSION + 1 });
  await once(link, "down");
  expect(link.problem).toContain("Upgrade the relay");
});

test("the server's reason for closing is what the user is told", async () => {
  const { link, sockets } = await setUp();
  await once(link, "up");
  sockets[0].close(CLOSE.replaced, "Another relay connected.");
  await once(link, "down");
  await expect(link.call("prepare_start", { task: "DEV-1" })).rejects.toThrow(
    /unreachable\. Another relay connected\./,
  );
});

test("a link that is replaced once, as by its own late handshake, comes back at once", async () => {
  const { link, sockets } = await setUp();
  await once(link, "up");
  sockets[0].close(CLOSE.replaced, "Another relay connected.");
  await expect.poll(() => sockets).toHaveLength(2);
});

test("a dropped link fails the call under way and comes back by itself", async () => {
  const { link, sockets, commands } = await setUp();
  await once(link, "up");
  sockets[0].on("message", () => sockets[0].terminate());
  await expect(link.call("prepare_start", { task: "DEV-1" })).rejects.toBeInstanceOf(Unanswered);
  await expect.poll(() => commands).toHaveLength(2);
});

test("time is the server's, and neither a later handshake nor a restart moves it back", async () => {
  const time = Date.now() - 5 * HOUR;
  const { paths, link, clock, sockets, behaviour, computerId } = await setUp({ time });
  await once(link, "up");
  expect(Math.floor((clock.now() - time) / HOUR)).toBe(0);

  behaviour.time -= HOUR;
  sockets[0].terminate();
  await once(link, "up");
  expect(clock.now()).toBeGreaterThanOrEqual(time);

  const restarted = new CloudClock(paths);
  restarted.synchronize(computerId, time - HOUR);
  expect(restarted.now()).toBeGreaterThanOrEqual(time);
});
