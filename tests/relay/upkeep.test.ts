// The relay as people keep it: installed from its server, run as a service, examined and read.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import express from "express";
import { expect, onTestFinished, test } from "vitest";
import { createRelayPackageRoute } from "../../apps/cloud/src/server/routes.ts";
import { NODE } from "../../apps/relay/src/installation.ts";
import { lastingProgram } from "../../apps/relay/src/service/lasting-program.ts";
import { type ClaudeCodeOptions, makeClaudeCodeHome } from "../support/claude-code.ts";
import { BARE_PATH } from "../support/desktop.ts";
import { startScriptedModel } from "../support/model/scripted-model.ts";
import { outputOf, startProgram } from "../support/program.ts";
import { makeRepository, taskWorktree } from "../support/repository.ts";
import { findFreePort, makeScratchFolder } from "../support/scratch.ts";
import { BUILT_PROGRAMS } from "../support/system.ts";
import { pairComputer, shareBuiltServer } from "./computer.ts";

const CLAUDE = {
  script: '#!/bin/sh\necho $$ > "$HOME/pid"\nexec sleep 600\n',
};

const server = await shareBuiltServer();

async function setUp(options: Partial<ClaudeCodeOptions> = {}) {
  const { folder } = makeRepository();
  const modelUrl = "http://127.0.0.1:1";
  const user = makeClaudeCodeHome({ modelUrl, trustedFolders: [folder], claude: CLAUDE, ...options });
  const computer = await pairComputer(server, user.environment, folder);
  const launch = (words: string[], env = computer.system.environment) => {
    const program = startProgram(process.execPath, [BUILT_PROGRAMS.relay, ...words], { env });
    onTestFinished(() => void program.child.kill());
    return program;
  };
  const problems = async (environment = {}) => {
    const { code, stdout } = await computer.system.handback(["doctor", "--json"], { environment });
    // Only Claude Code is installed here.
    const checks = JSON.parse(stdout).checks.filter(({ check }) => !["codex", "copilot", "pi"].includes(check));
    return { code, found: checks.filter(({ state }) => state !== "ok") };
  };
  return { ...computer, folder, user, launch, problems };
}

test("under a service manager's bare PATH the CLI is found through the profile, and outlives the service", async () => {
  const { user, system, launch, ...computer } = await setUp();
  await computer.addTask();
  const env = { HOME: user.home, SHELL: "/bin/bash", PATH: BARE_PATH, HANDBACK_HOME: system.home };
  const first = launch(["service", "run"], env);
  await first.waitFor(/Connected to/);
  const { session } = await computer.json("start", "DEV-1");
  const agent = () => Number(readFileSync(join(user.home, "pid"), "utf8"));
  await expect.poll(agent).toBeGreaterThan(0);

  const second = launch(["service", "run"], env);
  await second.waitFor(/Another relay is running/);
  first.child.kill("SIGKILL");
  await second.waitFor(/Connected to/);
  expect(process.kill(agent(), 0)).toBe(true);
  expect(await computer.latestSession()).toMatchObject({ session, live: true });
});

test("the service names this Node, program and home, logs why it cannot start, and leaves with its parent", async () => {
  const { user, system, launch, ...computer } = await setUp();
  const PATH = makeScratchFolder("tools");
  for (const tool of ["systemctl", "launchctl"]) {
    writeFileSync(join(PATH, tool), '#!/bin/sh\n[ "$1" != print ]\n', { mode: 0o755 });
  }
  const installed = await outputOf(system.handback(["service", "install", "--json"], { environment: { PATH } }));
  const { file } = JSON.parse(installed);
  expect(file.startsWith(user.home)).toBe(true);
  const { node, script } = lastingProgram(system.home, { node: NODE, script: BUILT_PROGRAMS.relay });
  for (const part of [node, script, system.home]) {
    expect(readFileSync(file, "utf8")).toContain(part);
  }

  const parent = startProgram("sleep", ["600"], {});
  onTestFinished(() => void parent.child.kill());
  const service = launch(["service", "run", "--parent", String(parent.child.pid)]);
  await service.waitFor(/Connected to/);
  parent.child.kill();
  expect((await service.finished).code).toBe(0);

  writeFileSync(join(system.home, "relay", "settings.json"), "{");
  expect((await computer.run("service", "run")).code).toBe(1);
  expect((await computer.run("logs", "--lines", "1")).stdout).toMatch(/could not start: .*settings.json is damaged/);
});

