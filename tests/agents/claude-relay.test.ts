// The real Claude Code, launched by a real relay and driven through the command line alone.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { pairComputer, shareBuiltServer } from "../relay/computer.ts";
import { type ClaudeCodeOptions, makeClaudeCodeHome } from "../support/claude-code.ts";
import { startScriptedModel } from "../support/model/scripted-model.ts";
import { makeRepository, taskWorktree } from "../support/repository.ts";

const TASK = { task: "DEV-1" };
const HAND_BACK = { ...TASK, summary: "Wrote the greeting.", criteria: [{ item: "1", verdict: "met" }] };
const DETACH = "\x1d";

const server = await shareBuiltServer();

async function setUp(options: Partial<ClaudeCodeOptions> = {}, description = "Greet the world.") {
  const model = await startScriptedModel();
  onTestFinished(() => model.close());
  const { folder } = makeRepository();
  const user = makeClaudeCodeHome({ modelUrl: model.url, trustedFolders: [folder], ...options });
  const computer = await pairComputer(server, user.environment, folder);
  await computer.addTask({ description, done_when: ["greeting.txt exists"] });
  return { ...computer, model, folder, user };
}

/** A point at which a script waits for the test. */
function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  const state = { isReached: false };
  return {
    open,
    reached: () => expect.poll(() => state.isReached).toBe(true),
    pass() {
      state.isReached = true;
      return opened;
    },
  };
}

