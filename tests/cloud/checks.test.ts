// What the server does with the results of a computer's checks.
import { expect, test } from "vitest";
import { removeComputer } from "../../apps/cloud/src/core/computers/manage-computer.ts";
import { getInbox } from "../../apps/cloud/src/core/inbox/get-inbox.ts";
import { pairWireComputer } from "../support/wire.ts";
import { MINUTE, runOf, useBench } from "./bench.ts";

const bench = useBench();

async function handBack(link = bench.link) {
  const task = await bench.addTask();
  const agent = await bench.launch(task, link);
  const finish = (summary: string, checks?: object) =>
    link.tell({ ...agent.queued("finish_task", { summary }), checks });
  await finish("It passes", runOf("waiting"));
  const tell = (checks: object, by = link) => by.tell({ type: "checks", ...agent.run, checks });
  const show = (activity: string) => link.tell({ type: "activity", ...agent.run, activity });
  async function place(minutesLater = 0) {
    const services = { ...bench.cloud.services, now: () => new Date(Date.now() + minutesLater * MINUTE) };
    const { items, beingChecked } = await getInbox({ ...bench.user.ctx, services });
    const isOwn = ({ session }) => session?.task.key === task;
    return beingChecked.find(isOwn)?.session.doing ?? `needed for ${items.find(isOwn)?.kind}`;
  }
  return { task, agent, finish, tell, show, place, read: () => bench.local.call("get_task", { task }) };
}

test("tools give each result by name, and never call a stale one passed", async () => {
  const { task, tell, read } = await handBack();
  const list = () => bench.local.call("list_sessions", { task });
  for (const result of ["failed", "passed"]) {
    await tell(runOf(result));
    for (const text of [await read(), await list()]) expect(text).toContain(`checks: test ${result}`);
  }
  await tell(runOf("passed", { isStale: true }));
  for (const text of [await read(), await list()]) expect(text).toContain("checks of earlier work: test stale");
});

test("failing or unsettled checks keep dependent tasks waiting", async () => {
  const { task, tell } = await handBack();
  const next = await bench.addTask({ waits_for: [task] });
  async function isFree() {
    const offered = await bench.local.call("get_next_task", { project: bench.project });
    const listed = await bench.local.call("list_tasks", { project: bench.project });
    const shown = await bench.local.call("get_task", { task: next });
    return [offered.includes(`Link: `), !listed.includes(`waits for ${task}`), shown.includes("(in_review, met)")];
  }
  expect(await isFree()).toEqual([false, false, false]);
  await tell(runOf("failed"));
  expect(await isFree()).toEqual([false, false, false]);
  await tell(runOf("passed"));
  expect(await isFree()).toEqual([true, true, true]);
});

test("no agent and no other computer sets or clears a result", async () => {
  const { task, agent, tell, read } = await handBack();
  await tell(runOf("failed"));
  const other = await (await pairWireComputer(bench.cloud, bench.user)).connect();
  expect((await tell(runOf("passed"), other)).ok).toBe(false);
  other.socket.close();
  const forged = { task, summary: "It passes now", checks: runOf("passed") };
  await bench.hosted.attempt("finish_task", forged);
  await bench.link.call("call_tool", {
    caller: { local: true },
    tool: "finish_task",
    arguments: { task, summary: "Mine" },
    checks: forged.checks,
  });
  await bench.hosted.call("finish_task", { task, session: agent.session, summary: "It passes now" });
  expect(await read()).toMatch(/checks: test failed.*\nIt passes now/);
  expect((await bench.detail(task)).task.heldByChecks).toBe(true);
});

test("a run that was sent back sets no result, and its report keeps the one that it had", async () => {
  const { task, agent, tell } = await handBack();
  await tell(runOf("failed"));
  const { run } = await bench.sendBack(agent, { kind: "changes", text: "Mend it" });
  await tell(runOf("passed"));
  expect((await bench.detail(task)).sessions[0].checks.checks[0].result).toBe("failed");
  await bench.link.tell({ type: "checks", ...run, checks: runOf("passed") });
  expect((await bench.detail(task)).reports[0].checks.checks[0].result).toBe("failed");
});

test("each report of a mended task keeps its own result, and none stands once the last is sent back", async () => {
  const { task, agent, tell, finish } = await handBack();
  await tell(runOf("failed", { isMending: true, isStale: true }));
  await finish("Mended", runOf("waiting"));
  await tell(runOf("passed"));
  expect((await bench.detail(task)).reports.map(({ checks }) => checks)).toMatchObject([
    { checks: [{ result: "passed" }] },
    { checks: [{ result: "failed" }], isMending: false, isStale: false },
  ]);
  await bench.sendBack(agent, { kind: "changes", text: "More" });
  expect((await bench.detail(task)).standingId).toBeUndefined();
});

test("an agent that is mending needs its person only if it is held up, or does nothing", async () => {
  const { tell, show, place } = await handBack();
  await show("idle");
  expect([await place(5), await place(61)]).toEqual(["checking", "needed for review"]);
  await tell(runOf("failed", { isMending: true }));
  expect([await place(), await place(3)]).toEqual(["mending", "needed for review"]);
  await show("working");
  expect(await place(120)).toBe("mending");
  await show("waiting_permission");
  expect(await place()).toBe("needed for permission");
});

test("checks on a computer that stays offline, or is removed, hide no work", async () => {
  const computer = await pairWireComputer(bench.cloud, bench.user);
  const link = await computer.connect();
  const { place, read } = await handBack(link);
  link.socket.close();
  await expect.poll(place).toBe("offline");
  expect(await place(11)).toBe("needed for review");
  await removeComputer(bench.user.ctx, computer);
  expect(await place()).toBe("needed for review");
  expect(await read()).toContain("checks: test failed");
});
