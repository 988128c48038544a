// The relay's commands, and what becomes of a session's process, with a shell script in the CLI's place.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { makeClaudeCodeHome } from "../support/claude-code.ts";
import { BARE_PATH } from "../support/desktop.ts";
import { outputOf, startProgram } from "../support/program.ts";
import { makeRepository } from "../support/repository.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { BUILT_PROGRAMS, prepareSystem } from "../support/system.ts";
import { pairComputer, shareServer } from "./computer.ts";

/** Records how it was started, then answers each line with the terminal's size. */
const RECORDER = `#!/bin/sh
env > environment
printf '%s\\n' "$@" > arguments
echo $PPID > keeper.pid
echo $$ > own.pid
echo ready
while read -r line; do echo "got $line at $(stty size)"; done
`;

const server = await shareServer();

async function setUp() {
  const { folder } = makeRepository();
  const claude = { script: RECORDER };
  const user = makeClaudeCodeHome({ modelUrl: "http://127.0.0.1:1", trustedFolders: [folder], claude });
  const computer = await pairComputer(server, user.environment, folder);
  await computer.run("project", "set", "DEV", "isolate", "off");
  async function recorded(name: string) {
    await expect
      .poll(() => existsSync(join(folder, "own.pid")) && readFileSync(join(folder, "own.pid"), "utf8"))
      .toBeTruthy();
    return readFileSync(join(folder, name), "utf8");
  }
  return { ...computer, folder, user, recorded };
}

function isAlive(pid: string) {
  const states = execFileSync("ps", ["-A", "-o", "pid=,stat="], { encoding: "utf8" });
  return new RegExp(`^ *${pid.trim()} +[^Z ]`, "m").test(states);
}

test("one relay runs per home, however long its path, and a killed one is no obstacle", async () => {
  const HANDBACK_HOME = join(makeScratchFolder(), "a rather long folder name ".repeat(6).trim());
  const env = { HANDBACK_HOME, HOME: makeScratchFolder(), PATH: BARE_PATH };
  const handback = (...words: string[]) => {
    const program = startProgram(process.execPath, [BUILT_PROGRAMS.relay, ...words], { env });
    onTestFinished(() => void program.child.kill());
    return program;
  };
  const first = handback("run");
  await first.waitFor(/not paired/);
  first.child.kill("SIGKILL");
  await first.finished;

  const rivals = [handback("run"), handback("run")];
  const loser = await Promise.race(rivals.map(({ finished }) => finished));
  expect(loser).toMatchObject({ code: 3, stderr: expect.stringContaining("already running") });
  const status = await handback("status", "--json").finished;
  expect(status.code).toBe(1);
  expect(JSON.parse(status.stdout)).toMatchObject({ running: true, connected: false });
});

test("bad input to pair changes nothing, and says why", async () => {
  const system = await prepareSystem();
  const failure = async (...words: string[]) => (await system.handback(["pair", ...words])).stderr;
  expect(await failure("http://handback.example.com", "CODE")).toContain("Plain http is only for");
  expect(await failure("handback", "CODE")).toContain("is not a server's address");
  expect(await failure(system.url, "CODE", "--remote-start", "always")).toContain("refuse, ask, auto");
  expect(await failure(system.url, "CODE", "--remote-start", "auto")).toContain(`Could not reach ${system.url}`);
  expect(await outputOf(system.handback(["config", "get", "remote-start"]))).toBe("ask");
});

test("pairing in a terminal offers the trust settings, and a running relay follows at once", async () => {
  const computer = await setUp();
  const relay = computer.launchRelay();
  await relay.waitFor(/Connected to .* as laptop/);
  expect((await computer.run("pair", server.url, "WRONG-CODE")).code).toBe(1);

  const code = await computer.newPairingCode();
  const terminal = computer.inTerminal("pair", server.url, code, "--name", "tower");
  await expect.poll(terminal.screen).toContain("remote-start [ask]:");
  terminal.type("Auto\r");
  await expect.poll(terminal.screen).toContain("two-factor [code]:");
  terminal.type("\r");
  expect(await terminal.exited).toBe(0);

  await relay.waitFor(/Connected to .* as tower/);
  expect(await computer.json("status")).toMatchObject({ connected: true, computer: { name: "tower" } });
  expect(await computer.json("config", "list")).toMatchObject({ "remote-start": "auto", "two-factor": "code" });
  expect((await computer.json("open", "--no-browser")).url).toMatch(
    /\/link#computer=[\w-]+&secret=[\w-]+&identity=[\da-f-]+$/,
  );
});

