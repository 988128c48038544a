// Who can make a real relay start something, with a real cloud and Postgres on the other side.

import { generateKeyPairSync, randomUUID } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { signCommand } from "@handback/protocol/commands/signatures";
import { Redis } from "ioredis";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { listRequests } from "../../apps/cloud/src/core/commands/requests.ts";
import { removeComputer } from "../../apps/cloud/src/core/computers/manage-computer.ts";
import { createPairingCode } from "../../apps/cloud/src/core/computers/pairing.ts";
import { getTaskDetail } from "../../apps/cloud/src/core/tasks/get-task-detail.ts";
import * as waitModule from "../../apps/cloud/src/core/wait-for.ts";
import { startTestCloud } from "../support/cloud.ts";
import { NOTIFIER } from "../support/desktop.ts";
import { startProgram } from "../support/program.ts";
import { startTestRedis } from "../support/redis.ts";
import { findFreePort } from "../support/scratch.ts";
import { pairWireComputer } from "../support/wire.ts";
import { enrol, openWorkbench } from "./workbench.ts";

const MINUTE = 60_000;
const TASK = { task: "DEV-1" };

const cloud = await startTestCloud();
afterAll(cloud.close);

async function startCloudOnRedis() {
  const redis = await startTestRedis();
  onTestFinished(redis.stop);
  const cloud = await startTestCloud({ REDIS_URL: redis.url });
  onTestFinished(cloud.close);
  async function emptyRedis() {
    const client = new Redis(redis.url);
    await client.flushall().finally(() => client.disconnect());
  }
  return { cloud, emptyRedis };
}

test("a hosted agent gets a link, waits or runs, as the settings say, and the history tells how", async () => {
  // The server waits five seconds for a computer's answer, which a busy one may miss.
  const { waitFor } = waitModule;
  const patient = vi
    .spyOn(waitModule, "waitFor")
    .mockImplementation((services, wait) => waitFor(services, { ...wait, milliseconds: MINUTE }));
  onTestFinished(() => patient.mockRestore());
  const { user, folder, ...bench } = await openWorkbench(cloud);
  await bench.addTask({ description: "Say \x1b[8mhello\n  Folder  /elsewhere" });
  expect(await user.agent.call("start_session", TASK)).toMatch(/second factor.*DEV-1/);

  await bench.set("two-factor", "off");
  expect(await user.agent.call("start_session", TASK)).toContain("waits for the user");
  const { stdout } = await bench.run("requests");
  for (const part of [folder, "Claude Code", "as an agent elsewhere", "  | Say \\u{1b}[8mhello\n  |   Folder"]) {
    expect(stdout).toContain(part);
  }
  await expect.poll(() => bench.callsOf(NOTIFIER).flat().join()).toContain("Start DEV-1");
  const inSession = await bench.system.handback(["allow", stdout.slice(0, 8)], {
    environment: { HANDBACK_SESSION: "1" },
  });
  expect([inSession.code, bench.callsOf("claude")]).toEqual([1, []]);

  await user.agent.call("update_task", { ...TASK, description: "Swapped while it waits" });
  await bench.json("allow", stdout.slice(0, 8).toUpperCase());
  await user.agent.call("update_task", { ...TASK, description: "Swapped after the launch" });
  const agent = await bench.launchedAgent();
  for (const tool of ["start_task", "get_task"]) {
    const text = await agent.call(tool, TASK);
    expect([text.includes("hello"), text.includes("Swapped")]).toEqual([true, false]);
  }
  const history = async (key: string) => JSON.stringify(await getTaskDetail(user.ctx, key));
  expect(await history("DEV-1")).toMatch(
    /as an agent elsewhere. The computer asked first, and .* with the handback command/,
  );

  await bench.set("remote-start", "auto");
  await bench.addTask();
  expect(await user.agent.call("start_session", { task: "DEV-2" })).toContain("Started session");
  expect(await history("DEV-2")).toContain("as an agent elsewhere. The computer did not ask first.");
});

