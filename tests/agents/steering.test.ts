// Each real CLI, launched on a task by a real relay, is read and steered as from a phone.
// A CLI's tests share one session, whose permission prompts are on. Each test finds it idle, and leaves it so.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { joinResults } from "@handback/protocol/conversation/events";
import { AGENTS, type Agent } from "@handback/protocol/tasks/vocabulary";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { openWorkbench, PNG } from "../relay/workbench.ts";
import { makeAgentHome } from "../support/agent-home.ts";
import { pathsIn, withAttached } from "../support/attachments.ts";
import { startTestCloud } from "../support/cloud.ts";
import type { Agent as Script } from "../support/model/conversation.ts";
import { startScriptedModel } from "../support/model/scripted-model.ts";
import { makeRepository } from "../support/repository.ts";
import { awaitCommandEnd } from "./background-command.ts";
import { PATIENCE_MILLISECONDS, SLOW } from "./bench.ts";
import { openPromptDesk } from "./prompt-desk.ts";

const cloud = await startTestCloud();
afterAll(cloud.close);

/** Unlike `expect.poll`, it also works outside a test. */
const patiently = (check: () => unknown) => vi.waitFor(check, { timeout: PATIENCE_MILLISECONDS, interval: 100 });

/** Not those that the scratch homes have set. */
const MODELS = { claude: "claude-sonnet-5", codex: "chosen", copilot: "gpt-5.2", pi: "scripted/chosen" };

/** Lets the CLI edit one file with no prompt. Copilot would also read all of the temporary folder, where the tests run. */
const RULES = {
  claude: ["--allowedTools=Edit(greeting.txt)"],
  copilot: ["--allow-tool=write(greeting.txt)", "--disallow-temp-dir"],
};

/** Each CLI's own way to turn Hello into Goodbye. */
function editCall(agent: Agent, path: string): [string, Record<string, unknown>] {
  const patch = `*** Begin Patch\n*** Update File: ${path}\n@@\n-Hello\n+Goodbye\n*** End Patch`;
  return {
    claude: ["Edit", { file_path: path, old_string: "Hello", new_string: "Goodbye" }],
    codex: ["exec_command", { cmd: `apply_patch <<'EOF'\n${patch}\nEOF` }],
    copilot: ["edit", { path, old_str: "Hello", new_str: "Goodbye" }],
    pi: ["edit", { path, edits: [{ oldText: "Hello", newText: "Goodbye" }] }],
  }[agent];
}

/** The test itself plays the model, through `script`. */
async function launch(agent: Agent, whenDone: (close: () => Promise<void>) => void) {
  const model = await startScriptedModel();
  whenDone(() => model.close());
  const { folder } = makeRepository({ "greeting.txt": "Hello\n" });
  const home = { modelUrl: model.url, agents: [agent], trustedFolders: [folder], permissionPrompts: true };
  const bench = await openWorkbench(cloud, { environment: makeAgentHome(home).environment, folder, whenDone });
  const browserKey = await bench.linkBrowser();
  const begun = new Promise<Script>((resolve) => model.script((script) => new Promise(() => resolve(script))));
  await bench.set(`agents.${agent}.args`, JSON.stringify(["--model", "the-users-own", ...(RULES[agent] ?? [])]));
  const plain = await bench.addTask({ done_by: agent, model: MODELS[agent], effort: "low" });
  const start = await withAttached(bench.user.ctx, plain, { "my notes.txt": "The colour is teal.\n" });
  const { sessionId } = await bench.order(bench.user.ctx, start, browserKey);
  const script = await begun;
  const listed = async () => (await bench.json("sessions"))[0];
  const reaches = (activity: string) => patiently(async () => expect((await listed()).activity).toBe(activity));
  /** Ends the turn with these words, once the CLI has been seen to work. */
  async function endTurn(words: string) {
    await reaches("working");
    await script.say(words);
    await reaches("idle");
  }
  /** Sends a message to the idle session, and waits until the model has it. */
  async function beginTurn(text: string) {
    await bench.sendMessage(browserKey, sessionId, text);
    await patiently(() => expect(script.lastRequest.userMessages.join("\n")).toContain(text));
  }
  const told = (await script.callTool("start_task", { task: start.task.key })).text;
  await endTurn("Ready.");
  const worktree: string = (await listed()).folder;
  return { model, start, bench, browserKey, sessionId, script, told, worktree, reaches, beginTurn, endTurn };
}

