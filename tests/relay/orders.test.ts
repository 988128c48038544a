// What an order says beyond its task's text: the model, the conversation to go on in, and an edit while the agent works.
import { afterAll, expect, test } from "vitest";
import { updateProject } from "../../apps/cloud/src/core/projects/update-project.ts";
import { briefOf } from "../../apps/cloud/src/core/tasks/find-task.ts";
import { getTaskDetail } from "../../apps/cloud/src/core/tasks/get-task-detail.ts";
import { updateTask } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { agentAtWork } from "../../apps/cloud/src/ui/tasks/agent-at-work.ts";
import { startTestCloud } from "../support/cloud.ts";
import { openTeam } from "./team.ts";

const cloud = await startTestCloud();
afterAll(cloud.close);

const valuesOf = (args: string[], option: string) => args.filter((_, index) => args[index - 1] === option);

test("a model is the start's, else the task's, else the project's, and holds through resuming and sending back", async () => {
  const team = await openTeam(cloud);
  const { user, project } = team;
  await updateProject(user.ctx, { project: "DEV", model: "sonnet", effort: "low" });
  expect(await team.addTask()).toMatchObject({ model: "sonnet", effort: "low" });
  const start = await team.addTask({ model: "haiku" });
  expect(start).toMatchObject({ model: "haiku", effort: "low" });
  for (const other of [{ done_by: "codex" }, { run_in: "desktop" }]) {
    expect(await team.addTask(other)).not.toHaveProperty("model");
  }

  for (const model of ["--dangerously-skip-permissions", "opus --yolo", "$(id)"]) {
    await expect(team.addTask({ model })).rejects.toThrow("must be a model's name");
    await expect(team.here({ ...start, model })).rejects.toThrow("must be a model's name");
  }
  expect((await team.here({ ...start, effort: "off" })).reason).toContain('Claude Code has no effort "off"');
  expect((await team.here({ ...start, where: "desktop" })).reason).toContain("only for a terminal");
  expect(team.records()).toEqual([]);

  const task = start.task.key;
  const launches = () => team.callsOf("claude").filter((args) => args.includes("--mcp-config"));
  async function launchNumber(number: number) {
    await expect.poll(launches).toHaveLength(number);
    const args = launches()[number - 1];
    expect([valuesOf(args, "--model"), valuesOf(args, "--effort")]).toEqual([["opus[1m]"], ["high"]]);
    expect(args).toContain("--verbose");
    return valuesOf(args, "--session-id")[0];
  }
  await team.set("agents.claude.args", '["--model", "mine", "--verbose"]');
  const { session } = await team.json("start", task, "--model", "opus[1m]", "--effort", "high");
  const conversation = await launchNumber(1);
  await (await team.as(session)).call("start_task", { task });

  await team.json("stop", session);
  await expect.poll(() => team.row(session)).toMatchObject({ state: "stopped", model: "opus[1m]", effort: "high" });
  expect((await getTaskDetail(user.ctx, task)).usedModels).toEqual(["opus[1m]"]);
  await team.json("resume", session);
  expect(await launchNumber(2)).toBe(conversation);

  async function sendBack(more: object) {
    const agent = await team.as(session);
    await agent.call("start_task", { task });
    await agent.call("finish_task", { task, summary: JSON.stringify(more) });
    await expect.poll(() => team.row(session)).toMatchObject({ state: "finished" });
    const [{ id: reportId }] = (await getTaskDetail(user.ctx, task)).reports;
    const brief = { ...start.task, reply: { kind: "changes", text: "Louder" } };
    const { sessionId } = agent;
    return team.here({ type: "send_back", project, task: brief, agent: "claude", sessionId, reportId, ...more });
  }
  await sendBack({ sameConversation: true });
  expect(await launchNumber(3)).toBe(conversation);
  await sendBack({});
  expect(await launchNumber(4)).not.toBe(conversation);
  expect(await team.row(session)).toMatchObject({ model: "opus[1m]", effort: "high" });
  expect((await sendBack({ agent: "codex", sameConversation: true })).reason).toContain(
    "no longer has that conversation",
  );
});

test("an edit reaches a working agent only by an order, and a report on an older text is marked", async () => {
  const team = await openTeam(cloud);
  const { user, project } = team;
  const agent = await team.agentOnTask();
  const { sessionId } = agent;
  const task = "DEV-1";
  const detail = () => getTaskDetail(user.ctx, task);
  const hasOlderText = async () => agentAtWork(await detail(), [])?.hasOlderText;
  const marks = async () => (await detail()).reports.map(({ outdated }) => outdated);
  const edit = async (changes: object) => briefOf(await updateTask(user.ctx, { task, ...changes }));
  const revision = (brief: object) => ({ type: "revise_task", project, sessionId, brief });
  await expect.poll(() => team.row(agent.session)).toMatchObject({ state: "running" });
  expect(await hasOlderText()).toBe(false);

  const first = await edit({ description: "Say goodbye" });
  expect(await hasOlderText()).toBe(true);
  expect(await agent.call("start_task", { task })).not.toContain("Say goodbye");
  await agent.call("finish_task", { task, summary: "I said hello" });
  await expect.poll(marks).toEqual([true]);
  expect(await user.agent.call("get_task", { task })).toContain("answers an older text");
  expect((await team.here(revision(first))).reason).toContain("no longer at work");

  await agent.call("start_task", { task });
  const brief = await edit({ done_when: ["It waves"] });
  await expect(team.here(revision(first))).rejects.toThrow("after it was shown");
  expect(await team.order(user.ctx, revision(brief))).toMatchObject({ state: "refused", needs: "code" });
  expect((await team.here(revision((await team.addTask()).task))).reason).toContain("of another task");
  expect(await team.here(revision(brief))).toMatchObject({ state: "done" });
  await expect.poll(hasOlderText).toBe(false);
  await expect.poll(() => team.messages().join()).toContain("I have edited DEV-1");

  await team.killRelay();
  await team.startRelay();
  const handBack = { task, summary: "I waved", criteria: [{ item: 1, verdict: "met" }] };
  await expect(agent.call("finish_task", handBack)).rejects.toThrow("has edited DEV-1 since you read it");
  expect(await agent.call("start_task", { task })).toMatch(/Say goodbye.*1\. It waves/s);
  await agent.call("finish_task", handBack);
  await expect.poll(marks).toEqual([false, true]);
  await edit({ priority: "high" });
  expect(await marks()).toEqual([false, true]);
  await edit({ title: "Part" });
  expect(await marks()).toEqual([true, true]);
});
