import { generateKeyPairSync } from "node:crypto";
import { expect, test, vi } from "vitest";
import { exportPublicKey, fingerprint } from "../commands/signatures.ts";
import { orderDigest } from "../commands/signed-text.ts";
import { greet, makeEphemeralKey } from "./key-agreement.ts";
import { nodeCipher } from "./node-cipher.ts";
import { QUEUED_BYTES, SealedPipe } from "./sealed-pipe.ts";
import { ViewerEnd } from "./viewer-end.ts";

function newIdentity() {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const exported = privateKey.export({ format: "der", type: "pkcs8" }).toString("base64url");
  return { privateKey: exported, publicKey: exportPublicKey(privateKey) };
}
const COMPUTER = newIdentity();

function newEnd() {
  const [frames, heard] = [[], []];
  const listener = {
    onFrame: (frame) => frames.push(frame),
    onPayload: (payload) => heard.push(Buffer.from(payload).toString()),
    onFault: (fault) => heard.push(`fault: ${fault}`),
    onEnd: () => heard.push("end"),
  };
  return { frames, heard, listener };
}

/** Both ends, with nothing between them: a test carries the frames. `changes` are what the relay was told instead. */
async function setUp({ identity = COMPUTER, ...changes } = {}) {
  const [browser, relay, key] = [newEnd(), newEnd(), await makeEphemeralKey()];
  const isExpected = async (seen) => seen === fingerprint(COMPUTER.publicKey);
  const viewer = new ViewerEnd({ order: "the order", key, isExpected }, browser.listener);
  const opening = { orderDigest: await orderDigest("the order"), channelKey: key.publicKey, ...changes };
  const { greeting, keys } = await greet(opening, identity);
  const pipe = new SealedPipe(nodeCipher(keys), relay.listener);
  viewer.receive(greeting);
  async function sealed(...texts) {
    for (const text of texts) pipe.send(Buffer.from(text));
    await pipe.allSent();
    return relay.frames;
  }
  async function outcomeOf(frames) {
    for (const frame of frames) viewer.receive(frame);
    await viewer.hearClosed();
    return browser.heard;
  }
  return { browser, relay, viewer, pipe, keys, sealed, outcomeOf };
}

test("payloads of any size arrive in order, both ways, and no frame shows them", async () => {
  const { browser, relay, viewer, pipe, keys, sealed, outcomeOf } = await setUp();
  viewer.send(Buffer.from("secret keys"));
  await expect.poll(() => browser.frames).toHaveLength(1);
  pipe.receive(browser.frames[0]);
  await pipe.allReceived();
  expect([relay.heard, viewer.binding]).toEqual([["secret keys"], keys.binding]);

  const texts = Array.from({ length: 40 }, (_, index) => `secret ${index}`.repeat(index % 2 ? 1 : 30_000));
  const frames = await sealed(...texts, "");
  expect(await outcomeOf(frames)).toEqual([...texts, "end"]);
  expect(Buffer.concat([...frames, ...browser.frames]).includes("secret")).toBe(false);
});

test.for([
  ["a gap", ([a, , c]) => [a, c]],
  ["a repeat", ([a, b]) => [a, a, b]],
  ["a swap", ([a, b, c]) => [a, c, b]],
  ["a changed bit", ([a, b, c]) => [a, b.with(0, b[0] ^ 1), c]],
  ["an empty frame", ([a, b]) => [a, new Uint8Array(), b]],
])("after %s nothing more arrives", async ([, tamper]) => {
  const { sealed, outcomeOf } = await setUp();
  expect(await outcomeOf(tamper(await sealed("a", "b", "c")))).toEqual(["a", expect.stringContaining("forged")]);
});

test.for([
  ["a repeat", ([a]) => a],
  ["a changed bit", ([, b]) => b.with(0, b[0] ^ 1)],
  ["a tag cut short", ([, , empty]) => empty.subarray(0, 12), 2],
  ["an empty frame", () => new Uint8Array()],
])("nor does the relay, with its own cipher, take %s", async ([, tamper, intact = 1]) => {
  const { browser, relay, viewer, pipe } = await setUp();
  const texts = ["a", "b", ""];
  for (const text of texts) viewer.send(Buffer.from(text));
  await vi.waitUntil(() => browser.frames.length === texts.length, { interval: 1, timeout: 30_000 });
  for (const frame of [...browser.frames.slice(0, intact), tamper(browser.frames)]) pipe.receive(frame);
  await pipe.allReceived();
  expect(relay.heard).toEqual([...texts.slice(0, intact), expect.stringContaining("forged")]);
});

test("a frame counts neither in the other direction nor on another channel", async () => {
  const [one, other] = [await setUp(), await setUp()];
  const frames = await one.sealed("a");
  expect(await other.outcomeOf(frames)).toEqual([expect.stringContaining("forged")]);
  one.pipe.receive(frames[0]);
  await one.pipe.allReceived();
  expect(one.relay.heard).toEqual([expect.stringContaining("forged")]);
});

test("a channel that is cut short is not taken for a whole one", async () => {
  const { sealed, outcomeOf } = await setUp();
  expect(await outcomeOf((await sealed("a", "b", "")).slice(0, 1))).toEqual(["a", expect.stringContaining("was cut")]);
});

test.for([
  ["another identity", async () => ({ identity: newIdentity() }), "does not know"],
  ["a borrowed identity", async () => ({ identity: { ...newIdentity(), publicKey: COMPUTER.publicKey } }), "agreed"],
  ["another order", async () => ({ orderDigest: await orderDigest("another") }), "agreed"],
  ["another browser key", async () => ({ channelKey: (await makeEphemeralKey()).publicKey }), "agreed"],
])("a greeting with %s opens nothing, and nothing is sent", async ([, changes, fault]) => {
  const { browser, viewer, sealed, outcomeOf } = await setUp(await changes());
  viewer.send(Buffer.from("secret keys"));
  expect(await outcomeOf(await sealed("a"))).toEqual([expect.stringContaining(fault)]);
  expect(browser.frames).toEqual([]);
});

test("what waits for the cipher is bounded", () => {
  const { heard, listener } = newEnd();
  const pipe = new SealedPipe(new Promise(() => {}), listener);
  const half = new Uint8Array(QUEUED_BYTES / 2);
  pipe.send(half);
  expect(heard).toEqual([]);
  pipe.receive(half);
  expect(heard).toEqual([expect.stringContaining("too much")]);
});
