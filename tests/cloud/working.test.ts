import { describe, expect, test } from "vitest";
import { markSessionFinished } from "../../apps/cloud/src/core/sessions/end-session.ts";
import { getTaskDetail } from "../../apps/cloud/src/core/tasks/get-task-detail.ts";
import { markTaskDone } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { useBench } from "./bench.ts";

const bench = useBench();
const ITEMS = ["The footer shows", "Tests pass", "Docs say so"];

describe.each(["hosted", "local", "launched"])("a %s agent", (kind) => {
  async function begin(fields = {}) {
    const task = await bench.addTask(fields);
    return { task, ...(kind === "launched" ? await bench.launch(task) : bench[kind]) };
  }

  test("checks in, reports and hands back", async () => {
    const { task, call, refuses } = await begin({ done_when: ITEMS });
    await refuses("report_progress", { task, message: "Early" }, "start_task");
    const brief = await call("start_task", { task, agent: "claude" });
    expect(brief).toMatch(/3\. Docs say so[\s\S]*Your session is \w{8}[\s\S]*criteria[\s\S]*not mark the task done/);
    await call("start_task", { task });
    expect(await bench.states(task)).toEqual(["in_progress", "running"]);

    await refuses("report_progress", { task }, "`message`");
    await refuses("report_progress", { task, message: "x".repeat(1001) }, "1,000");
    await refuses("report_progress", { task, plan: Array(16).fill({ step: "A" }) }, "15");
    const plan = [{ step: "Write", done: true }];
    expect(
      await call("report_progress", { task, plan: JSON.stringify(plan), kind: "question", message: "Blue?" }),
    ).toContain("conversation");
    const [session] = (await bench.detail(task)).sessions;
    // A launched agent's relay sends the question itself.
    const expected = kind === "launched" ? { place: "terminal" } : { place: null, activity: "waiting_answer" };
    expect(session).toMatchObject({ plan, ...expected });
    expect(session.history.slice(-2).map((event) => event.type)).toEqual(["plan", "question"]);

    const summary = "Added it";
    await refuses("finish_task", { task }, "summary is required");
    await refuses("finish_task", { task, summary }, "2. Tests pass");
    await refuses("finish_task", { task, summary, criteria: [{ item: 4, verdict: "met" }] }, "no Done when item 4");
    await refuses("finish_task", { task, summary, outcome: "blocked", images: [{ path: "a.png" }] }, /attach/i);
    const followUp = await bench.addTask();
    const receipt = await call("finish_task", {
      task,
      summary,
      outcome: "partial",
      questions: ["Why?"],
      follow_ups: [followUp.toLowerCase(), "NO-1"],
      criteria: JSON.stringify([
        { item: 1, verdict: "met" },
        { item: "tests", verdict: "partly" },
        { item: "Also tidied", verdict: "met" },
      ]),
      links: [
        { label: "PR", url: "https://example.com/1" },
        { label: "Bad", url: "javascript:alert(1)" },
        { label: "None" },
      ],
    });
    expect(receipt).toMatch(
      /1 of 3 items met, 1 unanswered, 1 question[\s\S]*3\. Docs say so[\s\S]*NO-1[\s\S]*can stop/,
    );
    await bench.local.call("update_task", { task, done_when: ["Something else"] });
    const { reports, sessions } = await bench.detail(task);
    expect(reports[0]).toMatchObject({ followUps: [followUp], links: [{ label: "PR", url: "https://example.com/1" }] });
    expect(reports[0].criteria.map((line) => [line.text, line.verdict])).toEqual([
      [ITEMS[0], "met"],
      [ITEMS[1], "partly"],
      [ITEMS[2], null],
      ["Also tidied", "met"],
    ]);
    expect(sessions[0]).toMatchObject({ state: "finished", note: summary, activity: null });
    expect(await call("get_task", { task })).toMatch(/in_review[\s\S]*Last report: partial/);
    await refuses("report_progress", { task, message: "Late" }, "start_task");
  });

  test("makes a new report with each hand-back but an identical retry, even after Mark done", async () => {
    const { task, call } = await begin();
    expect(await call("start_task", { task })).not.toContain("criteria");
    for (const summary of ["One", "One", "Two"]) await call("finish_task", { task, summary });
    await markTaskDone(bench.user.ctx, { task });
    await call("finish_task", { task, summary: "Two" });
    expect((await bench.detail(task)).reports.map((report) => report.summary)).toEqual(["Two", "One"]);
    expect(await bench.states(task)).toEqual(["done", "done"]);
  });

  test("that is blocked needs no criteria, and is not told of unanswered items", async () => {
    const { task, call } = await begin({ done_when: ITEMS });
    expect(await call("finish_task", { task, summary: "No access", outcome: "blocked" })).not.toContain(ITEMS[0]);
    expect(await bench.states(task)).toEqual(["in_review", "finished"]);
  });
});

