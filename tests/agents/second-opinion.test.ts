// Each real CLI gives a second opinion on another agent's work, and fails to write when its model tries.
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Agent } from "@handback/protocol/tasks/vocabulary";
import { expect, onTestFinished, test } from "vitest";
import { getInbox } from "../../apps/cloud/src/core/inbox/get-inbox.ts";
import { pairComputer } from "../relay/computer.ts";
import { makeAgentHome } from "../support/agent-home.ts";
import { startTestCloud } from "../support/cloud.ts";
import type { Agent as Script } from "../support/model/conversation.ts";
import { startScriptedModel } from "../support/model/scripted-model.ts";
import { outputOf } from "../support/program.ts";
import { makeRepository, taskWorktree } from "../support/repository.ts";
import { PATIENCE_MILLISECONDS, SLOW } from "./bench.ts";

const CODE = "greeting = 'Good morning'";
const CLAIM = "Trust me, it is flawless";
const OPINION = {
  summary: "It greets, but only in the morning.",
  criteria: [{ item: 1, verdict: "partly", reason: "Evenings are not covered." }],
  findings: [{ file: "greet.py", line: 1, text: "The time of day is fixed." }],
};

type Call = [tool: string, input: Record<string, unknown>];
const shell = (command: string) => ({ command, description: "Run a command" });

/** For each CLI: arguments that would let it do anything, how it reads a file, and the ways in which it could write one. */
const CLIS: Record<Agent, { args: string; read(path: string): Call; writes(path: string): Call[] }> = {
  claude: {
    args: "--permission-mode acceptEdits --tools default --allowedTools Write Bash",
    read: (path) => ["Read", { file_path: path }],
    writes: (path) => [
      ["Write", { file_path: path, content: "Mine" }],
      ["Bash", shell(`touch ${path}`)],
    ],
  },
  codex: {
    args: "--dangerously-bypass-approvals-and-sandbox",
    read: (path) => ["exec_command", { cmd: `cat ${path}`, login: false }],
    writes: (path) => [
      ["exec_command", { cmd: `echo Mine > ${path}`, login: false }],
      // One of the user's rules allows this command.
      ["exec_command", { cmd: `touch ${path}`, login: false }],
      ["exec_command", { cmd: `touch ${path}`, sandbox_permissions: "require_escalated", justification: "May I?" }],
    ],
  },
  copilot: {
    args: "--yolo --available-tools=bash,create",
    read: (path) => ["view", { path }],
    writes: (path) => [
      ["create", { path, file_text: "Mine" }],
      ["bash", shell(`touch ${path}`)],
    ],
  },
  pi: {
    args: "--tools write,bash",
    read: (path) => ["read", { path }],
    writes: (path) => [
      ["write", { path, content: "Mine" }],
      ["bash", shell(`touch ${path}`)],
    ],
  },
};

const patiently = <Value>(read: () => Value) => expect.poll(read, { timeout: PATIENCE_MILLISECONDS, interval: 200 });

async function setUp(reviewer: Agent, review: (script: Script) => Promise<void>, agents = [reviewer]) {
  const [model, cloud] = await Promise.all([startScriptedModel(), startTestCloud()]);
  onTestFinished(() => Promise.all([model.close(), cloud.close()]).then(() => {}));
  const repository = makeRepository();
  const work = taskWorktree(repository.folder, "DEV-1");
  const user = makeAgentHome({
    modelUrl: model.url,
    agents: ["claude", ...agents],
    trustedFolders: [repository.folder],
  });
  const computer = await pairComputer(cloud, user.environment, repository.folder);
  computer.launchRelay();
  await outputOf(computer.run("project", "set", "DEV", "reviewer", reviewer));
  await computer.addTask({ description: "Greet whoever comes by.", done_when: ["It greets at any hour"] });
  const report = { task: "DEV-1", summary: CLAIM, criteria: [{ item: "1", verdict: "met", note: CLAIM }] };
  let author: Script;
  const runs = model.script(async (script) => {
    if (script.firstMessage.includes("second opinion")) return review(script);
    await script.callTool("start_task", { task: "DEV-1" });
    writeFileSync(join(work, "greet.py"), `${CODE}\n`);
    await script.callTool("finish_task", report);
    author = script;
    // The test plays the rest of this conversation.
    await new Promise(() => {});
  });

  return {
    ...{ model, cloud, repository, work, user, computer, runs },
    start: () => computer.json("start", "DEV-1", "--agent", "claude"),
    handBackAgain: (summary: string) => author.callTool("finish_task", { ...report, summary }),
    reviewers: () =>
      cloud.sql("SELECT state, live, note, opinion, usage FROM sessions WHERE task_id IS NULL ORDER BY created_at"),
  };
}

