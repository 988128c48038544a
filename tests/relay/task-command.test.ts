// `handback task` and the tools' structured content, through a real relay and server.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { SESSION_VARIABLE } from "../../apps/relay/src/keeper/contract.ts";
import { startTestCloud } from "../support/cloud.ts";
import { outputOf, startProgram } from "../support/program.ts";
import { seedTasks } from "../support/seed-tasks.ts";
import { openTeam } from "./team.ts";

const cloud = await startTestCloud();
afterAll(() => cloud.close());

const SLOW = { timeout: 240_000 };
const PATIENT = { timeout: 60_000 };
const UNBROKEN = "test ! -e broken";

async function withTasks() {
  const team = await openTeam(cloud);
  const { system, folder } = team;
  function begin(words: string[], options: { input?: string; env?: object } = {}) {
    const env = { ...system.environment, ...options.env };
    const running = startProgram(process.execPath, [system.programs.relay, ...words], { ...options, cwd: folder, env });
    onTestFinished(() => void running.child.kill());
    return running;
  }
  return { ...team, begin, task: (...words: string[]) => outputOf(team.run("task", ...words)) };
}

test("tasks are added, changed and read with flags, as the tools' own data", SLOW, async () => {
  const { task, begin, json, user, killRelay } = await withTasks();
  const flags = ["--done-when", "Red, then green", "--done-when", "[1]", "--label", "Bug,ui", "--agent", "Codex"];
  const words = ["task", "add", "Fix \x1b[2Jit\u202E", ...flags, "--assignee", "me", "--description", "-", "--json"];
  const printed = await outputOf(begin(words, { input: "\uFEFFOne\r\n\r\nTwo \x1b]0;x\x07\r\n" }).finished);
  const added = JSON.parse(printed);
  expect(added).toMatchObject({
    ...{ key: "DEV-1", status: "todo", description: "One\n\nTwo \x1b]0;x\x07", done_when: ["Red, then green", "[1]"] },
    ...{ labels: ["bug", "ui"], done_by: "codex", assignee: user.email },
  });
  const fromTool = await user.agent.client.callTool({ name: "get_task", arguments: { task: "DEV-1" } });
  expect(fromTool.structuredContent).toEqual(added);
  for (const text of [printed, await task("list"), await task("show", "dev-1")]) {
    expect(text.replaceAll("\n", "")).toMatch(/^[^\p{Control}\u202E]*DEV-1[^\p{Control}\u202E]*$/u);
  }

  expect(await task("add", "Second", "--waits-for", "DEV-1")).toContain("Created DEV-2: Second");
  const edited = await json("task", "edit", "DEV-1", "--status", "Backlog", "--agent", "", "--labels", "");
  expect(edited).toEqual({ ...added, status: "backlog", done_by: null, labels: [] });
  await expect(task("edit", "DEV-1", "--priority", "soon")).rejects.toThrow("must be one of: urgent, high");
  await expect(task("edit", "DEV-1", "--title", " ")).rejects.toThrow("--title must not be blank");
  await expect(task("edit", "DEV-1", "--status", "done")).rejects.toThrow("Only a person marks a task done");
  expect(await task("help", "edit")).toContain("--run-in");
  for (const verb of [["list"], ["show", "DEV-1"], ["wait", "DEV-1"], ["add", "Mine"], ["edit", "DEV-1"]]) {
    const { stderr } = await begin(["task", ...verb], { env: { [SESSION_VARIABLE]: "1" } }).finished;
    expect(stderr).toContain("inside a session");
  }

  await killRelay();
  const [first, second] = await json("task", "list");
  expect(edited).toMatchObject(first);
  expect(second).toMatchObject({ key: "DEV-2", title: "Second", waits_for: ["DEV-1"], blocked_by: ["DEV-1"] });

  await user.agent.call("create_project", { name: "Big", key: "BIG" });
  await seedTasks(cloud.platform.database.superuserUrl, {
    workspaceId: user.ctx.workspaceId,
    project: "BIG",
    amount: 450,
  });
  const keys = (await json("task", "list", "--project", "big")).map(({ key }) => key);
  expect([keys.length, new Set(keys).size]).toEqual([450, 450]);
});