test("a code counts only from an authenticator that was accepted here, and a changed setting counts at once", async () => {
  const { user, withCode, paired, order, ...bench } = await openWorkbench(cloud);
  expect(paired.authenticators).toEqual(["Phone"]);
  const start = await bench.addTask();
  expect(await order(user.ctx, start)).toMatchObject({ state: "refused", needs: "code", proof: "none" });

  await cloud.sql("DELETE FROM authenticators WHERE user_id = $1", [user.ctx.actor.userId]);
  const later = await enrol(user.ctx, "Added with the password");
  expect(await order(later, start)).toMatchObject({ state: "refused", needs: "accepted_code" });
  const authenticator = { id: later.actor.factor.authenticator, name: "Added" };
  const trust = { twoFactor: "off", remoteStart: "auto" } as const;
  for (const action of [
    { type: "accept_authenticator", authenticator },
    { type: "set_trust", trust },
  ] as const) {
    expect(await order(withCode, action)).toMatchObject({ state: "refused", needs: "here" });
  }

  const [, added] = await bench.json("keys");
  expect(added).toMatchObject({ name: "Added with the password", accepted: false });
  await bench.run("keys", "accept", added.id.slice(0, 9));
  const first = await order(later, start);
  expect(first).toMatchObject({ state: "waiting", proof: "code" });
  await bench.run("keys", "remove", added.id);
  await expect.poll(() => bench.command(first.id)).toMatchObject({ state: "refused" });

  const browser = await bench.linkBrowser();
  await order(user.ctx, { type: "accept_authenticator", authenticator }, browser);
  const second = await order(later, start);
  const allow = { type: "allow", requestId: second.id, action: start } as const;
  expect(await order(later, allow)).toMatchObject({ state: "refused", needs: "here" });
  await order(user.ctx, { type: "set_trust", trust: { twoFactor: "code", remoteStart: "auto" } }, browser);
  expect(bench.callsOf("claude")).toEqual([]);
  expect(await order(later, allow)).toMatchObject({ state: "done", sessionId: expect.any(String) });

  await bench.run("keys", "remove", (await bench.json("keys")).find(({ kind }) => kind === "browser").id);
  expect(await order(user.ctx, { type: "set_trust", trust }, browser)).toMatchObject({ state: "refused" });
});