test("a human task gets no session by any route", async () => {
  const task = await bench.addTask({ done_by: "human" });
  for (const { refuses } of [bench.hosted, bench.local]) {
    await refuses("start_task", { task, agent: "pi" }, "for a person");
    await refuses("finish_task", { task, summary: "Done" }, "for a person");
    await refuses("start_session", { task, agent: "pi" }, "for a person");
    await refuses("request_changes", { task, changes: "More" }, "for a person");
  }
  expect((await bench.link.call("prepare_start", { task, agent: "pi" })).message).toContain("for a person");
  const taken = await bench.addTask();
  await bench.takeUp(taken);
  await bench.hosted.refuses("update_task", { task: taken, done_by: "human" }, "Close it");
});

test("closing frees the task, and a named session is revived unless another is running", async () => {
  const { call, refuses } = bench.hosted;
  const task = await bench.addTask();
  const first = await bench.takeUp(task);
  await call("close_session", { session: first.toUpperCase() });
  expect(await bench.states(task)).toEqual(["todo", "closed"]);
  await refuses("close_session", { session: first }, "already closed");
  await refuses("close_session", { session: "00000000" }, "list_sessions");
  await refuses("start_task", { task: await bench.addTask(), session: first }, "has no session");
  const second = await bench.takeUp(task);
  await refuses("start_task", { task, session: first }, second);
  await call("close_session", { session: second });
  await call("start_task", { task, session: first });
  expect(await bench.states(task)).toEqual(["in_progress", "closed", "running"]);

  await call("finish_task", { task, summary: "Done" });
  await call("finish_task", { task, summary: "Done" });
  expect(await bench.states(task)).toEqual(["in_review", "closed", "finished"]);
  await refuses("close_session", { session: first }, "already finished");
});

test("an agent's close only marks a session, and a launched agent's waits for the user", async () => {
  const [task, other] = [await bench.addTask(), await bench.addTask()];
  const [agent, target] = [await bench.launch(task), await bench.launch(other)];
  expect((await agent.attempt("close_session", { session: target.session })).request).toMatchObject({
    type: "close",
    sessionId: target.run.sessionId,
  });
  expect(await bench.states(other)).toEqual(["todo", "starting"]);
  await agent.refuses("close_session", { session: agent.session }, "finish_task");
  await bench.hosted.call("close_session", { session: target.session });
  expect((await bench.detail(other)).sessions[0]).toMatchObject({ state: "closed", live: true });
  expect(await bench.cloud.sql("SELECT 1 FROM commands WHERE session_id = $1", [target.run.sessionId])).toEqual([]);
});

test("a process that ends without a hand-back is stopped, and Move to review puts it up for review with no report", async () => {
  const task = await bench.addTask();
  const { call, run, session } = await bench.launch(task);
  await call("start_task", { task });
  await bench.link.tell({ type: "ended", ...run, how: "exited", exitCode: 0 });
  expect(await bench.states(task)).toEqual(["in_progress", "stopped"]);
  await markSessionFinished(bench.user.ctx, { session });
  expect(await bench.states(task)).toEqual(["in_review", "finished"]);
  expect((await bench.detail(task)).reports).toEqual([]);
});

