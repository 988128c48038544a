// One cluster, through outages and a rolling restart.
/** @module-tag services */
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, type BrowserContext, chromium, type Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { DATABASE_AWAY } from "../../apps/cloud/src/core/outage.ts";
import { findChromium } from "../../infra/test-programs.mjs";
import { connectAgent, type TestAgent } from "../support/mcp-client.ts";
import { signInBrowser } from "../support/sign-in.ts";
import { ACCOUNT, type Cluster, comesTrue, startCluster } from "./cluster.ts";
import { faultsOf, judge } from "./judge.ts";
import { callAction, signIn } from "./visitor.ts";
import { Workload } from "./workload.ts";

const OUTAGES = ["stop", "freeze"] as const;

let cluster: Cluster;
let cookies: string[];

beforeAll(async () => {
  cluster = await startCluster();
  ({ cookies } = await signIn(cluster));
});
afterEach(({ task }) => {
  if (task.result?.state === "fail") console.error(cluster.logs());
});
afterAll(() => cluster?.close());

const act = (name: string, input: object) => callAction(cluster, cookies.join("; "), name, input);
const visit = (path: string) => fetch(cluster.url + path, { headers: { cookie: cookies.join("; ") } });
const probe = (path: string) => Promise.all(cluster.clouds.map(async ({ url }) => (await fetch(url + path)).status));
const count = async (rows: string, ...values: unknown[]) =>
  (await cluster.postgres.sql(`SELECT 1 FROM ${rows}`, values)).length;

/** Starts a task whose agent then waits, and speaks as that agent. */
async function holdAgent(workload: Workload, computer: number) {
  cluster.computers[computer].hold(true);
  const { key } = await workload.addTask(computer);
  const noted = (what: string) => cluster.notes().find((note) => note.task === key && note.what === what);
  expect(await comesTrue(() => noted("progress"))).toBe(true);
  const [url, token] = noted("started").details;
  return { ...(await connectAgent(url, token)), task: key };
}

function releaseAgents() {
  for (const { hold } of cluster.computers) hold(false);
}

describe("outages", () => {
  let browser: Browser;
  let context: BrowserContext;
  let board: string;
  let workload: Workload;
  let launched: Awaited<ReturnType<typeof holdAgent>>;
  /** A hosted agent at the server that the browser is not at. */
  let farAgent: TestAgent;

  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu"] });
    context = await browser.newContext();
    context.setDefaultTimeout(40_000);
    await signInBrowser(context, cluster, ACCOUNT);
    board = `/w/${cluster.workspaceId}/projects/DEV`;
    workload = new Workload(cluster);
    launched = await holdAgent(workload, 1);
    farAgent = await connectAgent(`${cluster.clouds[1].url}/api/mcp`, cluster.token);
  });
  afterAll(async () => {
    releaseAgents();
    await browser?.close();
  });

  async function openBoard() {
    const page = await context.newPage();
    onTestFinished(() => page.close());
    await page.goto(cluster.url + board);
    return page;
  }
  const shown = (page: Page, text: string) => page.getByText(text).first().waitFor();

  test.each(OUTAGES)(
    "through a %s of Postgres every entry point says so, and all comes back by itself",
    async (outage) => {
      const { postgres, computers } = cluster;
      onTestFinished(postgres.restore);
      const open = await openBoard();
      await postgres[outage]();

      // A frozen Postgres has not been noticed yet, so these are under way when it is.
      const task = { project: "DEV", title: "During an outage" };
      const [early, earlyAction, queued] = await Promise.all([
        farAgent.attempt("create_task", task).catch((error) => ({ isError: true, text: String(error) })),
        outage === "freeze" ? act("createTaskAction", task) : { ok: false },
        launched.call("report_progress", { task: launched.task, message: `Through a ${outage}` }),
      ]);
      expect([early.isError, earlyAction.ok, queued]).toEqual([true, false, expect.stringContaining("queued")]);
      expect([await probe("/readyz"), await probe("/healthz")]).toEqual([
        [503, 503],
        [200, 200],
      ]);

      await expect.poll(async () => (await visit(board)).status).toBe(503);
      const late = await openBoard();
      await shown(late, "Handback cannot reach its database");
      expect((await visit("/api/auth/session")).headers.getSetCookie()).toEqual([]);
      expect(await act("createTaskAction", task)).toEqual({
        ok: false,
        code: "unavailable",
        message: DATABASE_AWAY,
      });
      expect((await signIn(cluster)).error).toBe(DATABASE_AWAY);
      const headers = { authorization: `Bearer ${cluster.token}` };
      const refused = await fetch(`${cluster.url}/api/mcp`, { method: "POST", headers });
      expect([refused.status, refused.headers.has("retry-after")]).toEqual([503, true]);
      await expect(farAgent.call("create_task", task)).rejects.toThrow(DATABASE_AWAY);
      // The first computer still has its link. The second lost its own with the entry, and is turned away.
      const [started, told] = await Promise.all([
        computers[0].run(["start", launched.task]),
        launched.refusal("list_tasks"),
      ]);
      expect(started).toMatchObject({ code: 1, stderr: expect.stringContaining(DATABASE_AWAY) });
      expect(told).toContain("try it later");
      await expect.poll(async () => (await computers[1].run(["status"])).stderr).toContain(DATABASE_AWAY);

      await postgres.restore();
      await expect.poll(() => probe("/readyz")).toEqual([200, 200]);
      await farAgent.call("create_task", { project: "DEV", title: `After a ${outage}` });
      for (const page of [open, late]) await shown(page, `After a ${outage}`);
      await expect.poll(() => count("session_events WHERE text = $1", `Through a ${outage}`)).toBe(1);
      expect(await count("tasks WHERE title = $1", task.title)).toBe(0);
      expect(await count("projects WHERE last_number = (SELECT count(*) FROM tasks)")).toBe(1);
      await cluster.untilConnected();
    },
  );

  test.each(OUTAGES)("through a %s of Redis work goes on, and pages say that they lag", async (outage) => {
    const { redis } = cluster;
    onTestFinished(redis.restore);
    await redis[outage]();
    await expect.poll(() => probe("/readyz")).toEqual([503, 503]);
    expect(await probe("/healthz")).toEqual([200, 200]);
    expect(await (await visit("/readyz")).text()).toContain("cannot reach Redis");

    const page = await openBoard();
    await shown(page, "updates and terminals lag");
    expect((await signIn(cluster)).error).toBeNull();
    expect(await act("createTaskAction", { project: "DEV", title: `Near a ${outage}` })).toMatchObject({ ok: true });
    await shown(page, `Near a ${outage}`);
    const progress = { task: launched.task, message: `Without Redis, by a ${outage}` };
    expect(await launched.call("report_progress", progress)).not.toContain("queued");
    // Its command has no queue to travel by, and the page is not told of it.
    const far = new Workload({ ...cluster, hosted: farAgent });
    const { title, key } = await far.addTask(2);
    await expect.poll(() => cluster.notes().filter(({ task }) => task === key)).not.toEqual([]);
    expect(far.failures).toEqual([]);

    await redis.restore();
    await expect.poll(() => probe("/readyz")).toEqual([200, 200]);
    await shown(page, title);
    await page.getByText("updates and terminals lag").waitFor({ state: "hidden" });
    // Relays subscribed before the outage, and the page during it.
    await expect.poll(() => redis.ask("PUBSUB", "CHANNELS", "*:bus:link:*")).toHaveLength(cluster.computers.length);
    await farAgent.call("create_task", { project: "DEV", title: `Live after a ${outage}` });
    await shown(page, `Live after a ${outage}`);
  });

  test("the agent that worked through them hands back once", async () => {
    releaseAgents();
    expect(faultsOf(await judge(cluster, workload))).toEqual([]);
  });
});