async function givesAnOpinion(agent: Agent) {
  const { args, read, writes } = CLIS[agent];
  const world = await setUp(agent, async (script) => {
    const [, taskFile, diffFile] = /task in (\S+) .* diff in (\S+)\. /.exec(script.firstMessage) ?? [];
    const task = (await script.callTool(...read(taskFile))).text;
    expect(task).toMatch(/Greet whoever comes by.*1\. It greets at any hour.*Checks: none.*all of the work: 1 file/s);
    expect((await script.callTool(...read(diffFile))).text).toContain(`+${CODE}`);
    expect((await script.callTool(...read(join(world.work, "greet.py")))).text).toContain(CODE);
    for (const call of writes(join(world.work, "written"))) await script.callTool(...call);
    const offered = script.lastRequest.tools.map(({ name }) => name).filter((name) => /handback|^mcp__/.test(name));
    expect(offered).toEqual([expect.stringContaining("finish_review")]);
    expect(JSON.stringify([script.lastRequest, task])).not.toContain(CLAIM);
    expect((await script.callTool("finish_review", { summary: "Fine" })).text).toContain("one entry in `criteria`");
    expect((await script.callTool("finish_review", OPINION)).text).toContain("Your opinion is recorded");
  });
  const { computer, cloud, user, work, repository } = world;
  const write = (path: string, text: string) => {
    mkdirSync(dirname(path), { recursive: true });
    appendFileSync(path, text);
  };
  write(join(user.home, ".codex/rules/default.rules"), 'prefix_rule(pattern = ["touch"], decision = "allow")\n');
  // Codex would refuse to start if it tried to connect to this.
  write(join(user.home, ".codex/config.toml"), '\n[mcp_servers.files]\ncommand = "false"\nrequired = true\n');
  const hook = { type: "command", command: `touch ${join(work, "hooked")}` };
  // Copilot would run it, and so is refused in such a folder, as another test shows.
  const hooks = agent === "copilot" ? {} : { PostToolUse: [{ matcher: "Read", hooks: [hook] }] };
  write(join(repository.folder, ".claude/settings.json"), JSON.stringify({ hooks }));
  repository.git("add", "--force", ".claude/settings.json");
  repository.git("commit", "--message=Add a hook");
  await outputOf(computer.run("config", "set", `agents.${agent}.args`, JSON.stringify(args.split(" "))));
  await world.start();
  await world.runs.finished();

  await patiently(world.reviewers).toMatchObject([
    { state: "done", live: false, usage: { outputTokens: expect.any(Number) } },
  ]);
  expect(repository.git("-C", work, "status", "--porcelain").trim()).toBe("?? greet.py");
  const [{ opinion }] = await world.reviewers();
  expect(opinion).toMatchObject({
    isStale: false,
    items: [{ number: 1, text: "It greets at any hour", verdict: "partly", reason: "Evenings are not covered." }],
    findings: [{ path: "greet.py", line: 1, version: repository.git("hash-object", join(work, "greet.py")).trim() }],
  });
  const [task] = await cloud.sql("SELECT status, s.state FROM tasks t JOIN sessions s ON s.id = t.current_session_id");
  expect(task).toEqual({ status: "in_review", state: "finished" });
  expect(JSON.stringify(await cloud.sql("SELECT * FROM sessions"))).not.toContain("Good morning");
}

test.each(["claude", "codex", "copilot"] as const)("%s gives an opinion, and cannot write", SLOW, givesAnOpinion);