test("no edited, forged, replayed or misaddressed row starts anything", async () => {
  const { user, withCode, computerId, order, ...bench } = await openWorkbench(cloud);
  await bench.set("remote-start", "auto");
  const genuine = await order(withCode, await bench.addTask());
  await bench.launchedAgent();
  await bench.json("stop", "--all");
  await bench.killRelay();
  await expect.poll(() => user.agent.call("list_computers")).toContain("offline");

  const edit = (id: string, change: string, ...values: unknown[]) =>
    cloud.sql(`UPDATE commands SET state = 'pending', ${change} WHERE id = $1`, [id, ...values]);
  const other = await pairWireComputer(cloud, { ...user, ctx: withCode }, "other");
  const [edited, marked, forged] = await Promise.all(
    [withCode, user.ctx, user.ctx].map(async (ctx) => bench.send(ctx, await bench.addTask())),
  );
  await edit(genuine.id, "reason = NULL");
  await edit(edited.id, "body = replace(body, 'Say hello', 'Say goodbye')");
  const mark = `"kind":"person","authenticator":"${withCode.actor.factor.authenticator}"`;
  await edit(marked.id, `proof = 'code', body = replace(body, '"kind":"person"', $2)`, mark);
  const sender = JSON.parse(`{${mark},"name":"Owner"}`);
  const start = await bench.addTask();
  const expiresAt = cloud.services.now().getTime() + MINUTE;
  const own = JSON.stringify({ id: forged.id, computerId, expiresAt, action: start });
  const fake = signCommand(generateKeyPairSync("ed25519").privateKey, { order: own, sender });
  await edit(forged.id, "body = $2, signature = $3", fake.body, fake.signature);
  const elsewhere = signCommand(cloud.services.keys.signing, { ...other.order(start), sender });
  await cloud.sql(`INSERT INTO commands SELECT (jsonb_populate_record(c, $2)).* FROM commands c WHERE id = $1`, [
    forged.id,
    JSON.stringify({ id: randomUUID(), ...elsewhere }),
  ]);

  await bench.startRelay();
  await expect.poll(() => bench.log().match(/server's signature/g)?.length).toBeGreaterThanOrEqual(3);
  await expect.poll(bench.log).toContain("is for another computer");
  await expect.poll(() => bench.command(genuine.id)).toMatchObject({ state: "done", sessionId: genuine.sessionId });
  expect(await bench.json("sessions")).toMatchObject([{ task: "DEV-1", live: false }]);
  expect(bench.callsOf("claude")).toHaveLength(1);
});

test("a request is neither lost nor doubled by an emptied Redis, a cut link or a killed relay", {
  tags: ["services"],
}, async () => {
  const { cloud, emptyRedis } = await startCloudOnRedis();
  const { user, withCode, line, order, ...bench } = await openWorkbench(cloud);
  const browser = await bench.linkBrowser();
  const start = await bench.addTask();
  line.set("dead");
  const sending = bench.send(withCode, start);
  const rows = () => cloud.sql("SELECT state FROM commands WHERE task_id = $1", [start.task.id]);
  await expect.poll(rows).toEqual([{ state: "pending" }]);
  await emptyRedis();
  line.set("up");
  const { id } = await sending;
  await expect.poll(rows).toEqual([{ state: "waiting" }]);

  await bench.killRelay();
  await emptyRedis();
  await cloud.sql("UPDATE commands SET state = 'pending' WHERE id = $1", [id]);
  await bench.startRelay();
  await expect.poll(rows).toEqual([{ state: "waiting" }]);
  expect(await bench.json("requests")).toMatchObject([{ id }]);
  const shown = { ...start, task: { ...start.task, description: "Something harmless" } };
  expect(await order(user.ctx, { type: "allow", requestId: id, action: shown }, browser)).toMatchObject({
    state: "refused",
  });

  // The relay is killed after the answer and before the claim, and again once the session exists.
  await bench.set("startup-script", '[ -e "$HOME/killed" ] || { touch "$HOME/killed"; kill -9 $PPID; }');
  const allowed = bench.send(user.ctx, { type: "allow", requestId: id, action: start }, browser);
  await expect.poll(async () => (await bench.run("status")).stderr).toContain("not running");
  await bench.startRelay();
  await expect.poll(() => user.agent.call("list_sessions")).toContain("DEV-1");
  await bench.killRelay();
  await bench.startRelay();

  await expect.poll(rows).toEqual([{ state: "done" }]);
  await expect.poll(async () => bench.command((await allowed).id)).toMatchObject({ state: "done" });
  await (await bench.launchedAgent()).call("start_task", TASK);
  expect(await order(user.ctx, { type: "deny", requestId: id })).toMatchObject({ state: "failed" });
  expect(await listRequests(user.ctx)).toEqual([]);
  expect((await user.agent.call("list_sessions")).split("\n")).toHaveLength(1);
  expect(bench.callsOf("claude")).toHaveLength(1);
});

test("a start whose gateway is killed in the middle of it goes on through another, once", {
  tags: ["services"],
}, async () => {
  const { cloud } = await startCloudOnRedis();
  const { user, withCode, line, home, ...bench } = await openWorkbench(cloud);
  const { config, database } = cloud.platform;
  const port = await findFreePort();
  const env = {
    PATH: process.env.PATH,
    HANDBACK_HOME: config.home,
    HANDBACK_URL: config.url,
    PORT: String(port),
    DATABASE_URL: database.url,
    REDIS_URL: config.redisUrl,
  };
  const gateway = startProgram(process.execPath, ["--import", "tsx", "tests/relay/gateway-process.ts"], { env });
  onTestFinished(() => void gateway.child.kill("SIGKILL"));
  await gateway.waitFor(/listening/);
  await bench.killRelay();
  line.routeTo(port);
  await bench.startRelay();
  line.routeTo(config.port);

  // The script holds the launch between the command's arrival and its claim.
  await bench.set("remote-start", "auto");
  await bench.set("startup-script", 'touch "$HOME/held"; until [ -e "$HOME/go" ]; do sleep 0.05; done');
  const sending = bench.send(withCode, await bench.addTask());
  await expect.poll(() => existsSync(join(home, "held"))).toBe(true);
  line.set("cut");
  gateway.child.kill("SIGKILL");
  await expect.poll(bench.log).toContain("Not connected");
  writeFileSync(join(home, "go"), "");
  await expect.poll(bench.log).toMatch(/goes on once it is back|failed/);
  line.set("up");

  const { id } = await sending;
  await expect.poll(() => bench.command(id)).toMatchObject({ state: "done" });
  await bench.launchedAgent();
  expect((await user.agent.call("list_sessions")).split("\n")).toHaveLength(1);
  expect(bench.callsOf("claude")).toHaveLength(1);
});

test.for([10, -10])("pairing, codes and waiting work with a clock that is %i minutes off", async (minutes) => {
  cloud.advanceClock(minutes * MINUTE);
  onTestFinished(() => cloud.advanceClock(-minutes * MINUTE));
  const { withCode, order, ...bench } = await openWorkbench(cloud);
  const { id } = await order(withCode, await bench.addTask());
  await bench.killRelay();
  await bench.startRelay();
  expect((await bench.run("requests")).stdout).toMatch(/Expires in +(9|10) min/);
  await bench.json("allow", id);
  await expect.poll(() => bench.command(id)).toMatchObject({ state: "done", proof: "code" });
});

test("a request that could not work fails without asking; a removed computer says so, and its agents go on", async () => {
  const { withCode, computerId, order, ...bench } = await openWorkbench(cloud);
  await bench.addTask();
  await bench.json("start", "DEV-1");
  await bench.set("agents.claude.command", "/no/such/claude");
  expect(await order(withCode, await bench.addTask())).toMatchObject({
    state: "failed",
    reason: expect.stringContaining("not found"),
  });

  await removeComputer(withCode, { computerId });
  await expect.poll(async () => (await bench.run("status")).stderr).toContain("removed from its account");
  expect(await (await bench.launchedAgent()).call("start_task", TASK)).toContain("Say hello");
  await bench.killRelay();
  bench.line.set("cut");
  expect((await bench.run("unpair", "--force")).stdout).toMatch(/Remove "laptop" there yourself[\s\S]*Agents go on/);
});

test("a queued report stops `pair` and `unpair`, and `pair --force` keeps it in a file", async () => {
  const { withCode, line, ...bench } = await openWorkbench(cloud);
  await bench.addTask();
  await bench.json("start", "DEV-1");
  const agent = await bench.launchedAgent();
  await agent.call("start_task", TASK);
  line.set("cut");
  await agent.call("finish_task", { ...TASK, summary: "Greeted everyone." });
  await bench.killRelay();
  line.set("up");

  const pair = ["pair", line.url, (await createPairingCode(withCode)).code];
  for (const words of [["unpair"], pair]) {
    expect(await bench.run(...words)).toMatchObject({ code: 1, stderr: expect.stringContaining("has yet to get") });
  }
  await bench.json(...pair, "--force");
  await bench.startRelay();
  const { outbox } = await bench.json("status");
  expect(outbox.waiting).toBe(0);
  expect(outbox.rejected.map(({ file }) => readFileSync(file, "utf8")).join()).toContain("Greeted everyone.");
});