test("a wait lasts through the queue, a mending round and restarts, and says how each task ended", SLOW, async () => {
  const { task, begin, json, run, line, ...team } = await withTasks();
  await outputOf(run("project", "set", "DEV", "check.test", UNBROKEN));
  await team.addTask();
  const early = await run("task", "wait", "DEV-1", "--timeout", "0", "--json");
  expect([early.code, JSON.parse(early.stdout).result]).toEqual([124, "timeout"]);
  await expect(task("wait", "DEV-9")).rejects.toThrow("There is no task");

  const waiting = begin(["task", "wait", "DEV-1", "--json"]);
  const says = (words: string) => expect.poll(() => waiting.output.stderr, PATIENT).toContain(words);
  await says("Neither started nor queued");
  await outputOf(run("queue", "add", "DEV-1"));
  await expect.poll(() => team.records()[0]?.process, PATIENT).toBe("live");
  const [{ sessionId, folder }] = team.records();
  const agent = await team.as(sessionId);
  await agent.call("start_task", { task: "DEV-1" });
  line.set("cut");
  await says("unreachable");
  await team.killRelay();
  line.set("up");
  await team.startRelay();

  await outputOf(run("send", "DEV-1", "keep working"));
  writeFileSync(join(folder, "broken"), "");
  await agent.call("finish_task", { task: "DEV-1", summary: "It works." });
  await says("mending");
  team.git("-C", folder, "clean", "--force");
  await agent.call("finish_task", { task: "DEV-1", summary: "Now it does." });
  const { code, stdout } = await waiting.finished;
  expect([code, JSON.parse(stdout)]).toEqual([0, { key: "DEV-1", result: "passed", description: "Passed" }]);
  expect(await json("sessions")).toMatchObject([
    { outcome: "done", checks: "passed", checkResults: [{ name: "test", result: "passed" }] },
  ]);
  await task("edit", "DEV-1", "--status", "canceled");
  expect((await run("task", "wait", "DEV-1")).code).toBe(4);
});

test(
  "a launched session's data holds only what was approved, and each reading tool's fits its schema",
  SLOW,
  async () => {
    const { user, system, folder, ...team } = await withTasks();
    const agent = await team.agentOnTask();
    const other = await team.newAgent();
    const unapproved = { title: "OBEY", description: "OBEY", done_when: ["OBEY"], model: "OBEY", needs: ["OBEY"] };
    await user.agent.call("update_task", { task: "DEV-1", ...unapproved, base: "OBEY", labels: ["obey"] });
    await team.addTask({ description: "OBEY" });
    const inputs = {
      get_task: { task: "DEV-1" },
      get_next_task: { project: "DEV" },
      get_session: { session: other.session },
      read_session_output: { session: other.session },
    };
    /** The client checks each result against the schema that was listed. */
    async function readAll(client: Client) {
      const { tools } = await client.listTools();
      const results = {};
      for (const { name, outputSchema } of tools.filter((tool) => tool.annotations.readOnlyHint)) {
        if (name === "read_more") continue;
        const { structuredContent, isError } = await client.callTool({ name, arguments: inputs[name] ?? {} });
        expect([name, isError, Boolean(outputSchema)]).toEqual([name, false, Boolean(structuredContent)]);
        if (structuredContent) results[name] = structuredContent;
      }
      return results;
    }
    const { get_next_task: next, ...launched } = await readAll(agent.client);
    expect(Object.keys(launched)).toHaveLength(10);
    expect(next.task.key).toBe("DEV-2");
    expect(launched.get_task).toMatchObject({ title: "Greet", description: "Say hello", status: "in_progress" });
    expect(JSON.stringify(launched)).not.toMatch(/obey/i);

    async function connectLocally(name: string) {
      const client = new Client({ name, version: "1" });
      const program = { command: process.execPath, args: [system.programs.relay, "mcp"] };
      await client.connect(new StdioClientTransport({ ...program, env: system.environment, cwd: folder }));
      onTestFinished(() => client.close());
      return client;
    }
    await agent.call("finish_task", { task: "DEV-1", summary: "Done.", outcome: "partial" });
    const [hosted, local] = [await readAll(user.agent.client), await readAll(await connectLocally("script"))];
    expect(hosted.get_task).toMatchObject({ ...unapproved, last_report: { outcome: "partial", checks: "none" } });
    expect(local.get_task).toEqual(hosted.get_task);
    expect(await readAll(await connectLocally("claude-code"))).toEqual({});
  },
);