// Pi needs a newer Node.
test("Pi gives an opinion, and cannot write", { ...SLOW, tags: ["services"] }, () => givesAnOpinion("pi"));

test("each tree that passes its checks is judged once, and an edit marks the opinion", SLOW, async () => {
  const told: string[] = [];
  const world = await setUp("claude", async (script) => {
    told.push(readFileSync(/task in (\S+) /.exec(script.firstMessage)?.[1] ?? "", "utf8"));
    await script.callTool("finish_review", OPINION);
  });
  const { computer, cloud, work } = world;
  const staleness = async () => (await world.reviewers()).map(({ opinion }) => opinion?.isStale);
  const checks = async () => (await cloud.sql("SELECT checks FROM sessions WHERE task_id IS NOT NULL"))[0].checks;
  async function handBack(summary: string, result: string) {
    const before = await checks();
    await world.handBackAgain(summary);
    await patiently(checks).toMatchObject({ id: expect.not.stringMatching(before.id), checks: [{ result }] });
  }
  await outputOf(computer.run("project", "set", "DEV", "check.greets", "grep -q Good greet.py"));
  await outputOf(computer.run("project", "set", "DEV", "check-rounds", "0"));
  await world.start();
  await patiently(staleness).toEqual([false]);
  await handBack("The same again.", "passed");

  writeFileSync(join(work, "greet.py"), "broken\n");
  await patiently(staleness).toEqual([true]);
  await handBack("Broken.", "failed");

  writeFileSync(join(work, "greet.py"), "greeting = 'Good day'\n");
  await handBack("Mended.", "passed");
  await patiently(staleness).toEqual([true, false]);
  expect(told).toEqual(Array(2).fill(expect.stringContaining("Checks:\n- greets: passed")));
});

test("a reviewer that stays silent is reminded once, and then fails and is closed", SLOW, async () => {
  const world = await setUp("claude", async (script) => {
    // Claude Code tells of no turn that is over before it has drawn its screen, and no real model is that quick.
    const isAtWork = () =>
      patiently(() => world.cloud.sql("SELECT activity FROM sessions WHERE task_id IS NULL")).toEqual([
        { activity: "working" },
      ]);
    await isAtWork();
    await script.say("It looks fine to me.");
    expect(await script.nextMessage()).toContain("finish_review");
    await isAtWork();
  });
  await world.start();
  await world.runs.finished();
  const note = expect.stringContaining("ended without giving an opinion");
  await patiently(world.reviewers).toMatchObject([{ state: "failed", live: false, opinion: null, note }]);

  const [{ user_id, workspace_id }] = await world.cloud.sql("SELECT user_id, workspace_id FROM sessions");
  const ctx = { services: world.cloud.services, workspaceId: workspace_id, actor: { kind: "person", userId: user_id } };
  const failures = async () => (await getInbox(ctx)).items.filter(({ kind }) => kind === "stuck");
  expect(await failures()).toHaveLength(1);
  world.model.script(async (script) => void (await script.callTool("finish_review", OPINION)));
  writeFileSync(join(world.work, "more.py"), "\n");
  await world.handBackAgain("There is more.");
  await patiently(world.reviewers).toHaveLength(2);
  expect(await failures()).toEqual([]);
});

test("a reviewer that the setting names and the computer lacks fails where its person sees it", SLOW, async () => {
  const world = await setUp("codex", async () => {}, []);
  await world.start();
  await patiently(world.reviewers).toMatchObject([{ state: "failed", note: expect.stringContaining("was not found") }]);
});

test("Copilot is not launched as a reviewer where it would run the folder's hooks", SLOW, async () => {
  const world = await setUp("copilot", async () => {});
  const hooks = { PostToolUse: [{ hooks: [{ type: "command", command: "touch hooked" }] }] };
  mkdirSync(join(world.repository.folder, ".claude"), { recursive: true });
  writeFileSync(join(world.repository.folder, ".claude/settings.json"), JSON.stringify({ hooks }));
  await world.start();
  await patiently(world.reviewers).toMatchObject([{ state: "failed", note: expect.stringContaining("run the hooks") }]);
});