test("doctor passes a sound computer, and warns of a wrong clock", async () => {
  const { user, problems, ...computer } = await setUp();
  await computer.launchRelay().waitFor(/Connected to/);
  expect(await problems()).toEqual({ code: 0, found: [] });

  const slow = join(user.home, "slow.cjs");
  writeFileSync(slow, "const { now } = Date; Date.now = () => now() - 600_000;");
  expect(await problems({ NODE_OPTIONS: `--require ${slow}` })).toMatchObject({
    code: 0,
    found: [{ check: "clock", message: expect.stringContaining("10 minutes behind") }],
  });
});

test("doctor and a start refuse a CLI that is too old, until it is updated, and it is then asked no more", async () => {
  const { user, problems, ...computer } = await setUp();
  // A version manager's shim, which an update leaves as it is.
  const shim = '#!/bin/sh\n[ "$1" = --version ] || exec sleep 600\ntee -a "$HOME/asked" < "$HOME/version"\n';
  const install = (version: string) => writeFileSync(join(user.home, "version"), `${version} (Claude Code)\n`);
  writeFileSync(join(user.home, ".local/bin/claude"), shim);
  install("2.1.99");
  await computer.launchRelay().waitFor(/Connected to/);
  const message = "Claude Code 2.1.99 is too old for Handback, which needs 2.1.296 or later.";
  expect((await problems()).found).toEqual([{ check: "claude", state: "broken", message, mend: "claude update" }]);
  for (const _ of [1, 2, 3]) await computer.addTask();
  expect((await computer.run("start", "DEV-1")).stderr).toContain(`${message} To update it, run:\nclaude update`);

  install("2.1.296");
  for (const task of ["DEV-1", "DEV-2"]) await computer.json("start", task);
  expect(readFileSync(join(user.home, "asked"), "utf8").match(/2\.1\.296/g)).toHaveLength(1);

  install("2.1.99");
  writeFileSync(join(user.home, ".local/bin/claude"), `${shim}# Another file.\n`);
  expect((await computer.run("start", "DEV-3")).stderr).toContain(message);
});

test("a start and doctor blame a login shell that cannot be read, and not the CLI that only its PATH has", async () => {
  const { user, ...computer } = await setUp();
  writeFileSync(join(user.home, ".bash_profile"), "exit 3\n");
  await computer.addTask();
  await computer.launchRelay({ PATH: BARE_PATH }).waitFor(/Connected to/);
  const { stderr } = await computer.run("start", "DEV-1");
  expect(stderr).toContain("could not read your login shell's environment: /bin/bash ended with code 3");
  expect(stderr).not.toContain("To install it");
  const { stdout } = await computer.run("doctor");
  expect(stdout).toContain("could not read your login shell's environment");
  expect(stdout).not.toContain("npm install");
});

test("doctor names each fault, and its mends work as pasted", async () => {
  const { user, system, folder, problems, ...computer } = await setUp({ trustedFolders: [] });
  const paste = (line: string, cwd: string) =>
    execFileSync("/bin/sh", ["-c", line], { cwd, env: { ...user.environment, EDITOR: "cat" }, encoding: "utf8" });
  const moved = join(user.home, "it's $here");
  renameSync(folder, moved);
  await outputOf(computer.run("config", "set", "agents.claude.command", "/no/claude"));
  mkdirSync(join(system.home, "relay", "rejected"));
  writeFileSync(join(system.home, "relay", "rejected", "1.json"), "a report");

  const { code, found } = await problems();
  expect([code, ...found.map(({ check }) => check)]).toEqual([1, "link", "claude", "project DEV", "outbox"]);
  expect(found[0].mend).toMatch(/ run$/);
  expect(found.slice(1).map(({ mend }) => paste(mend, moved))[2]).toBe("a report");

  writeFileSync(join(moved, ".mcp.json"), '{"mcpServers":{"handback":{}}}');
  const [, clash, trust] = (await problems()).found;
  expect([clash.state, trust.state]).toEqual(["broken", "warning"]);
  expect(paste(clash.mend, "/")).toContain("mcpServers");
  writeFileSync(join(user.home, ".local/bin/claude"), "#!/bin/sh\npwd\n");
  expect(paste(trust.mend, "/")).toBe(`${moved}\n`);
});

