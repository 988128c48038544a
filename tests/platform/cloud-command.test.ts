import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { version } from "../../package.json";
import { addOwner } from "../support/beside-server.ts";
import { createEmptyDatabase, createTestDatabase } from "../support/postgres.ts";
import { outputOf } from "../support/program.ts";
import { findFreePort } from "../support/scratch.ts";
import { prepareSystem, type System, type SystemOptions } from "../support/system.ts";

const EMAIL = "owner@example.com";
const PASSWORD = "a long enough password";

async function prepare(options?: SystemOptions) {
  const system = await prepareSystem(options);
  onTestFinished(system.stop);
  return system;
}

const createOwner = (system: System) => outputOf(system.cloud(["admin", "create-user", EMAIL], { input: PASSWORD }));
const oneLine = (pattern: string) => expect.stringMatching(new RegExp(`^.*${pattern}.*\\n$`));

/** Live processes. One that has ended but was not yet collected does not count. */
function processes() {
  const table = execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8" });
  const rows = table
    .trim()
    .split("\n")
    .map((row) => row.trim().split(/\s+/));
  return rows
    .filter(([, , state]) => !state.startsWith("Z"))
    .map(([pid, parent, , ...args]) => ({ pid: Number(pid), parent: Number(parent), command: args.join(" ") }));
}

const childrenOf = (system: System) => processes().filter(({ parent }) => parent === system.pid());
const relayOf = (system: System) => childrenOf(system).find(({ command }) => command.endsWith("handback.js run"))?.pid;

async function listTools(system: System, token: string) {
  const response = await fetch(`${system.url}/api/mcp`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${token}`,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }),
  });
  return response.status;
}

for (const queue of ["postgres", "redis"] as const) {
  test.for([
    ["SIGINT", 0],
    ["SIGKILL", null],
  ] as const)(
    `%s with the ${queue} queue ends every process, and the next start finds the data`,
    { tags: queue === "redis" ? ["services"] : [] },
    async ([signal, code]) => {
      const system = await prepare({ queue });
      await system.start();
      expect(system.firstRunLink).toMatch(new RegExp(`^${system.url}/welcome#[\\w-]{43}$`));
      const { token } = await addOwner(system, { email: EMAIL });
      const children = childrenOf(system);
      const commands = children.map(({ command }) => command).join("\n");
      expect(commands).toContain("postgres");
      expect(/(redis|valkey)-server/.test(commands)).toBe(queue === "redis");
      expect(relayOf(system)).toBeDefined();

      expect(await system.halt(signal)).toMatchObject({ code, stderr: expect.not.stringContaining('"level"') });
      await expect.poll(() => processes().filter(({ pid }) => children.some((child) => child.pid === pid))).toEqual([]);

      await system.start();
      expect(system.firstRunLink).toBe(system.url);
      expect((await fetch(`${system.url}/readyz`)).status).toBe(200);
      expect(await listTools(system, token)).toBe(200);
    },
  );
}

test("a start right after kill -9 of the server and its Postgres recovers, and a crashed relay is replaced", async () => {
  const system = await prepare();
  await createOwner(system);
  await system.start();
  const code = await outputOf(system.cloud(["admin", "pair-code", EMAIL]));
  await outputOf(system.handback(["pair", "--", system.url, code]));
  // Each look is a process, which takes the processor from what it waits for.
  const connects = () => expect.poll(async () => (await system.handback(["status"])).code, { interval: 500 }).toBe(0);
  await connects();

  const record = readFileSync(join(system.home, "cloud/postgres/data/postmaster.pid"), "utf8");
  process.kill(Number.parseInt(record, 10), "SIGKILL");
  await system.restart("SIGKILL");
  await connects();

  const crashed = relayOf(system) as number;
  process.kill(crashed, "SIGKILL");
  await expect.poll(() => relayOf(system) ?? crashed).not.toBe(crashed);
  await connects();
});

test("a second start on the same home says so and leaves the first alone", async () => {
  const system = await prepare({ args: ["up", "--no-relay", "--json"] });
  await system.start();
  expect(relayOf(system)).toBeUndefined();
  expect(await system.cloud(["up"])).toMatchObject({ code: 1, stderr: oneLine("already running") });
  expect((await fetch(`${system.url}/readyz`)).status).toBe(200);
  expect(statSync(join(system.home, "cloud/secrets")).mode & 0o077).toBe(0);
  expect(JSON.parse((await system.halt())?.stdout ?? "")).toMatchObject({ firstRun: true, home: system.home });
});

test("a taken port is named before any service is started", async () => {
  const system = await prepare();
  const squatter = createServer().listen(system.port, "127.0.0.1");
  onTestFinished(() => void squatter.close());
  await once(squatter, "listening");
  expect(await system.cloud(["up"])).toEqual({ code: 1, stdout: "", stderr: oneLine(`Port ${system.port} .* PORT`) });
  expect(existsSync(join(system.home, "cloud/postgres"))).toBe(false);
});