test("a report from a session that another has replaced is kept, and moves nothing", async () => {
  const task = await bench.addTask();
  const first = await bench.launch(task);
  await bench.hosted.call("close_session", { session: first.session });
  await bench.takeUp(task);
  expect(await first.call("finish_task", { task, summary: "Late" })).toContain("moved on");
  expect(await bench.states(task)).toEqual(["in_progress", "running", "closed"]);
  expect((await bench.detail(task)).reports).toMatchObject([{ summary: "Late", late: true }]);
});

test("a session takes 100 updates", async () => {
  const task = await bench.addTask();
  await bench.cloud.sql("UPDATE sessions SET updates = 99 WHERE short_id = $1", [await bench.takeUp(task)]);
  await bench.hosted.call("report_progress", { task, message: "The hundredth" });
  await bench.hosted.refuses("report_progress", { task, message: "More" }, "100 updates");
});

test("the environment keeps 30 plain names, with connectors and plugins apart", async () => {
  const task = await bench.addTask();
  const many = Array.from({ length: 40 }, (_, index) => `server${index}`);
  const mcp_servers = ["handback", "two words", "<b>", "claude_ai_Gmail", "plugin_figma", ...many];
  await bench.hosted.call("start_task", { task, environment: JSON.stringify({ model: "small", mcp_servers }) });
  const { source, model, servers } = (await bench.detail(task)).sessions[0].environment;
  expect([source, model, servers.length]).toEqual(["agent", "small", 30]);
  expect(servers.slice(0, 3).map(({ kind, name }) => `${kind} ${name}`)).toEqual([
    "connector Gmail",
    "plugin figma",
    "server server0",
  ]);
});

test("a launched Claude Code's servers come from its transcript, whatever it says", async () => {
  const task = await bench.addTask();
  const { call, run } = await bench.launch(task);
  await bench.link.tell({ type: "environment", ...run, servers: [{ name: "figma", state: "needs_sign_in" }] });
  await call("start_task", { task, environment: { model: "small", mcp_servers: ["invented"] } });
  expect((await bench.detail(task)).sessions[0].environment).toMatchObject({
    model: "small",
    servers: [{ name: "figma", state: "needs_sign_in" }],
  });
});

test("list_sessions gives a line each, newest first", async () => {
  const [task, other] = [await bench.addTask({ done_when: ITEMS }), await bench.addTask()];
  const { call, run, session } = await bench.launch(task);
  await call("finish_task", {
    task,
    summary: "Half\nof it",
    outcome: "partial",
    criteria: [{ item: 1, verdict: "met" }],
    questions: ["Why?"],
  });
  await bench.link.tell({
    type: "usage",
    ...run,
    usage: { inputTokens: 1000, cachedTokens: 0, outputTokens: 500, workingMilliseconds: 120_000 },
  });
  const outside = await bench.takeUp(other);
  const [newer, older] = (await call("list_sessions")).split("\n");
  expect(newer).toMatch(new RegExp(`^${outside} · ${other}.*outside Handback · running`));
  expect(older.replace(/\d{4}-\S+ \S+ UTC/, "TIME")).toBe(
    `${session} (you) · ${task}: A task · claude · terminal on desk · finished · TIME · [partial] Half of it · 1 of 3 items met, 2 unanswered, 1 question · 1.5K tokens, 2 min working`,
  );
  const ids = async (filter) =>
    (await bench.hosted.call("list_sessions", { project: bench.project, ...filter })).match(/^\w{8}/gm);
  expect(await ids({ status: "waiting" })).toEqual([session]);
  expect(await ids({ status: "running" })).toEqual([outside]);
  expect(await ids({ task })).toEqual([session]);
  expect(await ids({ limit: "1" })).toEqual([outside]);
});

test("a task's page reads only the reports that it shows", async () => {
  const task = await bench.addTask();
  for (let number = 1; number <= 7; number++) {
    await bench.hosted.call("start_task", { task });
    const details = number === 3 ? "Long. ".repeat(2000) : undefined;
    await bench.hosted.call("finish_task", { task, summary: `${number}`, details });
  }
  const read = async (page) =>
    (await getTaskDetail(bench.user.ctx, task, page)).reports.map(({ summary }) => summary).join("");
  expect(await Promise.all([1, 2, 3, 9].map(read))).toEqual(["7654", "73", "721", "721"]);
});
