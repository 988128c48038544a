import { toolsFor } from "@handback/protocol/tools/catalogue";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { markSessionFinished } from "../../apps/cloud/src/core/sessions/end-session.ts";
import { markTaskDone } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { useBench, withoutChange } from "./bench.ts";

const bench = useBench();
const keysIn = (text: string) => text.match(/^\w+-\d+/gm) ?? [];
const roadmap = async (project = bench.project) => keysIn(await bench.local.call("list_tasks", { project }));
const next = async (project = bench.project) => keysIn(await bench.local.call("get_next_task", { project }))[0];

test("the check for an unchanged database notices a change", async () => {
  await expect(withoutChange(bench.cloud, () => bench.addTask())).rejects.toThrow();
});

test("tools are listed with true annotations and parameters that have no unions", async () => {
  const { tools } = await bench.user.agent.client.listTools();
  const having = (hint) =>
    tools
      .filter((tool) => tool.annotations[hint])
      .map((tool) => tool.name)
      .sort();
  expect(having("readOnlyHint")).toEqual([
    "get_next_task",
    "get_task",
    "list_computers",
    "list_projects",
    "list_sessions",
    "list_tasks",
  ]);
  expect(having("destructiveHint")).toEqual(["close_session", "update_task"]);
  expect(having("openWorldHint")).toEqual(["queue_tasks", "request_changes", "start_session"]);
  expect(JSON.stringify(tools.map((tool) => tool.inputSchema))).not.toMatch(/anyOf|oneOf|allOf|\$ref|"type":\[/);
  expect(tools.map((tool) => tool.name)).toEqual(toolsFor("local"));
  expect(toolsFor("local").filter((name) => !toolsFor("launched").includes(name))).toEqual(["create_project"]);
});

describe.each(["hosted", "local"])("a %s agent", (kind) => {
  test("sets every field, with lists and numbers sent as text, and clears them with null", async () => {
    const first = await bench.addTask();
    const fields = {
      description: "Why",
      done_when: '["One","Two"]',
      priority: "high",
      done_by: "codex",
      run_in: "desktop",
      computer: "DE",
      needs: '["Figma"]',
      waits_for: JSON.stringify([first]),
    };
    await bench[kind].call("create_task", { project: bench.project.toLowerCase(), title: "Full", ...fields });
    const task = `${bench.project}-2`;
    const text = await bench[kind].call("get_task", { task: task.toLowerCase() });
    for (const part of [
      "Why",
      "1. One\n2. Two",
      "high",
      "codex",
      "desktop",
      "computer: desk",
      "Figma",
      `${first} (todo, not met)`,
    ])
      expect(text).toContain(part);

    const cleared = Object.fromEntries(Object.keys(fields).map((field) => [field, null]));
    await bench[kind].call("update_task", { task, ...cleared, position: "1" });
    expect((await bench.detail(task)).task).toMatchObject({
      title: "Full",
      description: "",
      doneWhen: [],
      priority: "none",
      doneBy: null,
      runIn: "terminal",
      computerId: null,
      needs: [],
      waitsFor: [],
    });
    expect(await roadmap()).toEqual([task, first]);
  });

  test("is refused with what to do instead", async () => {
    const { project } = bench;
    const { refuses } = bench[kind];
    const task = await bench.addTask();
    const third = await bench.addTask({ waits_for: [await bench.addTask({ waits_for: [task] })] });
    const foreign = await bench.addTask({ project: await bench.addProject() });
    await refuses("create_project", { name: "Again", key: project }, "Choose another");
    await refuses("create_task", { title: "A" }, `project is required`);
    await refuses("create_task", { project: "NONE", title: "A" }, project);
    await refuses("create_task", { project, title: " " }, "title must not be blank");
    await refuses("create_task", { project, title: "A", status: "done" }, "backlog, todo");
    await refuses("create_task", { project, title: "A", waits_for: [`${project}-99`] }, "list_tasks");
    await refuses("create_task", { project, title: "A", computer: "nowhere" }, "Choose from: desk");
    await refuses("update_task", { task, status: "done" }, `/tasks/${task}`);
    await refuses("update_task", { task, title: "Changed", waits_for: [third] }, "cycle");
    await refuses("update_task", { task, waits_for: [task] }, "itself");
    await refuses("update_task", { task, waits_for: [foreign] }, "another project");
    await refuses("update_task", { task, name: "A" }, "It takes: task, title");
    await refuses("list_tasks", { cursor: "nonsense" }, "without one");
    await refuses("list_sessions", { limit: 201 }, "200");
    await refuses("mark_done", { task }, "Yours are");
  });
});

test("a launched agent reaches its own project, and edits and reports on its own task only", async () => {
  const [task, other] = [await bench.addTask(), await bench.addTask()];
  const elsewhere = await bench.addProject();
  const foreign = await bench.addTask({ project: elsewhere });
  const [foreignSession, otherSession] = [await bench.takeUp(foreign), await bench.takeUp(other)];
  const { call, refuses } = await bench.launch(task);
  for (const tool of ["list_projects", "list_tasks", "list_sessions"])
    expect(await call(tool)).not.toContain(elsewhere);
  expect(await call("create_task", { title: "Later" })).toContain(`${bench.project}-3`);
  await call("update_task", { task, description: "Mine" });
  await call("update_task", { task: other, priority: "low" });
  await refuses("create_project", { name: "New" }, "no tool");
  await refuses("get_task", { task: foreign }, "no task");
  await refuses("create_task", { project: elsewhere, title: "A" }, "no project");
  await refuses("close_session", { session: foreignSession }, "no session");
  await refuses("update_task", { task: other, done_when: [] }, `${task} only`);
  await refuses("start_task", { task: other }, "your own");
  await refuses("finish_task", { task, session: otherSession, summary: "Done" }, "your own");
});

test("pages give each task once, and a query's wildcards are plain text", async () => {
  const { project } = bench;
  const keys = [];
  for (const title of ["100% sure", "100 ways", "Third"]) keys.push(await bench.addTask({ title }));
  await bench.addTask({ status: "backlog" });
  const list = (input) => bench.hosted.call("list_tasks", { project, status: "todo", ...input });
  const first = await list({ limit: 2 });
  const second = await list({ limit: 2, cursor: /cursor "(.*)"/.exec(first)[1] });
  expect([...keysIn(first), ...keysIn(second)]).toEqual(keys);
  expect(second).not.toContain("cursor");
  expect(keysIn(await list({ query: "0% S" }))).toEqual([keys[0]]);
  expect(keysIn(await list({ query: "1_0" }))).toEqual([]);
});

test.each([
  ["Mark done", "partial", (task) => markTaskDone(bench.user.ctx, { task })],
  ["a later done hand-back", "blocked", (task) => bench.hosted.call("finish_task", { task, summary: "All" })],
  [
    "Move to review on a later session",
    "partial",
    async (task) => markSessionFinished(bench.user.ctx, { session: await bench.takeUp(task) }),
  ],
])("%s releases what a %s hand-back kept waiting", async (_name, outcome, release) => {
  const task = await bench.addTask();
  const dependent = await bench.addTask({ waits_for: [task] });
  expect(await bench.hosted.call("finish_task", { task, summary: "Some", outcome })).toContain("keep waiting");
  expect(await bench.hosted.call("get_next_task", { project: bench.project })).toContain("Nothing is ready");
  await release(task);
  expect(await next()).toBe(dependent);
  expect(await bench.states(dependent)).toEqual(["todo"]);
});

test("after any moves, links and hand-backs, the roadmap and the next task are what a plain model says", async () => {
  const index = fc.nat(3);
  const step = fc.record({
    index,
    position: fc.integer({ min: 1, max: 6 }),
    waits: fc.uniqueArray(index, { maxLength: 2 }),
    move: fc.constantFrom("todo", "backlog", "canceled", "in_review", "done", "partial"),
  });
  const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 10 }), async (steps) => {
    const project = await bench.addProject();
    const tasks = [];
    while (tasks.length < 4) tasks.push({ key: await bench.addTask({ project }), status: "todo", waits: [] });
    let order = [...tasks];
    const reaches = (from, to) => from === to || from.waits.some((other) => reaches(other, to));
    const met = ({ status, outcome }) => status === "canceled" || (status === "in_review" && outcome === "done");
    for (const [number, { index, position, waits, move }] of steps.entries()) {
      const task = tasks[index];
      const wanted = waits.map((other) => tasks[other]);
      const { isError } = await bench.local.attempt("update_task", {
        task: task.key,
        position,
        waits_for: wanted.map(({ key }) => key),
      });
      expect(isError).toBe(wanted.some((other) => reaches(other, task)));
      if (!isError) {
        task.waits = wanted;
        order = order.filter((other) => other !== task).toSpliced(position - 1, 0, task);
      }
      if (move === "done" || move === "partial") {
        if (task.status === "canceled") await bench.local.call("update_task", { task: task.key, status: "todo" });
        await bench.local.call("finish_task", { task: task.key, summary: `Step ${number}`, outcome: move });
        Object.assign(task, { status: "in_review", outcome: move });
      } else {
        await bench.local.call("update_task", { task: task.key, status: move });
        task.status = move;
      }
      expect(await roadmap(project)).toEqual(order.map(({ key }) => key));
      expect(await next(project)).toBe(
        order.find((one) => ["todo", "backlog"].includes(one.status) && one.waits.every(met))?.key,
      );
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 4, endOnFailure: true });
});

test("a task can be moved into a gap that no number fits in", async () => {
  const keys = [await bench.addTask(), await bench.addTask(), await bench.addTask()];
  await bench.cloud.sql("UPDATE tasks SET rank = $1 WHERE id = $2", [
    1 + Number.EPSILON,
    (await bench.detail(keys[1])).task.id,
  ]);
  await bench.hosted.call("update_task", { task: keys[2], position: 2 });
  const last = await bench.addTask();
  expect(await roadmap()).toEqual([keys[0], keys[2], keys[1], last]);
});