test("a session gets the user's environment and arguments, and nothing of Handback's or an enclosing agent's", async () => {
  const { system, user, recorded, ...computer } = await setUp();
  await computer.addTask({ title: "--help $(touch owned) \u001b[31mred" });
  writeFileSync(join(user.home, "start.sh"), 'export FROM_SCRIPT="$PWD"\n');
  await outputOf(computer.run("config", "set", "startup-script", "~/start.sh"));
  await outputOf(computer.run("config", "set", "agents.claude.args", "--model opus"));
  const enclosing = { CLAUDECODE: "1", CLAUDE_CODE_ENTRYPOINT: "cli", HANDBACK_SECRET: "s", DATABASE_URL: "d" };
  computer.launchRelay({ ...enclosing, CLAUDE_CODE_USE_BEDROCK: "1" });
  await computer.json("start", "DEV-1");

  const environment = (await recorded("environment")).split("\n");
  expect(environment).toEqual(expect.arrayContaining(["CLAUDE_CODE_USE_BEDROCK=1", `FROM_SCRIPT=${computer.folder}`]));
  const names = environment.map((line) => line.split("=")[0]);
  for (const name of [...Object.keys(enclosing), "HANDBACK_HOME", "PORT"]) expect(names).not.toContain(name);
  expect(await recorded("arguments")).toMatch(
    /^--settings\n[^\n]*\n--model\nopus\n.*\nDEV-1 --help \$\(touch owned\) red\n/s,
  );
  expect((await computer.run("sessions")).stdout).not.toContain("\u001b");

  const [, HANDBACK_SESSION = ""] = environment.find((line) => line.startsWith("HANDBACK_SESSION="))?.split("=") ?? [];
  for (const words of [["config", "set", "remote-start", "auto"], ["open"], ["stop", "--all"], ["start", "DEV-1"]]) {
    const inside = await system.handback(words, { environment: { HANDBACK_SESSION } });
    expect(inside).toMatchObject({ code: 1, stderr: expect.stringContaining("does not run inside a session") });
  }

  const folder = join(system.home, "relay");
  for (const name of ["", ...readdirSync(folder, { recursive: true, encoding: "utf8" })]) {
    const mode = statSync(join(folder, name), { throwIfNoEntry: false })?.mode ?? 0;
    expect(mode & 0o077, name).toBe(0);
  }
});

test("attach and stop work with no relay, the keeper then leaves, and the next relay reports the stop", async () => {
  const { recorded, ...computer } = await setUp();
  await computer.addTask();
  computer.launchRelay();
  const { session } = await computer.json("start", "DEV-1");
  const keeper = await recorded("keeper.pid");
  await computer.haltRelay();

  const terminal = computer.inTerminal("attach", session.toUpperCase());
  await expect.poll(terminal.screen).toContain("ready");
  terminal.type("世界\r");
  await expect.poll(terminal.screen).toContain("got 世界 at 40 120");
  await computer.json("stop", session);
  expect(await terminal.exited).toBe(0);
  await expect.poll(() => isAlive(keeper)).toBe(false);

  expect(await computer.hosted("list_sessions")).toContain("starting");
  computer.launchRelay();
  await expect.poll(() => computer.hosted("list_sessions")).toContain("stopped");
});

test("sessions that go down with the keeper are reported, and their task can start again", async () => {
  const { system, recorded, ...computer } = await setUp();
  await computer.addTask();
  computer.launchRelay();
  await computer.json("start", "DEV-1");
  const agent = await recorded("own.pid");
  process.kill(Number(await recorded("keeper.pid")), "SIGKILL");

  await expect.poll(() => computer.hosted("list_sessions")).toContain("stopped");
  expect(isAlive(agent)).toBe(false);
  expect(readdirSync(join(system.home, "relay", "runs"))).toEqual([]);
  const { session } = await computer.json("start", "DEV-1");
  expect(await computer.latestSession()).toMatchObject({ session, live: true });
});

test("a start that a crash of the relay cut short is finished by the next relay, once", async () => {
  const { folder, recorded, ...computer } = await setUp();
  await computer.addTask();
  await computer.run("config", "set", "startup-script", "touch reached; until [ -e go ]; do sleep 0.05; done");
  computer.launchRelay();
  const start = computer.run("start", "DEV-1");
  await expect.poll(() => existsSync(join(folder, "reached"))).toBe(true);
  await computer.haltRelay("SIGKILL");
  writeFileSync(join(folder, "go"), "");
  expect((await start).code).toBe(1);

  computer.launchRelay();
  const agent = await recorded("own.pid");
  await computer.haltRelay("SIGKILL");
  await computer.launchRelay().waitFor(/Connected/);
  expect(await computer.json("sessions")).toMatchObject([{ state: "starting", live: true }]);
  expect(await recorded("own.pid")).toBe(agent);
});