test("an unreachable DATABASE_URL gets one message, without the password", async () => {
  const address = `127.0.0.1:${await findFreePort()}`;
  const system = await prepare({ environment: { DATABASE_URL: `postgresql://owner:hunter2@${address}/handback` } });
  const result = await system.cloud(["up"]);
  expect(result).toEqual({ code: 1, stdout: "", stderr: oneLine(`DATABASE_URL at ${address}`) });
  expect(result.stderr).not.toContain("hunter2");
});

test("on a superuser's DATABASE_URL, several migrate at once and serve says how to make an account", async () => {
  const database = await createEmptyDatabase();
  onTestFinished(database.drop);
  const system = await prepare({ args: ["serve"], environment: { DATABASE_URL: database.superuserUrl } });
  const runs = await Promise.all([1, 2, 3].map(() => outputOf(system.cloud(["migrate", "--json"]))));
  expect(runs.filter((run) => JSON.parse(run).applied.length > 0)).toHaveLength(1);

  await system.start();
  await expect.poll(system.output).toContain("admin create-user");
  await createOwner(system);
  expect(await listTools(system, await outputOf(system.cloud(["admin", "create-token", EMAIL])))).toBe(200);
});

test("admin commands with no server take turns at the private Postgres, and refuse bad input in a line", async () => {
  const system = await prepare();
  await createOwner(system);
  const [token, twice, unknown, empty] = await Promise.all([
    system.cloud(["admin", "create-token", " Owner@Example.com", "--json"]),
    system.cloud(["admin", "create-user", EMAIL], { input: `${PASSWORD}\r\n` }),
    system.cloud(["admin", "pair-code", "other@example.com"]),
    system.cloud(["admin", "create-user", "other@example.com"]),
  ]);
  expect(JSON.parse(token.stdout)).toEqual({ token: expect.any(String) });
  expect(twice).toEqual({ code: 1, stdout: "", stderr: oneLine("already") });
  expect(unknown).toEqual({ code: 1, stdout: "", stderr: oneLine("other@example.com") });
  expect(empty).toEqual({ code: 1, stdout: "", stderr: oneLine("standard input") });
  expect(existsSync(join(system.home, "cloud/postgres/data/postmaster.pid"))).toBe(false);
});

test("admin resets a password and two-factor, and names an account that is not there", async () => {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  const system = await prepare({ environment: { DATABASE_URL: database.url } });
  await addOwner(system, { email: EMAIL });
  const reset = (input: string) => system.cloud(["admin", "reset-password", EMAIL], { input });
  expect(await reset("short\n")).toEqual({ code: 1, stdout: "", stderr: oneLine("at least 8") });
  expect(await outputOf(reset("another password\r\n"))).toContain("Set the new password");
  expect(await outputOf(system.cloud(["admin", "reset-two-factor", EMAIL]))).toContain("handback keys");
  const unknown = await system.cloud(["admin", "reset-two-factor", "other@example.com"]);
  expect(unknown).toEqual({ code: 1, stdout: "", stderr: oneLine("other@example.com") });
});

test("admin lists, names, disables, readdresses and deletes accounts, in any letter case", async () => {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  const system = await prepare({ environment: { DATABASE_URL: database.url } });
  await addOwner(system, { email: EMAIL });
  const admin = (words: string) => system.cloud(["admin", ...words.split(" ")]);
  const json = async (words: string) => JSON.parse(await outputOf(admin(`${words} --json`)));
  expect(await json("set-email Owner@Example.com New@Example.com")).toEqual({ email: "new@example.com" });
  expect(await json("remove-inviter NEW@example.com")).toEqual({ isInviter: false });
  expect(await json("disable-user NEW@example.com")).toEqual({ isDisabled: true });
  expect(await outputOf(admin("list-users"))).toBe('new@example.com  [disabled]  "owner"');
  await Promise.all([json("add-inviter new@example.com"), json("enable-user new@example.com")]);
  expect(await json("list-users")).toMatchObject({ users: [{ isInviter: true, isDisabled: false }] });
  const deleted = { code: 0, stdout: '{"deletedWorkspaces":["Personal"]}\n', stderr: "" };
  expect(await admin("delete-user NEW@example.com --json")).toEqual(deleted);
  expect(await admin("delete-user new@example.com")).toEqual({ code: 1, stdout: "", stderr: oneLine("no account") });
});

test("--version and --help need no data folder", async () => {
  const system = await prepare();
  expect(await outputOf(system.cloud(["--version"]))).toBe(version);
  expect(await outputOf(system.cloud(["--help"]))).toContain("Examples:");
  expect(existsSync(system.home)).toBe(false);
});
