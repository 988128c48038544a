// Sessions through the death of the relay or the keeper, and commands that a crash cuts short.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { afterAll, expect, test } from "vitest";
import { Ledger } from "../../apps/relay/src/policy/ledger.ts";
import { startTestCloud } from "../support/cloud.ts";
import { isAlive, openTeam } from "./team.ts";

const cloud = await startTestCloud();
afterAll(() => cloud.close());

test("a new relay adopts three agents at work, and a report made with the server down arrives once", async () => {
  const { line, user, ...team } = await openTeam(cloud);
  const agents = [await team.agentOnTask(), await team.agentOnTask()];
  agents.push(await team.newAgent());
  const [first, second, free] = agents;
  for (const text of ["start a server", "keep working"]) {
    await free.json("send_session_input", { session: second.session, text });
  }

  line.set("cut");
  expect(await first.call("finish_task", { task: "DEV-1", summary: "Done offline." })).toContain("queued");
  await team.killRelay();
  const meanwhile = free.json("whoami");
  line.set("up");
  await team.startRelay();
  expect(await meanwhile).toMatchObject({ session: free.session });
  for (const agent of agents) expect(await agent.json("whoami")).toMatchObject({ session: agent.session, live: true });
  expect(await free.json("get_session", { session: second.session })).toMatchObject({ activity: "working" });
  expect(await second.call("report_progress", { task: "DEV-2", message: "Still here." })).not.toContain("queued");
  const reports = await cloud.sql("SELECT summary FROM reports WHERE workspace_id = $1", [user.ctx.workspaceId]);
  expect(reports).toEqual([{ summary: "Done offline." }]);
  expect(team.callsOf("claude")).toHaveLength(3);

  const [server] = team.callsOf("servers");
  expect(isAlive(server)).toBe(true);
  await team.here({ type: "stop", sessionId: second.sessionId, run: 1 });
  expect(isAlive(server)).toBe(false);
  await expect(second.json("whoami")).rejects.toThrow();
});

test("after the keeper is killed, sessions resume in their conversations", async () => {
  const { project, ...team } = await openTeam(cloud);
  const { task } = await team.addTask();
  const worker = await team.as((await team.json("start", "DEV-1")).session);
  await worker.call("start_task", { task: "DEV-1" });
  const free = await team.newAgent();
  await worker.json("send_session_input", { session: free.session, text: "start a server" });

  const processes = execFileSync("ps", ["-A", "-ww", "-o", "pid=,args="], { encoding: "utf8" }).split("\n");
  const keeper = processes.find((entry) => entry.endsWith(`keeper.js ${team.system.home}`));
  process.kill(Number.parseInt(keeper, 10), "SIGKILL");
  for (const { session } of [worker, free])
    await expect.poll(() => team.row(session)).toMatchObject({ state: "stopped" });
  expect(isAlive(team.callsOf("servers")[0])).toBe(false);

  const resume = { type: "resume", project, sessionId: worker.sessionId, task } as const;
  expect(await team.here({ ...resume, task: null })).toMatchObject({ state: "refused" });
  expect(await team.here(resume)).toMatchObject({ state: "done", sessionId: worker.sessionId });
  await expect.poll(() => team.callsOf("claude")).toHaveLength(3);
  expect(await team.row(worker.session)).toMatchObject({ state: "starting", run: 2, worktree: "dev-1" });
  team.line.set("cut");
  expect(await team.json("resume", free.session)).toMatchObject({ session: free.session });
  await team.json("resume", free.session);
  team.line.set("up");
  await (await team.as(worker.session)).call("start_task", { task: "DEV-1" });
  await expect.poll(() => team.row(free.session)).toMatchObject({ state: "running", run: 2 });

  await expect.poll(() => team.callsOf("claude")).toHaveLength(4);
  const conversations = team.callsOf("claude").map((args) => args[args.indexOf("--session-id") + 1]);
  expect(conversations.slice(2)).toEqual(conversations.slice(0, 2));
  expect(team.callsOf("claude")[2].at(-1)).toContain("start_task");
});

test("a session with no task takes a free one and hands it back", async () => {
  const team = await openTeam(cloud);
  await team.addTask({ done_when: ["It greets"] });
  const task = { task: "DEV-1" };
  const [agent, rival] = [await team.newAgent(), await team.newAgent()];
  expect(await agent.refusal("finish_task", { ...task, summary: "Done." })).toContain("start_task first");
  expect(await agent.call("start_task", task)).toContain("It greets");
  expect(await rival.refusal("start_task", task)).toContain(agent.session);
  expect(await rival.json("whoami")).not.toHaveProperty("task");
  expect(await agent.json("whoami")).toMatchObject(task);
  await team.addTask();
  expect(await agent.refusal("start_task", { task: "DEV-2" })).toContain("DEV-1 only");

  await team.json("stop", "DEV-1");
  await team.json("resume", "DEV-1");
  const resumed = await team.as(agent.session);
  await resumed.call("start_task", task);
  const criteria = [{ item: "1", verdict: "met" }];
  expect(await resumed.call("finish_task", { ...task, summary: "It greets.", criteria })).toContain("1 of 1 item met");
  expect(await team.row(agent.session)).toMatchObject({ state: "finished", folder: team.folder, run: 2 });

  await team.here({ type: "delete_session", sessionId: agent.sessionId });
  expect(await team.user.agent.call("get_task", task)).toContain("It greets.");
});

test("a command that a crash cut short is not done a second time", async () => {
  const { project, git, ...team } = await openTeam(cloud);
  await team.here({ type: "create_worktree", project, branch: "again", mode: "new" });
  const launch = { type: "new_session", project, worktree: "default", agent: "claude", prompt: "once" } as const;
  const { id, sessionId } = await team.here(launch);
  await expect.poll(() => team.row(sessionId)).toMatchObject({ activity: "idle" });
  await team.killRelay();

  const ledger = new Ledger(team.paths, console.error);
  const deletion = { type: "delete_worktree", project, worktree: "again", keepBranch: false, stopSessions: true };
  const jobs = [launch, deletion, { type: "interrupt", sessionId }].map((action, index) => ({
    id: index === 0 ? id : randomUUID(),
    expiresAt: Date.now() + 600_000,
    action,
    askedBy: { proof: "command" },
  }));
  for (const job of jobs) ledger.record(job);
  await team.startRelay();
  await expect.poll(() => jobs.map((job) => ledger.find(job.id).outcome?.state)).toEqual(["done", "failed", "failed"]);
  expect([team.records().length, team.messages()]).toEqual([1, ["once"]]);
  expect(git("worktree", "list")).toContain("[again]");
});
