// The keeper as its own process, with real PTYs.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { request as httpRequest } from "node:http";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { fileURLToPath } from "node:url";
import { LIMITS } from "@handback/protocol/limits";
import { UNDRAWN_BYTES } from "@handback/protocol/link/terminal";
import { afterEach, beforeEach, expect, test } from "vitest";
import { exitFolder } from "../sessions/endings.ts";
import { type Paths, relayPaths } from "../store/paths.ts";
import { connectToKeeper, type KeeperPeer, requireKeeper, startKeeper } from "./client.ts";
import type { ProgramStatus, RelayMethods, ViewerMethods } from "./contract.ts";

const BUILT_KEEPER = fileURLToPath(new URL("../../dist/keeper.js", import.meta.url));

let paths: Paths;
let keeper: KeeperPeer;
let mcpUrl: string;
let statuses: ProgramStatus[];
let peers: KeeperPeer[];

async function becomeRelay(peer: KeeperPeer) {
  keeper = peer;
  peers.push(peer);
  peer.serve<RelayMethods>({
    status: ({ status }) => void statuses.push(status),
    conversation: () => {},
    exited: () => {},
    mcp: ({ id, body }) => ({ status: 200, headers: {}, body: `${id} sent ${body}` }),
  });
  const adopted = await peer.call("adopt", null);
  mcpUrl = adopted.mcpUrl;
  return adopted.live;
}

beforeEach(async () => {
  paths = relayPaths(mkdtempSync(join(tmpdir(), "keeper-")));
  statuses = [];
  peers = [];
  await becomeRelay(await startKeeper(paths, BUILT_KEEPER));
});

afterEach(async () => {
  for (const id of await keeper.call("list", null)) await keeper.call("stop", { id });
  for (const peer of peers) peer.close();
  rmSync(paths.home, { recursive: true });
});

async function spawn(script: string, id: string = randomUUID(), more = {}) {
  const environment = { PATH: "/usr/bin:/bin" };
  const place = { folder: paths.home, environment, key: `key-${id}`, files: { "secret.txt": "secret" } };
  await keeper.call("spawn", { id, program: "/bin/bash", args: ["-c", script], rules: {}, ...place, ...more });
  return id;
}

async function exitOf(id: string) {
  const file = exitFolder(paths).file(id);
  await expect.poll(() => file.read()).toBeDefined();
  return file.read();
}

async function watch(id: string, { draws = true } = {}) {
  const peer = await requireKeeper(paths);
  const seen = { sinceReset: "", bytes: 0, resets: 0, hasEnded: false };
  peers.push(peer);
  peer.serve<ViewerMethods>({
    reset: () => void Object.assign(seen, { sinceReset: "", resets: seen.resets + 1 }),
    ended: () => void Object.assign(seen, { hasEnded: true }),
  });
  const decoder = new StringDecoder();
  peer.onBytes = (bytes) => {
    seen.sinceReset = (seen.sinceReset + decoder.write(bytes)).slice(-100_000);
    seen.bytes += bytes.length;
    if (draws) peer.tell("drawn", { amount: bytes.length });
  };
  await peer.call("watch", { id });
  return { peer, seen, text: () => seen.sinceReset };
}

function post(headers: Record<string, string>, body = "hello") {
  return new Promise<{ status?: number; text: string }>((resolve, reject) => {
    const request = httpRequest(mcpUrl, { method: "POST", headers }, async (response) => {
      resolve({ status: response.statusCode, text: (await response.toArray()).join("") });
    });
    request.on("error", reject).end(body);
  });
}

const written = (name: string) =>
  existsSync(join(paths.home, name)) ? readFileSync(join(paths.home, name), "utf8") : "";

test("a command's id spawns once, even after its process has ended", async () => {
  const id = await spawn("echo run >> runs.txt; exit 3");
  await spawn("echo again >> runs.txt", id);
  expect(await exitOf(id)).toMatchObject({ how: "exited", exitCode: 3 });
  await spawn("echo again >> runs.txt", id);
  expect(await keeper.call("list", null)).toEqual([]);
  expect(written("runs.txt")).toBe("run\n");
});