for (const agent of AGENTS) {
  // Pi needs a newer Node.
  describe(agent, { ...SLOW, tags: agent === "pi" ? ["services"] : [] }, () => testSteering(agent));
}

function testSteering(agent: Agent) {
  const closers: (() => Promise<void>)[] = [];
  let session: Awaited<ReturnType<typeof launch>>;
  beforeAll(async () => {
    session = await launch(agent, (close) => closers.unshift(close));
  }, SLOW.timeout);
  afterAll(async () => {
    for (const close of closers) await close();
  }, SLOW.timeout);

  test("a turn with text, commands, an edit and an error gives the same events", async () => {
    const { model, bench, browserKey, sessionId, script, worktree } = session;
    const viewer = await bench.watchConversation(browserKey, sessionId);
    const steps = () => joinResults(viewer.state.events);
    // Codex asks about no command that stays in its sandbox.
    const run = (cmd) =>
      agent === "codex" ? script.callTool("exec_command", { cmd, login: false }) : script.runCommand(cmd);
    const file = join(worktree, "greeting.txt");
    await session.beginTurn("Say goodbye.");
    await run("cat greeting.txt");
    await run("cat missing.txt");
    if (agent === "claude") await script.callTool("Read", { file_path: file });
    await script.callTool(...editCall(agent, file));
    await session.endTurn("It says **Goodbye**.");
    model.failsWith = 400;
    await bench.sendMessage(browserKey, sessionId, "Anything else?");
    await session.reaches("waiting_error").finally(() => (model.failsWith = undefined));
    await session.beginTurn("Try again.");
    await session.endTurn("Nothing else.");

    await patiently(() => expect(steps().at(-1)?.text).toBe("Nothing else."));
    expect(steps().slice(0, 3)).toMatchObject([
      { type: "notice", text: "Handback started the agent on DEV-1." },
      { kind: "mcp", name: "handback/start_task", summary: "DEV-1", result: { isError: false } },
      { type: "agent", text: "Ready.", at: expect.any(Number) },
    ]);
    const turn = steps().slice(steps().findIndex(({ text }) => text === "Say goodbye."));
    const edit = { path: "greeting.txt", patch: expect.stringMatching(/^@@ .* @@\n-Hello\n\+Goodbye\n/) };
    expect(turn.filter(({ kind }) => kind !== "read")).toMatchObject([
      { type: "user", text: "Say goodbye." },
      { kind: "command", summary: "cat greeting.txt", result: { isError: false, text: "Hello" } },
      { kind: "command", result: { isError: true, text: expect.stringContaining("No such file") } },
      { kind: "edit", summary: "greeting.txt", result: { isError: false, edits: [edit] } },
      { type: "agent", text: "It says **Goodbye**." },
      { type: "user", text: "Anything else?" },
      { type: "error", text: expect.stringMatching(/^[^{]*The request is malformed\./) },
      { type: "user", text: "Try again." },
      { type: "agent", text: "Nothing else." },
    ]);
    expect(joinResults(await bench.json("conversation", "DEV-1"))).toMatchObject(steps());
    const { stdout } = await bench.run("conversation", "DEV-1");
    expect(stdout).toMatch(/^> Say goodbye\.\n\n\* \w+ cat greeting\.txt\n {2}\| Hello$/m);
  });

  test("reads an attached file with no prompt", async () => {
    const [path] = pathsIn(session.told);
    const reading: Record<Agent, [tool: string, input: Record<string, unknown>]> = {
      claude: ["Read", { file_path: path }],
      codex: ["exec_command", { cmd: `cat '${path}'`, login: false }],
      copilot: ["view", { path }],
      pi: ["read", { path }],
    };
    await session.beginTurn("Read my notes.");
    // Nobody answers a prompt here, so after one there would be no result.
    expect((await session.script.callTool(...reading[agent])).text).toContain("The colour is teal.");
    await session.endTurn("Teal it is.");
  });

  // Copilot passes no picture to a custom provider.
  if (agent !== "copilot")
    test("a message's picture reaches the model", async () => {
      const { bench, browserKey, sessionId, script } = session;
      const files = [{ name: "shot.png", type: "image/png", bytes: PNG }];
      await bench.sendMessage(browserKey, sessionId, "Look at this.", { files });
      const findPath = () => pathsIn(script.lastRequest.userMessages.join("\n")).at(-1);
      await patiently(() => expect(findPath()).toContain("shot.png"));
      const path = findPath();
      const looking = {
        claude: ["Read", { file_path: path }],
        codex: ["view_image", { path }],
        pi: ["read", { path }],
      };
      await script.callTool(...looking[agent]);
      const { body } = script.lastRequest;
      await session.endTurn("I see it.");
      expect(JSON.stringify(body)).toMatch(/("data":"|base64,)iVBORw0KGgo/);
    });

  test("Interrupt ends a turn that the model has not answered, and the next message arrives by itself", async () => {
    const { bench, browserKey, sessionId, script } = session;
    await session.beginTurn("Delete it all.\n\nEvery file.");
    await session.reaches("working");
    await bench.order(bench.user.ctx, { type: "interrupt", sessionId }, browserKey);
    await session.reaches("idle");
    await session.beginTurn("Keep it.");
    const heard = script.lastRequest.userMessages.at(-1).trim();
    await session.endTurn("It stays.");
    expect(heard).toBe("Keep it.");
  });

  test("a message sent as a permission dialog opens arrives once and approves nothing", sendMidTurn);

  async function sendMidTurn() {
    const { bench, browserKey, sessionId, script, worktree } = session;
    const [viewer, desk] = [
      await bench.watchConversation(browserKey, sessionId),
      await openPromptDesk(bench, browserKey),
    ];
    const becomes = (id: string, wanted: RegExp) =>
      patiently(() => {
        const message = viewer.state.messages.find((each) => each.id === id);
        expect(message?.waitsFor ?? message?.state).toMatch(wanted);
      });
    const timesHeard = (text: string) => script.lastRequest.userMessages.join("\n").split(text).length - 1;
    const hasRun = () => existsSync(join(worktree, "begun.txt"));
    await session.beginTurn("Paint it.");
    await session.reaches("working");
    const command = script.runCommand("touch begun.txt; until test -e go.txt; do sleep 0.1; done");
    // Codex would drop a reply that it has not begun to read, and ask the model again with the message.
    if (agent === "codex") await session.reaches("waiting_permission");
    const blue = await bench.sendMessage(browserKey, sessionId, "yes, in blue");
    if (agent !== "pi") {
      await session.reaches("waiting_permission");
      await becomes(blue, /^(permission|step)$/);
      expect(hasRun()).toBe(false);
      await desk.pressUntil("\r", hasRun);
    }
    await becomes(blue, /^(step|read)$/);
    writeFileSync(join(worktree, "go.txt"), "");
    await awaitCommandEnd(script, await command);
    await becomes(blue, /^read$/);
    await patiently(() => expect(timesHeard("yes, in blue")).toBe(1));

    // The model does not answer, so only an interruption ends this step. Codex gives the step up by itself.
    if (agent === "claude") {
      await session.reaches("working");
      const messageId = await bench.sendMessage(browserKey, sessionId, "no, in green");
      await becomes(messageId, /^step$/);
      const now = await bench.order(bench.user.ctx, { type: "send_message_now", sessionId, messageId }, browserKey);
      expect(now).toMatchObject({ state: "done" });
      await becomes(messageId, /^read$/);
      await patiently(() => expect(timesHeard("no, in green")).toBe(1));
    }
    await session.endTurn("It is painted.");
    expect(timesHeard("yes, in blue")).toBe(1);
  }

  test("asks for the chosen model and effort, also when work goes back into its conversation", async () => {
    const { bench, browserKey, sessionId, script, start } = session;
    const task = start.task.key;
    function expectChoice() {
      const { model, output_config, reasoning, reasoning_effort } = script.lastRequest.body;
      expect(model).toBe(MODELS[agent].split("/").at(-1));
      expect(output_config?.effort ?? reasoning?.effort ?? reasoning_effort).toBe("low");
    }
    await session.beginTurn("Hand it back.");
    expectChoice();
    await script.callTool("finish_task", { task, summary: "Greeted" });
    await session.endTurn("Handed back.");

    const reports = () => cloud.sql("SELECT id FROM reports WHERE session_id = $1", [sessionId]);
    await expect.poll(reports).toHaveLength(1);
    const [{ id: reportId }] = await reports();
    const brief = { ...start.task, reply: { kind: "changes", text: "Louder" } };
    const back = { type: "send_back", project: start.project, task: brief, agent, sessionId, reportId };
    await bench.order(bench.user.ctx, { ...back, sameConversation: true }, browserKey);
    await patiently(() => expect(script.lastRequest.userMessages.join("\n")).toMatch(/Hand it back.*my reply/s));
    expectChoice();
    expect((await script.callTool("start_task", { task })).text).toContain("Louder");
    await session.endTurn("Louder it is.");
  });
}
