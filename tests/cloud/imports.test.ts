// Importing tasks into a project, and undoing that. The readers' own tests are beside them.
import { randomUUID } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { importTasks } from "../../apps/cloud/src/core/imports/import-tasks.ts";
import { undoImport } from "../../apps/cloud/src/core/imports/undo-import.ts";
import { prepareQueue } from "../../apps/cloud/src/core/queue/prepare-queue.ts";
import { reviewOffer } from "../../apps/cloud/src/ui/review/review-offer.ts";
import { useBench, withoutChange } from "./bench.ts";

const bench = useBench();
const bring = (text: string, more: object = {}) =>
  importTasks(bench.user.ctx, { project: bench.project, name: "plans.md", text, ...more });
const listed = async (more: object = {}) =>
  (await bench.local.call("list_tasks", { project: bench.project, ...more })).match(/(?<=^\w+-\d+: )[^·\n]*\w/gm) ?? [];
const key = (number: number) => `${bench.project}-${number}`;
const ISSUE = "https://github.com/example/shop/issues/7";
const bringIssue = (title: string, url = ISSUE) => bring(JSON.stringify([{ title, url }]), { name: "issues.json" });

test("a dry run shows the tasks and changes nothing", async () => {
  const preview = await withoutChange(bench.cloud, () => bring("- One\n  - Works\n- [x] Two", { dryRun: true }));
  expect(preview).toMatchObject({ importId: null, doneLeftOut: 1, tasks: [{ key: null, doneWhen: ["Works"] }] });
});

test("tasks arrive in order at the end of the roadmap, and search finds them", async () => {
  await bench.addTask({ title: "First" });
  await bring("- Paint\n  - The zeppelin is red\n- Fly");
  await bench.addTask({ title: "Last" });
  expect(await listed()).toEqual(["First", "Paint", "Fly", "Last"]);
  expect(await listed({ query: "zeppelin" })).toEqual(["Paint"]);
});

test("importing again doubles nothing, even at the same moment or after an edit", async () => {
  await bench.addTask({ title: "Typed" });
  await Promise.all([bring("- One\n- Two"), bring("1. one\n2. two")]);
  await bench.local.call("update_task", { task: key(2), title: "Renamed", status: "canceled" });
  const { tasks } = await bring("Typed\nONE\nTwo\nThree");
  expect(tasks.map((task) => [task.key, task.isNew])).toEqual(
    [1, 2, 3, 4].map((number) => [key(number), number === 4]),
  );
  expect((await bring("- One", { project: await bench.addProject() })).tasks).toMatchObject([{ isNew: true }]);
});

test("an issue is known by its address and not by its title", async () => {
  await bringIssue("Crash");
  expect((await bringIssue("Crash on save")).tasks).toMatchObject([{ key: key(1), isNew: false }]);
  expect((await bringIssue("Crash", `${ISSUE}0`)).tasks).toMatchObject([{ key: key(2), isNew: true }]);
});

test("a repeat with the same id gets the answer that was lost", async () => {
  const importId = randomUUID();
  const first = await bring("- One", { importId });
  expect(await withoutChange(bench.cloud, () => bring("- One", { importId }))).toEqual(first);
});

test.each(["tasks", "text"])("an import that would pass the quota of %s adds nothing", async (kind) => {
  const { quotas } = bench.cloud.services.config;
  const before = quotas[kind];
  onTestFinished(() => void Object.assign(quotas, { [kind]: before }));
  const [{ used }] = await bench.cloud.sql(
    "SELECT coalesce(sum(amount), 0) AS used FROM storage_entries WHERE kind = $1",
    [kind],
  );
  quotas[kind] = Number(used) + 1;
  await withoutChange(bench.cloud, () => expect(bring("- One\n- Two")).rejects.toThrow("This workspace has"));
});

test("undoing deletes that import's tasks, and keeps those that were worked on", async () => {
  await bring("- Earlier");
  const { importId } = await bring("Earlier\nUntouched\nEdited\nBegun\nAwaited");
  bench.cloud.advanceClock(1);
  await bench.local.call("update_task", { task: key(3), description: "More" });
  await bench.takeUp(key(4));
  await bench.addTask({ title: "Waits", waits_for: [key(5)] });
  expect(await undoImport(bench.user.ctx, { importId })).toEqual({ deleted: 1, kept: [key(3), key(4), key(5)] });
  expect((await listed()).sort()).toEqual(["Awaited", "Begun", "Earlier", "Edited", "Waits"]);
  expect((await bring("Untouched")).tasks).toMatchObject([{ isNew: true }]);
});

test("the source is in what is approved and read, and the pull request closes the issue", async () => {
  await bringIssue("Crash");
  const { entries } = await prepareQueue(bench.user.ctx, { tasks: [key(1)] });
  expect(entries[0].start.task.importedFrom).toMatchObject({ name: "GitHub", url: ISSUE });
  const agent = await bench.launch(key(1));
  for (const reader of [bench.hosted, agent]) {
    expect(await reader.call("get_task", { task: key(1) })).toContain(`Imported from GitHub (${ISSUE})`);
  }
  await agent.call("start_task", { task: key(1) });
  await agent.call("finish_task", { task: key(1), outcome: "done", summary: "It saves." });
  const detail = await bench.detail(key(1));
  const [session] = detail.sessions;
  const offer = reviewOffer(detail, session, [{ id: session.computerId, folders: [] }] as never, null);
  expect(offer.pullRequestBody).toBe(`It saves.\n\nCloses ${ISSUE}`);
});