test("logs prints the last lines, follows new ones, and passes no control character to the terminal", async () => {
  const home = makeScratchFolder();
  const log = join(home, "relay", "relay.log");
  mkdirSync(join(home, "relay"));
  writeFileSync(log, "one\ntwo\n\x1b[2Jthree\b\n");
  const logs = (...words: string[]) =>
    startProgram(process.execPath, [BUILT_PROGRAMS.relay, "logs", ...words], { env: { HANDBACK_HOME: home } });
  expect(await logs("--lines", "many").finished).toMatchObject({ code: 1, stderr: expect.stringContaining("number") });
  expect(await logs("--lines", "0").finished).toMatchObject({ code: 0, stdout: "" });
  const following = logs("--lines", "2", "--follow");
  onTestFinished(() => void following.child.kill());
  await following.waitFor(/three/);
  appendFileSync(log, "four\n");
  await following.waitFor(/four/);
  expect(following.output.stdout).toBe("two\nthree \nfour\n");
});

function npmInstall(prefix: string, ...args: string[]) {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_config_.*prefix$/.test(name)));
  const words = ["install", "-g", "--prefix", prefix, "--no-audit", "--no-fund", "--noproxy=localhost", ...args];
  return outputOf(startProgram("npm", words, { cwd: prefix, env }).finished);
}

test("the relay installed from its server pairs, and its Claude Code hands a task back", {
  timeout: 300_000,
}, async () => {
  const prefix = makeScratchFolder("prefix");
  await npmInstall(prefix, "--prefer-offline", `${server.url}/relay.tgz`);
  const model = await startScriptedModel();
  onTestFinished(() => model.close());
  const { system, folder, ...computer } = await setUp({ modelUrl: model.url, claude: "real" });
  const env = { ...system.environment, PATH: `${prefix}/bin:${system.environment.PATH}` };
  const handback = (...words: string[]) => startProgram("handback", words, { env });
  await outputOf(handback("pair", server.url, await computer.newPairingCode()).finished);
  const relay = handback("run");
  onTestFinished(() => void relay.child.kill());
  await relay.waitFor(/Connected to/);
  await computer.addTask();
  const greeting = join(taskWorktree(folder, "DEV-1"), "greeting.txt");
  const runs = model.script(async (agent) => {
    await agent.callTool("mcp__handback__start_task", { task: "DEV-1" });
    await agent.callTool("Write", { file_path: greeting, content: "Hello" });
    await agent.callTool("mcp__handback__finish_task", { task: "DEV-1", summary: "Wrote the greeting." });
  });
  await outputOf(handback("start", "DEV-1").finished);
  await runs.finished();
  expect(readFileSync(greeting, "utf8")).toBe("Hello");
  expect(await computer.hosted("get_task", { task: "DEV-1" })).toMatch(/in_review.*Wrote the greeting\./s);
  expect(await computer.latestSession()).toMatchObject({ state: "finished", live: true });
});

test("installing again replaces a relay of the same version, even if npm prefers its cache", async () => {
  const [prefix, source, port] = [makeScratchFolder("prefix"), makeScratchFolder(), await findFreePort()];
  const listener = express()
    .use(createRelayPackageRoute(join(source, "relay.tgz")))
    .listen(port, "127.0.0.1");
  onTestFinished(() => void listener.close());
  await once(listener, "listening");
  mkdirSync(join(source, "package"));
  writeFileSync(join(source, "package/package.json"), '{"name":"handback-relay","version":"0.1.0"}');
  for (const build of ["old", "new"]) {
    writeFileSync(join(source, "package/build.txt"), build);
    execFileSync("tar", ["czf", "relay.tgz", "package"], { cwd: source });
    await npmInstall(prefix, "--prefer-offline", `--cache=${prefix}/cache`, `http://localhost:${port}/relay.tgz`);
    expect(readFileSync(join(prefix, "lib/node_modules/handback-relay/build.txt"), "utf8")).toBe(build);
  }
});
