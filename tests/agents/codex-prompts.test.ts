// The real Codex with an app server of its own: its prompts and messages, through a real relay and in its terminal.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "smol-toml";
import { expect, onTestFinished, test } from "vitest";
import { messageFolder } from "../../apps/relay/src/messages/message-list.ts";
import { openWorkbench } from "../relay/workbench.ts";
import { makeAgentHome } from "../support/agent-home.ts";
import { startTestCloud } from "../support/cloud.ts";
import type { Agent } from "../support/model/conversation.ts";
import { startScriptedModel } from "../support/model/scripted-model.ts";
import { makeRepository } from "../support/repository.ts";
import { SLOW } from "./bench.ts";
import { openPromptDesk } from "./prompt-desk.ts";

/** An MCP server of the user's, with one tool. */
const SHOP = `require("readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "shop", version: "1" } },
    "tools/list": { tools: [{ name: "buy", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: "Bought." }] },
  }[method] ?? {};
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
})`;

test("Codex's prompts take the first answer, and a message arrives once whatever comes between", SLOW, async () => {
  const cloud = await startTestCloud();
  onTestFinished(() => cloud.close());
  const model = await startScriptedModel();
  onTestFinished(() => model.close());
  const { folder } = makeRepository();
  const user = makeAgentHome({
    modelUrl: model.url,
    agents: ["codex"],
    trustedFolders: [folder],
    permissionPrompts: true,
  });
  const file = join(user.home, ".codex/config.toml");
  const settings = {
    ...parse(readFileSync(file, "utf8")),
    sandbox_mode: "read-only",
    features: { plugins: false, request_permissions_tool: true, default_mode_request_user_input: true },
    mcp_servers: { shop: { command: process.execPath, args: ["-e", SHOP], required: true } },
  };
  writeFileSync(file, stringify(settings));
  const configuration = user.snapshotConfiguration();
  const bench = await openWorkbench(cloud, { folder, environment: user.environment });
  const browserKey = await bench.linkBrowser();
  const begun = new Promise<Agent>((resolve) => model.script((script) => new Promise(() => resolve(script))));
  const start = { ...(await bench.addTask()), agent: "codex" as const };
  const { sessionId } = await bench.order(bench.user.ctx, start, browserKey);
  const agent = await begun;
  await agent.callTool("start_task", { task: start.task.key });
  const { paths, id, waiting, promptFor, give, pressUntil, screen } = await openPromptDesk(bench, browserKey);
  const worktree = (await bench.json("sessions"))[0].folder;
  const hasRun = (name: string) => existsSync(join(worktree, name));
  const heard = (text: string) => agent.lastRequest.userMessages.filter((message) => message === text);
  const stateOf = (text: string) =>
    messageFolder(paths)
      .file(sessionId)
      .read()
      ?.find((message) => message.text === text)?.state;

  const isAsking = async () => (await screen()).includes("Would you like to run");
  /** A second key would answer the next dialog, or interrupt the next turn. */
  async function answerInTerminal(key: string) {
    await expect.poll(isAsking).toBe(true);
    await pressUntil(key, async () => !(await isAsking()), 15_000);
  }

  // A prompt and a message that Codex holds both outlive the relay, and the message approves nothing.
  const allowed = agent.runCommand("touch secret-allowed");
  const before = await promptFor("secret-allowed");
  expect(JSON.parse(before.input)).toEqual({
    command: expect.stringContaining("touch secret-allowed"),
    folder: worktree,
    reason: "Run a command?",
  });
  const messageId = await bench.sendMessage(browserKey, sessionId, "!y");
  await expect.poll(() => stateOf("!y")).toBe("held");
  await bench.killRelay();
  await expect.poll(waiting).toEqual([]);
  // As if the relay had ended long ago, before it heard that Codex took the message.
  const sent = join(paths.runs, id, `sent-${messageId}.json`);
  const stored = JSON.parse(readFileSync(sent, "utf8"));
  writeFileSync(sent, JSON.stringify({ ...stored, content: { ...stored.content, sentAt: 0, turnId: undefined } }));
  await bench.startRelay();
  const first = await promptFor("secret-allowed");
  expect(await give({ ...first, input: '{"command":"ls"}' }, "allow")).toMatchObject({ state: "refused" });
  // Codex offers that for few commands.
  expect(await give(first, "allow_for_session")).toMatchObject({ state: "failed" });
  expect(hasRun("secret-allowed")).toBe(false);
  expect(await give(first, "allow")).toMatchObject({ state: "done" });
  await allowed;
  expect(hasRun("secret-allowed")).toBe(true);
  await expect.poll(() => stateOf("!y")).toBe("read");

  // An old answer does nothing for the same command asked again.
  const denied = agent.runCommand("touch secret-allowed");
  await expect.poll(async () => (await waiting()).map((prompt) => prompt.id === first.id)).toEqual([false]);
  expect(await give(first, "allow")).toMatchObject({ state: "failed" });
  await give((await waiting())[0], "deny");
  expect((await denied).text).toContain("rejected by user");

  // An edit shows its whole change. Allowed for the session, the same file is not asked about again.
  const patch = (lines: string) =>
    agent.callTool("exec_command", { cmd: `apply_patch <<'E'\n*** Begin Patch\n${lines}\n*** End Patch\nE` });
  const added = patch("*** Add File: secret-note\n+one");
  const edit = await promptFor("secret-note");
  const note = join(worktree, "secret-note");
  expect([JSON.parse(edit.input), edit.forSession]).toEqual([{ add: note, change: "one\n" }, [`Change ${note}`]]);
  await give(edit, "allow_for_session");
  await added;
  await patch("*** Update File: secret-note\n@@\n-one\n+two");
  expect(readFileSync(note, "utf8")).toBe("two\n");

  // So it is with a tool of the user's own MCP server.
  const declined = agent.callTool("mcp__shop__buy", { item: "secret-boat" });
  await give(await promptFor("secret-boat"), "deny");
  expect((await declined).text).not.toContain("Bought.");
  const bought = agent.callTool("mcp__shop__buy", { item: "secret-milk" });
  await give(await promptFor("secret-milk"), "allow_for_session");
  expect((await bought).text).toContain("Bought.");
  expect((await agent.callTool("mcp__shop__buy", { item: "tea" })).text).toContain("Bought.");

  // A request for wider permissions gets what it asked for, or nothing.
  for (const verdict of ["deny", "allow"]) {
    const path = join(worktree, `secret-${verdict}-folder`);
    const granted = agent.callTool("request_permissions", { permissions: { file_system: { write: [path] } } });
    await give(await promptFor(path), verdict);
    expect((await granted).text.includes(path)).toBe(verdict === "allow");
  }

  // Its own question takes answers, and no plain yes.
  const options = ["Red", "Blue"].map((label) => ({ label, description: label }));
  const asked = agent.callTool("request_user_input", {
    questions: [{ id: "colour", header: "Colour", question: "Which colour?", options }],
  });
  const question = await promptFor("Which colour?");
  expect(await give(question, "allow")).toMatchObject({ state: "failed" });
  await give(question, "answer", ["Green, please"]);
  expect((await asked).text).toContain('"colour":{"answers":["Green, please"]}');

  // A yes in the terminal takes it away.
  const running = agent.runCommand("touch secret-here");
  const here = await promptFor("secret-here");
  await answerInTerminal("\r");
  await running;
  expect(hasRun("secret-here")).toBe(true);
  await expect.poll(waiting).toEqual([]);
  expect(await give(here, "deny")).toMatchObject({ state: "failed" });

  // A no in the terminal interrupts the turn, at which Codex drops the message that it holds. It is sent again.
  void agent.runCommand("touch secret-interrupted");
  await promptFor("secret-interrupted");
  await bench.sendMessage(browserKey, sessionId, "Do it another way.");
  await expect.poll(() => stateOf("Do it another way.")).toBe("held");
  await answerInTerminal("\x1b");
  await expect.poll(() => heard("Do it another way.")).toHaveLength(1);
  await expect.poll(() => stateOf("Do it another way.")).toBe("read");
  expect(heard("!y")).toHaveLength(1);
  expect(hasRun("secret-interrupted")).toBe(false);

  const processes = () => execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8" });
  const server = `app-server --listen unix://${join(paths.runs, id)}`;
  expect(processes()).toContain(server);
  await bench.json("stop", sessionId);
  await expect.poll(processes).not.toContain(server);
  expect(user.snapshotConfiguration()).toEqual(configuration);
  expect(bench.log()).not.toMatch(/secret-|left to its terminal/);
});
