import { randomUUID } from "node:crypto";
import { expect, test, vi } from "vitest";
import { removeComputer } from "../../apps/cloud/src/core/computers/manage-computer.ts";
import { updateTask } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { pairWireComputer } from "../support/wire.ts";
import { useBench } from "./bench.ts";

const bench = useBench();
const times = <Result>(count: number, act: (index: number) => Promise<Result>) =>
  Promise.all(Array.from({ length: count }, (_, index) => act(index)));

test("racing calls make no two equal keys", async () => {
  expect(new Set(await times(12, () => bench.addTask())).size).toBe(12);
  const projects = await times(6, () => bench.hosted.call("create_project", { name: "Same" }));
  expect(new Set(projects).size).toBe(6);
});

test("racing links make no cycle", async () => {
  const tasks = await times(5, () => bench.addTask());
  const results = await times(5, (index) =>
    bench.local.attempt("update_task", { task: tasks[index], waits_for: [tasks[(index + 1) % 5]] }),
  );
  expect(results.filter((result) => result.isError).map((result) => result.text)).toEqual([
    expect.stringContaining("cycle"),
  ]);
});

test("racing starts make one running session, which the database also holds to", async () => {
  const { claim } = await bench.launch(await bench.addTask());
  const task = await bench.addTask();
  const taskId = (await bench.detail(task)).task.id;
  await times(8, (index) =>
    index % 2 ? bench.takeUp(task) : bench.link.call("claim_run", { ...claim, taskId, commandId: randomUUID() }),
  );
  expect(await bench.states(task)).toEqual(["in_progress", "running"]);
  await expect(
    bench.cloud.sql("UPDATE sessions SET task_id = $1 WHERE task_id = $2", [taskId, claim.taskId]),
  ).rejects.toThrow("unique");
});

test("racing retries of a hand-back make one report in one session", async () => {
  const task = await bench.addTask();
  await times(6, (index) => bench[index % 2 ? "hosted" : "local"].call("finish_task", { task, summary: "Done" }));
  expect(await bench.states(task)).toEqual(["in_review", "finished"]);
  expect((await bench.detail(task)).reports).toHaveLength(1);
});

test("Mark done, a send-back, a relay's entries and edits all get an answer when they race", async () => {
  const other = await bench.addTask();
  for (let round = 0; round < 5; round++) {
    const task = await bench.addTask();
    const first = await bench.launch(task);
    await first.call("finish_task", { task, summary: "One" });
    const acts = [
      async () => (await bench.sendBack(first, { kind: "changes", text: "More" })).answer,
      () => updateTask(bench.user.ctx, { task, status: "done", endsSession: true }),
      () => first.call("finish_task", { task, summary: "Two" }),
      () => bench.link.tell({ type: "ended", ...first.run, how: "exited" }),
      () => bench.hosted.call("update_task", { task, position: 1, waits_for: [other], computer: "desk" }),
      () => bench.local.call("create_task", { project: bench.project, title: "A", waits_for: [task] }),
    ];
    const results = await times(acts.length, (index) => acts[(index + round) % acts.length]());
    expect(results.filter((result) => result?.code === "unavailable")).toEqual([]);
    expect([
      ["done", "done"],
      ["in_progress", "running"],
      ["in_progress", "stopped"],
      ["in_review", "finished"],
    ]).toContainEqual(await bench.states(task));
  }
});

test("removing a computer while its entries arrive is no deadlock", async () => {
  const warn = vi.spyOn(bench.cloud.services.log, "warn");
  for (let round = 0; round < 5; round++) {
    const computer = await pairWireComputer(bench.cloud, bench.user, "busy");
    const link = await computer.connect();
    const { run } = await bench.launch(await bench.addTask({ computer: "busy" }), link);
    const entries = Array.from({ length: 8 }, () =>
      link.tell({ type: "activity", ...run, activity: "idle" }).catch(() => {}),
    );
    await entries[round];
    await removeComputer(bench.user.ctx, computer);
    await Promise.all(entries);
    expect(warn).not.toHaveBeenCalled();
  }
});