test("a rolling restart under load fails no call, doubles no write and ends no agent", async () => {
  const { hosted, clouds, postgres } = cluster;
  const workload = new Workload(cluster);
  onTestFinished(releaseAgents);
  const held = await holdAgent(workload, 0);
  const [task] = /DEV-\d+/.exec(await hosted.call("create_task", { project: "DEV", title: "Asks" }));
  await hosted.call("start_task", { task });
  let waits = 0;
  async function askUntilAnswered(input: object) {
    const text = await hosted.call("ask_user", { task, ...input });
    if (!text.includes("to keep waiting")) return text;
    waits += 1;
    return askUntilAnswered({ ask: /ask:? "([^"]+)"/.exec(text)[1] });
  }
  const asking = askUntilAnswered({ question: "Which colour?" }).catch(String);
  await expect.poll(() => count("questions")).toBe(1);

  let isOver = false;
  const failures = [];
  const keepOn = async (work: () => Promise<unknown>) => {
    // The pause leaves the processor to the server that is starting.
    for (; !isOver; await sleep(300)) await work().catch((error) => failures.push(String(error)));
  };
  const load = [
    keepOn(() => workload.addTask(1)),
    keepOn(() => workload.addTask(2)),
    keepOn(() => hosted.call("list_tasks")),
    keepOn(() => held.call("get_task", { task: held.task })),
  ];
  try {
    for (const cloud of clouds) {
      expect((await cloud.end("SIGTERM")).code).toBe(0);
      await cloud.start();
      await expect.poll(() => probe("/readyz")).toEqual([200, 200]);
    }
  } finally {
    isOver = true;
    await Promise.all(load);
  }

  const [{ id: questionId }, ...others] = await postgres.sql("SELECT id FROM questions");
  expect(await act("answerQuestionAction", { questionId, text: "Green." })).toMatchObject({ ok: true });
  expect([await asking, waits > 0, others]).toEqual([expect.stringContaining("Green."), true, []]);
  releaseAgents();
  const verdict = await judge(cluster, workload);
  expect([...failures, ...workload.failures, ...faultsOf(verdict)]).toEqual([]);
  expect(verdict.counts["calls that agents made again"]).toBe(0);

  // The verdict could have been another.
  const [first, second] = cluster.notes().filter(({ what, task }) => what === "started" && workload.has(task));
  await cluster.postgres.sql("DELETE FROM reports WHERE summary = $1", [first.session]);
  await cluster.postgres.sql(
    "UPDATE tasks SET title = 'Other', status = 'todo', arrival = DEFAULT WHERE 'DEV-' || number = $1",
    [first.task],
  );
  appendFileSync(cluster.computers[0].notesFile, `${second.task} ${second.session} started\n`);
  expect(faultsOf(await judge(cluster, workload))).toEqual(
    expect.arrayContaining([
      `acknowledged writes lost: task ${first.task}`,
      `sessions started twice: ${second.session}`,
      `reports missing or doubled: ${first.task} ${first.session}`,
      `stuck: ${first.task} is not in review`,
    ]),
  );
});
