// The real Claude Code asks, attaches, hands back and is sent back, and its own transcript says what it had and used.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { openWorkbench, PNG } from "../relay/workbench.ts";
import { makeClaudeCodeHome } from "../support/claude-code.ts";
import { startTestCloud } from "../support/cloud.ts";
import { startScriptedModel } from "../support/model/scripted-model.ts";
import { startProgram } from "../support/program.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { BUILT_PROGRAMS } from "../support/system.ts";
import { PATIENCE_MILLISECONDS } from "./bench.ts";

const TASK = { task: "DEV-1" };
const FOR_LAUNCH = { timeout: PATIENCE_MILLISECONDS };
const cloud = await startTestCloud();
afterAll(() => cloud.close());

test("Claude Code gets its answer, reads the changes in a new conversation, and its usage adds up", async () => {
  const model = await startScriptedModel();
  onTestFinished(() => model.close());
  const folder = makeScratchFolder();
  const { home, environment } = makeClaudeCodeHome({ modelUrl: model.url, trustedFolders: [folder] });
  const file = join(home, ".claude.json");
  const mcpServers = {
    notes: { command: "node", args: [BUILT_PROGRAMS.relay, "mcp"] },
    broken: { command: "/bin/false" },
  };
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), mcpServers }));
  writeFileSync(join(folder, "shot.png"), PNG);
  const { user, withCode, order, ...bench } = await openWorkbench(cloud, { environment });
  await bench.json("project", "add", folder, "--key", "DEV");
  await bench.set("remote-start", "auto");
  const row = async (table: string) => (await cloud.sql(`SELECT * FROM ${table}`))[0];

  let conversations = 0;
  const runs = model.script(async (agent) => {
    const call = async (tool: string, input = {}) =>
      (await agent.callTool(`mcp__handback__${tool}`, { ...TASK, ...input })).text;
    const task = await call("start_task");
    if (++conversations === 1) {
      const summary = await call("ask_user", { question: "Which colour?" });
      await call("finish_task", { summary, outcome: "partial", images: [{ path: "shot.png" }] });
    } else await call("finish_task", { summary: `I read first: ${task.split("\n")[1]}` });
    await agent.say("Handed back.");
  });

  const start = await bench.addTask();
  const { sessionId } = await order(withCode, start);
  await expect.poll(() => row("questions"), FOR_LAUNCH).toBeDefined();
  const { id: questionId } = await row("questions");
  await order(withCode, { type: "answer", sessionId, questionId, question: "Which colour?", text: "Green" });
  await expect.poll(() => user.agent.call("list_sessions")).toMatch(/Green.*1 image/);
  await expect.poll(async () => (await row("sessions")).activity).toBe("idle");
  await expect.poll(async () => (await row("sessions")).usage.workingMilliseconds).toBeGreaterThan(0);

  const following = startProgram(process.execPath, [BUILT_PROGRAMS.relay, "conversation", "DEV-1", "--follow"], {
    env: bench.system.environment,
  });
  onTestFinished(() => void following.child.kill());
  await following.waitFor(/Handed back/);

  const task = { ...start.task, reply: { kind: "changes", text: "Make it darker" } };
  const reportId = (await row("reports")).id;
  await order(withCode, { type: "send_back", project: start.project, task, agent: "claude", sessionId, reportId });
  await expect.poll(() => user.agent.call("list_sessions"), FOR_LAUNCH).toContain("I read first: Make it darker");
  await runs.finished(2);
  await expect.poll(async () => (await row("sessions")).activity).toBe("idle");
  await following.waitFor(/^Run 1, .*Green.*^Run 2, .*Make it darker.*^Handed back/ms);
  await bench.json("stop", "--all");
  // The scripted model counts 100 tokens in and 20 out for each of its seven turns.
  await expect.poll(() => row("sessions")).toMatchObject({ usage: { inputTokens: 700, outputTokens: 140 } });
  const { environment: had } = await row("sessions");
  expect(had).toMatchObject({ source: "transcript", model: expect.stringContaining("claude") });
  expect(had.servers).toContainEqual({ name: "broken", kind: "server", state: "failed" });
  expect(had.servers.find(({ name }) => name === "notes").state).toMatch(/^connect(ed|ing)$/);

  // Both runs can still be read, although the second took the first one's record and its process has ended.
  const viewer = await bench.watchConversation(await bench.linkBrowser(), sessionId);
  const toolsOf = () => viewer.state.events.flatMap(({ name }) => name?.replace("handback/", "") ?? []);
  await expect.poll(toolsOf).toEqual(["start_task", "finish_task"]);
  expect(viewer.state).toMatchObject({ run: 2, runs: [{ run: 1 }, { run: 2 }] });
  viewer.open(1);
  await expect.poll(toolsOf).toEqual(["start_task", "ask_user", "finish_task"]);
});