test("the last bytes before an exit are never lost", async () => {
  const ids = await Promise.all(Array.from({ length: 20 }, () => spawn("seq 1 5000; printf 'the end'")));
  for (const id of ids) expect((await exitOf(id))?.lastOutput.slice(-17)).toBe("4999\n5000\nthe end");
});

test("a character split across two reads survives", async () => {
  const id = await spawn("stty -echo; printf 'a\\xe4\\xb8'; read; printf '\\x96b'; read");
  const viewer = await watch(id);
  await expect.poll(viewer.text).toContain("a");
  viewer.peer.tell("type", { text: "\r" });
  await expect.poll(viewer.text).toContain("a世b");
});

test("queries are answered once, by the keeper, and no viewer sees them", async () => {
  const ask = String.raw`printf '\e[c\e]7501;?\e\\\e]7501;state=blocked:kind=permission\e\\asked'`;
  const id = await spawn(`stty raw -echo; printf ready; read -n1; ${ask}; read -r -d . got; printf %s "$got" > got`);
  const viewers = [await watch(id), await watch(id)];
  await expect.poll(viewers[0].text).toContain("ready");
  viewers[0].peer.tell("type", { text: "x" });
  for (const viewer of viewers) await expect.poll(viewer.text).toContain("readyasked");
  viewers[0].peer.tell("type", { text: "." });
  await exitOf(id);
  expect(written("got")).toBe("\x1b[?1;2c\x1b]7501;?\x1b\\");
  expect(statuses).toEqual([{ state: "blocked", kind: "permission" }]);
});

test("a viewer that stops drawing slows nobody, is sent a bounded amount, and later gets the screen", async () => {
  const id = await spawn(`read; yes ${"x".repeat(100)} | head -c ${3 * UNDRAWN_BYTES}; echo; echo flood over; read`);
  const [slow, quick] = [await watch(id, { draws: false }), await watch(id)];
  quick.peer.tell("type", { text: "\r" });
  await expect.poll(quick.text).toContain("flood over");
  await slow.peer.call("list", null);
  expect(slow.seen.bytes).toBeLessThan(1.1 * UNDRAWN_BYTES);
  expect(slow.text()).not.toContain("flood over");

  slow.peer.tell("drawn", { amount: slow.seen.bytes });
  await expect.poll(slow.text).toContain("flood over");
  expect(slow.seen.resets).toBe(2);
});

test("endless output and a viewer that never reads leave memory flat, and other terminals responsive", async () => {
  const flood = `while yes ${"x".repeat(100)} | head -c 1000000; do printf . >> megabytes; done`;
  const id = await spawn(`echo $PPID > keeper.pid; ${flood}`);
  const stalled = connect(paths.keeperSocket).pause();
  stalled.write(`${JSON.stringify({ type: "call", name: "watch", input: { id } })}\n`);
  const megabytesAfter = async (printed: number) => {
    await expect.poll(() => written("megabytes").length, { timeout: 100_000 }).toBeGreaterThanOrEqual(printed);
    return Number(execFileSync("ps", ["-o", "rss=", "-p", written("keeper.pid").trim()])) / 1024;
  };
  const warm = await megabytesAfter(20);

  const other = await watch(await spawn("read line; echo got $line; read"));
  other.peer.tell("type", { text: "through\r" });
  await expect.poll(other.text).toContain("got through");
  // Were the output kept anywhere, memory would grow by at least as much as was printed.
  expect((await megabytesAfter(written("megabytes").length + 50)) - warm).toBeLessThan(30);
  stalled.destroy();
}, 240_000);

test("a resize reaches the program, and redraws every viewer", async () => {
  const id = await spawn("read; stty size; read");
  const [one, other] = [await watch(id), await watch(id)];
  one.peer.tell("resize", { columns: 90, rows: 20 });
  one.peer.tell("type", { text: "\r" });
  await expect.poll(other.text).toContain("20 90");
  expect(other.seen.resets).toBe(2);
});

