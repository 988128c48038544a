import { expect, test } from "vitest";
import { linkTasks } from "../../apps/cloud/src/core/tasks/dependencies.ts";
import { getPlan } from "../../apps/cloud/src/core/tasks/get-plan.ts";
import { getTask } from "../../apps/cloud/src/core/tasks/get-task.ts";
import { getWaiting } from "../../apps/cloud/src/core/tasks/get-waiting.ts";
import { listTasks } from "../../apps/cloud/src/core/tasks/list-tasks.ts";
import { updateTask } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { useBench, withoutChange } from "./bench.ts";

const bench = useBench();
const keysOf = (tasks) => tasks.map(({ key }) => key);
const roadmap = async () => (await listTasks(bench.user.ctx, { project: bench.project, limit: 200 })).tasks;
const matching = async (filter) =>
  keysOf((await getPlan(bench.user.ctx, bench.project, { filter })).flatMap(({ tasks }) => tasks));

test("moves into one gap never run out of room, and leave distant tasks alone", async () => {
  let order = [];
  while (order.length < 14) order.push(await bench.addTask());
  const move = async (task, other, side) => {
    await updateTask(bench.user.ctx, { task, beside: { task: other, side } });
    order = order.filter((key) => key !== task);
    order.splice(order.indexOf(other) + (side === "after" ? 1 : 0), 0, task);
  };
  for (let round = 0; round < 60; round++) await move(order[3], order[1], "after");
  expect((await roadmap()).at(-1).rank).toBe(14);
  for (let round = 0; round < 25; round++) {
    await move(order[1], order[0], "before");
    await move(order.at(-2), order.at(-1), "after");
  }
  order.push(await bench.addTask());
  const tasks = await roadmap();
  expect(keysOf(tasks)).toEqual(order);
  expect(new Set(tasks.map(({ rank }) => rank)).size).toBe(order.length);
});

test.each([
  ["backlog", "closed"],
  ["todo", "closed"],
  ["canceled", "closed"],
  ["in_review", "finished"],
  ["done", "done"],
] as const)("a move to %s asks first while an agent works, and then its session is %s", async (status, state) => {
  const task = await bench.addTask();
  await bench.takeUp(task);
  const asked = () => updateTask(bench.user.ctx, { task, status }).catch((refusal) => refusal.code);
  expect(await withoutChange(bench.cloud, asked)).toBe("needs_confirmation");
  await updateTask(bench.user.ctx, { task, status, endsSession: true });
  expect(await bench.states(task)).toEqual([status, state]);
});

test("a move to In progress starts nothing, and one from review to Done is Mark done", async () => {
  const task = await bench.addTask();
  await updateTask(bench.user.ctx, { task, status: "in_progress" });
  expect(await bench.states(task)).toEqual(["in_progress"]);
  expect((await bench.detail(task)).task.lastLaunch).toBeNull();
  await bench.local.call("finish_task", { task, summary: "Did it" });
  await updateTask(bench.user.ctx, { task, status: "done" });
  expect(await bench.states(task)).toEqual(["done", "done"]);
});

test("a move beside a task of another project changes nothing", async () => {
  const task = await bench.addTask();
  const beside = { task: await bench.addTask({ project: await bench.addProject() }), side: "after" } as const;
  await withoutChange(bench.cloud, () =>
    expect(updateTask(bench.user.ctx, { task, status: "done", beside })).rejects.toThrow("another project"),
  );
});

test("filters narrow the plan, and the picture holds what is still waited for", async () => {
  const { ctx } = bench.user;
  const met = await bench.addTask({ status: "backlog", priority: "high" });
  const ready = await bench.addTask({ waits_for: [met], done_by: "pi" });
  const blocked = await bench.addTask({ title: "Ship it", waits_for: [met] });
  await linkTasks(ctx, { task: blocked, on: ready.toLowerCase(), waits: true });
  await updateTask(ctx, { task: met, status: "done" });
  await bench.cloud.sql("UPDATE tasks SET assignee_id = $1 WHERE title = 'Ship it'", [ctx.actor.userId]);
  expect(await matching({ only: "ready" })).toEqual([ready]);
  expect(await matching({ only: "blocked" })).toEqual([blocked]);
  expect(await matching({ only: "ready", status: "done" })).toEqual([]);
  expect(await matching({ priority: "high" })).toEqual([met]);
  expect(await matching({ agent: "claude" })).toEqual([blocked, met]);
  expect(await matching({ assignee: ctx.actor.userId })).toEqual([blocked]);
  expect(await matching({ query: "ship", status: "todo" })).toEqual([blocked]);
  const { tasks, links } = await getWaiting(ctx, bench.project, {});
  expect([keysOf(tasks), links]).toEqual([[ready, blocked], [{ task: blocked, on: ready }]]);

  await expect(linkTasks(ctx, { task: ready, on: blocked, waits: true })).rejects.toThrow("cycle");
  await linkTasks(ctx, { task: blocked, on: ready, waits: false });
  expect(keysOf((await bench.detail(blocked)).task.waitsFor)).toEqual([met]);
});

test("an edit overwrites only words that its writer has seen", async () => {
  const { ctx } = bench.user;
  const task = await bench.addTask({ title: "First", description: "Old" });
  await bench.hosted.call("update_task", { task, title: "Theirs" });
  await updateTask(ctx, { task, description: "New", was: { description: '"Old"' } });
  await withoutChange(bench.cloud, () =>
    expect(updateTask(ctx, { task, title: "Mine", was: { title: '"First"' } })).rejects.toThrow(
      "changed the title meanwhile",
    ),
  );
  const again = { task, title: "Mine", was: { title: '"Theirs"' } };
  await updateTask(ctx, again);
  await updateTask(ctx, again);
  expect((await bench.detail(task)).task).toMatchObject({ title: "Mine", description: "New" });
});

test("the form overwrites no field unseen, and asks before its status ends a session", async () => {
  const { ctx } = bench.user;
  const task = await bench.addTask();
  await bench.takeUp(task);
  const [title, priority, status] = ['"A task"', '"none"', '"in_progress"'];
  await bench.hosted.call("update_task", { task, priority: "low" });
  const refusal = (input) => withoutChange(bench.cloud, () => updateTask(ctx, input).catch(({ code }) => code));
  expect(await refusal({ task, priority: "high", was: { priority } })).toBe("conflict");
  const edit = {
    task,
    title: "Mine",
    status: "backlog",
    was: { title, status },
  } as const;
  expect(await refusal(edit)).toBe("needs_confirmation");
  await updateTask(ctx, { ...edit, endsSession: true });
  expect(await bench.states(task)).toEqual(["backlog", "closed"]);
  expect(await getTask(ctx, task)).toMatchObject({ title: "Mine", priority: "low" });
});

test("Done shows the latest to arrive first, page after page, and the roadmap stays", async () => {
  const { ctx } = bench.user;
  const tasks = [await bench.addTask(), await bench.addTask(), await bench.addTask()];
  for (const index of [1, 0, 2, 1]) await updateTask(ctx, { task: tasks[index], status: "done" });
  const page = async (after?: number) =>
    (await getPlan(ctx, bench.project, { filter: { status: "done" }, sizes: { done: 2 }, after }))[0];
  const first = await page();
  expect([keysOf(first.tasks), keysOf((await page(first.end)).tasks)]).toEqual([[tasks[2], tasks[0]], [tasks[1]]]);
  expect(keysOf(await roadmap())).toEqual(tasks);
});