test("Claude Code works a task to its hand-back, and leaves the user's configuration as it was", async () => {
  const description = '问候世界 🌍, `$HOME` and "quotes"\n'.repeat(2200).trim();
  const { model, folder, user, system, ...computer } = await setUp({}, description);
  const before = user.snapshotConfiguration();
  const runs = model.script(async (agent) => {
    expect(agent.firstMessage).not.toContain("问候");
    const { text } = await agent.callTool("mcp__handback__start_task", TASK);
    expect(text.includes(description), text.slice(0, 500)).toBe(true);
    const tools = agent.lastRequest.tools.map(({ name }) => name);
    expect(tools).toContain("mcp__handback__finish_task");
    expect(tools).not.toContain("mcp__handback__create_project");
    const plan = [{ step: "Write the file", done: false }];
    expect((await agent.callTool("mcp__handback__report_progress", { ...TASK, plan })).isError).toBe(false);
    expect((await agent.callTool("mcp__handback__list_tasks")).text).toContain("DEV-1");
    await agent.callTool("Write", { file_path: join(taskWorktree(folder, "DEV-1"), "greeting.txt"), content: "Hello" });
    expect((await agent.callTool("mcp__handback__finish_task", HAND_BACK)).text).toContain("1 of 1 item met");
    await agent.say("All done.");
  });

  computer.launchRelay({ CLAUDECODE: "1", LANG: "C" });
  const { session } = await computer.json("start", "dev-1");
  await runs.finished();

  expect(readFileSync(join(taskWorktree(folder, "DEV-1"), "greeting.txt"), "utf8")).toBe("Hello");
  await expect.poll(computer.latestSession).toMatchObject({ session, state: "finished", live: true, activity: "idle" });
  expect(await computer.hosted("get_task", TASK)).toContain("Wrote the greeting.");

  const runsFolder = join(system.home, "relay", "runs");
  const mcpFile = readFileSync(join(runsFolder, readdirSync(runsFolder)[0], "mcp.json"), "utf8");
  const key = /Bearer ([\w-]+)/.exec(mcpFile)?.[1] ?? "";
  expect(execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8" })).not.toContain(key);
  expect(readFileSync(join(system.home, "relay", "relay.log"), "utf8")).not.toContain(key);

  expect(await computer.json("stop", session)).toEqual({ stopped: [session] });
  expect(await computer.latestSession()).toMatchObject({ state: "finished", live: false });
  expect(readdirSync(runsFolder)).toEqual([]);
  expect(user.snapshotConfiguration()).toEqual(before);
});

test("an untrusted folder waits for the user, who answers through attach, as they do a permission prompt", async () => {
  const { model, folder, ...computer } = await setUp({ trustedFolders: [], askBeforeEdits: true });
  const runs = model.script(async (agent) => {
    await agent.callTool("mcp__handback__start_task", TASK);
    await agent.callTool("Write", { file_path: join(taskWorktree(folder, "DEV-1"), "greeting.txt"), content: "Hello" });
    await agent.say("It is written.");
  });
  computer.launchRelay();
  expect((await computer.run("start", "DEV-1")).stdout).toMatch(/trust that folder.*\n.* attach [0-9a-f]{8}\n/);

  const terminal = computer.inTerminal("attach", "DEV-1");
  await expect.poll(terminal.screen).toContain("Yes, I trust this");
  expect(await computer.latestSession()).toMatchObject({ state: "starting", activity: "waiting_trust" });
  expect(await computer.hosted("list_sessions")).toContain("waiting for folder trust");
  expect(model.requests).toEqual([]);

  // The dialog ignores keys for its first moments. A second Down, sent before the first is drawn, would lead back to No.
  await expect
    .poll(
      () => {
        const isChosen = /❯.*Yes, I trust/.test(terminal.screen());
        if (!isChosen) terminal.type("\x1b[B");
        return isChosen;
      },
      { interval: 2000 },
    )
    .toBe(true);
  terminal.type("\r");
  await expect.poll(computer.latestSession).toMatchObject({ state: "running", activity: "waiting_permission" });
  expect(existsSync(join(taskWorktree(folder, "DEV-1"), "greeting.txt"))).toBe(false);

  await expect
    .poll(
      () => {
        terminal.type("\r");
        return existsSync(join(taskWorktree(folder, "DEV-1"), "greeting.txt"));
      },
      { interval: 500 },
    )
    .toBe(true);
  await runs.finished();
  await expect.poll(terminal.screen).toContain("It is written.");

  terminal.type(DETACH);
  expect(await terminal.exited).toBe(0);
  await expect.poll(terminal.screen).toContain("is still running");
  await computer.json("stop", "--all");
  expect(await computer.latestSession()).toMatchObject({ state: "stopped", live: false });
});

test("a hand-back made while the server is down is checked, queued, and arrives once", async () => {
  const { model, ...computer } = await setUp();
  const serverDown = gate();
  const runs = model.script(async (agent) => {
    await agent.callTool("mcp__handback__start_task", TASK);
    await serverDown.pass();
    const call = (tool: string, input = {}) => agent.callTool(`mcp__handback__${tool}`, input);
    expect(await call("list_tasks")).toEqual({ isError: true, text: expect.stringContaining("unreachable") });
    expect((await call("start_task", TASK)).text).toContain("Greet the world.");
    const incomplete = await call("finish_task", { ...TASK, summary: "No verdicts." });
    expect(incomplete).toEqual({ isError: true, text: expect.stringContaining("1. greeting.txt exists") });
    expect((await call("finish_task", { ...HAND_BACK, task: "DEV-2" })).isError).toBe(true);
    expect(await call("finish_task", HAND_BACK)).toEqual({ isError: false, text: expect.stringContaining("queued") });
  });
  computer.launchRelay();
  await computer.json("start", "DEV-1");
  await serverDown.reached();
  await server.halt();
  serverDown.open();
  await runs.finished();
  expect((await computer.run("status")).code).toBe(1);
  expect(await computer.latestSession()).toMatchObject({ state: "finished" });

  await computer.haltRelay("SIGKILL");
  await server.start();
  computer.launchRelay();
  const outbox = async () => JSON.parse((await computer.run("status", "--json")).stdout).outbox;
  await expect.poll(outbox).toEqual({ waiting: 0, rejected: [] });
  const waiting = await computer.hosted("list_sessions", { status: "waiting" });
  expect(waiting.match(/Wrote the greeting\./g)).toHaveLength(1);
  expect(await computer.hosted("get_task", TASK)).toContain("in_review");
});

test("after kill -9 a new relay adopts the agent, and takes the call that it made meanwhile", async () => {
  const { model, ...computer } = await setUp();
  const relayDead = gate();
  const runs = model.script(async (agent) => {
    await agent.callTool("mcp__handback__start_task", TASK);
    await relayDead.pass();
    expect((await agent.callTool("mcp__handback__get_task", TASK)).text).toContain("Greet the world.");
    expect((await agent.callTool("mcp__handback__finish_task", HAND_BACK)).isError).toBe(false);
  });
  computer.launchRelay();
  const { session } = await computer.json("start", "DEV-1");
  await relayDead.reached();
  await computer.haltRelay("SIGKILL");
  relayDead.open();
  expect(await computer.latestSession()).toMatchObject({ session, state: "running", live: true });

  computer.launchRelay();
  await runs.finished();
  await expect.poll(() => computer.hosted("list_sessions")).toMatch(new RegExp(`${session}.*finished`));
  await expect.poll(() => computer.json("sessions")).toMatchObject([{ session, live: true, activity: "idle" }]);
});