test("a stop ends all that the session started, however it has hidden, and leaves other sessions alone", async () => {
  const bystander = await spawn("read");
  symlinkSync(process.execPath, join(paths.home, "node"));
  const daemon = `child_process.spawn("sleep", ["600"], { detached: true, stdio: "ignore" })`;
  const id = await spawn(`
    ./node -e 'const child = ${daemon}; child.unref(); console.log(String(child.pid))' >> pids
    env -i /bin/sleep 600 & echo $! >> pids
    trap '' TERM HUP; sleep 600 & echo $! >> pids
    touch ready; wait`);
  await expect.poll(() => existsSync(join(paths.home, "ready"))).toBe(true);
  const pids = written("pids").trim().split("\n");
  expect(pids.filter(isAlive)).toHaveLength(3);

  await keeper.call("stop", { id });
  expect(pids.filter(isAlive)).toEqual([]);
  expect(exitFolder(paths).file(id).read()?.how).toBe("stopped");
  expect(await keeper.call("list", null)).toEqual([bystander]);
});

test("a key and private files last exactly as long as their process", async () => {
  const id = await spawn("read");
  const own = { authorization: `Bearer key-${id}` };
  expect(statSync(join(paths.runs, id, "secret.txt")).mode & 0o777).toBe(0o600);
  expect(await post(own)).toEqual({ status: 200, text: `${id} sent hello` });
  await keeper.call("stop", { id });
  expect((await post(own)).status).toBe(401);
  expect(existsSync(join(paths.runs, id))).toBe(false);
});

test("the MCP port refuses a missing key, a foreign Host or Origin, and an oversized body", async () => {
  const own = { authorization: `Bearer key-${await spawn("read")}` };
  expect((await post({})).status).toBe(401);
  expect((await post({ authorization: "Bearer guess" })).status).toBe(401);
  expect((await post({ ...own, host: "example.com" })).status).toBe(403);
  expect((await post({ ...own, origin: "https://example.com" })).status).toBe(403);
  expect((await post({ ...own, "content-length": String(LIMITS.messageBytes + 1) }, "")).status).toBe(413);
});

test("a new relay adopts the processes, hears their status, and gets the call that waited for it", async () => {
  const id = await spawn(String.raw`printf '\e]7501;state=working\e\\'; read`);
  await expect.poll(() => statuses).toHaveLength(1);
  keeper.close();
  await keeper.closed;
  const waiting = post({ authorization: `Bearer key-${id}` });
  expect((await post({})).status).toBe(401);

  expect(await becomeRelay((await connectToKeeper(paths)) as KeeperPeer)).toEqual([id]);
  expect(statuses).toEqual([{ state: "working" }, { state: "working" }]);
  expect((await waiting).text).toBe(`${id} sent hello`);
});

function isAlive(pid: string) {
  const states = execFileSync("ps", ["-A", "-o", "pid=,stat="], { encoding: "utf8" });
  return new RegExp(`^ *${pid} +[^Z ]`, "m").test(states);
}

function spawnWithServer(script: string, screen: string) {
  const id = randomUUID();
  const link = join(paths.home, id);
  const server = { args: ["-c", script, link], link, screenArgs: ["-c", screen] };
  return spawn("echo alone", id, { server });
}

test("a program runs alone if its server fails, or leaves its socket within reach", async () => {
  for (const script of ["exit 1", 'touch "$0"; exec sleep 600']) {
    expect((await exitOf(await spawnWithServer(script, "echo connected"))).lastOutput.trim()).toBe("alone");
  }
});

test("a screen ends with its server", async () => {
  const server = 'ln -s socket "$0"; until test -e shown; do sleep 0.05; done';
  const id = await spawnWithServer(server, "echo connected; touch shown; exec sleep 600");
  expect(await exitOf(id)).toMatchObject({ how: "exited", lastOutput: expect.stringContaining("connected") });
});

test("a session whose server is still starting takes a size, and can be stopped", async () => {
  const id = await spawnWithServer('until test -e go; do sleep 0.05; done; ln -s socket "$0"; sleep 600', "stty size");
  const stopped = await spawnWithServer("exec sleep 600", "echo connected");
  await keeper.call("stop", { id: stopped });
  expect(await exitOf(stopped)).toMatchObject({ how: "stopped", lastOutput: "" });
  const { peer } = await watch(id);
  await peer.call("resize", { columns: 50, rows: 20 });
  writeFileSync(join(paths.home, "go"), "");
  expect((await exitOf(id)).lastOutput).toContain("20 50");
});
