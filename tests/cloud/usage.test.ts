// Usage by time, task and project, and the lists behind the Sessions and Computers pages.
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { migrate } from "@handback/db/migrate";
import { NO_USAGE, sumUsage } from "@handback/protocol/sessions/usage";
import fc from "fast-check";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { readWorkspace } from "../../apps/cloud/src/core/context.ts";
import { dismissFirstRun, getFirstRun } from "../../apps/cloud/src/core/guide/first-run.ts";
import { browseSessions, listOpenTerminals } from "../../apps/cloud/src/core/sessions/browse-sessions.ts";
import { updateTask } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { knownZone, lastDays, spreadUsage } from "../../apps/cloud/src/core/usage/days.ts";
import { getTaskUsage, getUsage } from "../../apps/cloud/src/core/usage/get-usage.ts";
import { MIGRATIONS_FOLDER } from "../../apps/cloud/src/installation.ts";
import { createEmptyDatabase, queryOnce } from "../support/postgres.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { MINUTE, useBench } from "./bench.ts";

const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const bench = useBench();

const used = (inputTokens: number, minutes = 0) => ({
  ...NO_USAGE,
  inputTokens,
  workingMilliseconds: minutes * MINUTE,
});
const overview = (timeZone = "UTC") => getUsage(bench.user.ctx, { days: 7, timeZone, project: bench.project });

/** As an entry that waited in the relay's outbox since then. */
async function tellAt(time: number, fact: object) {
  const back = bench.cloud.services.now().getTime() - time;
  bench.cloud.advanceClock(-back);
  const answer = bench.link.tell(fact);
  bench.cloud.advanceClock(back);
  expect(await answer).toMatchObject({ ok: true });
}

test("the guide lasts until a person's own work is reviewed, or they dismiss it", async () => {
  const { ctx } = bench.user;
  expect(await getFirstRun(ctx)).toEqual({ openTask: null, session: null, hasWorked: false });
  await bench.addTask({ done_by: "human" });
  const task = await bench.addTask();
  expect(await getFirstRun(ctx)).toEqual({ openTask: task, session: null, hasWorked: false });
  const { call } = await bench.launch(task);
  await call("finish_task", { task, summary: "Did it" });
  expect((await getFirstRun(ctx)).session).toMatchObject({ state: "finished", task: { key: task } });
  await updateTask(ctx, { task, status: "done", endsSession: true });
  expect(await getFirstRun(ctx)).toBeNull();

  const [other, third] = [await bench.cloud.addUser(), await bench.cloud.addUser()];
  await dismissFirstRun(other.ctx);
  expect(await getFirstRun(other.ctx)).toBeNull();
  expect(await getFirstRun(third.ctx)).not.toBeNull();
});

test("repeated and older totals count once, and a new conversation or a deleted session loses nothing", async () => {
  const task = await bench.addTask();
  const first = await bench.launch(task);
  const tell = (run, usage) => bench.link.tell({ type: "usage", ...run, usage });
  for (const usage of [used(100, 1), used(300, 3), used(300, 3), used(200, 2), used(400, 4)])
    await tell(first.run, usage);
  expect((await overview()).total).toEqual(used(400, 4));

  await first.call("finish_task", { task, summary: "Did it" });
  const again = await bench.sendBack(first, { kind: "changes", text: "More" });
  await tell(again.run, used(450, 5));
  await tell(first.run, used(410, 4));
  await bench.link.tell({ type: "deleted", ...again.run });
  await tell(again.run, used(500, 6));
  await tell((await bench.launch(task)).run, used(7, 1));

  expect((await overview()).projects).toMatchObject([{ key: bench.project, usage: used(507, 7) }]);
  expect(await getTaskUsage(bench.user.ctx, first.start.task.id)).toEqual({ usage: used(507, 7), sessions: 2 });
  const stranger = await bench.cloud.addUser();
  expect((await getUsage(stranger.ctx, { days: 90, timeZone: "UTC" })).total).toEqual(NO_USAGE);
});

test("use counts for the viewer's day on which it happened, also across midnight and when it arrives late", async () => {
  const { run } = await bench.launch(await bench.addTask());
  const midnight = (Math.floor(Date.now() / DAY) - 3) * DAY;
  const date = (days: number) => new Date(midnight + days * DAY).toISOString().slice(0, 10);
  await tellAt(midnight - 20 * DAY, { type: "usage", ...run, usage: used(5) });
  await tellAt(midnight + HOUR, { type: "usage", ...run, usage: used(3005, 180) });

  const byDay = async (timeZone: string) =>
    (await overview(timeZone)).days.filter(({ usage }) => usage.inputTokens).map((day) => [day.date, day.usage]);
  expect(await byDay("UTC")).toEqual([
    [date(-1), used(2000, 120)],
    [date(0), used(1000, 60)],
  ]);
  expect(await byDay("Asia/Kathmandu")).toEqual([[date(0), used(3000, 180)]]);
  expect(await byDay("America/New_York")).toEqual([[date(-1), used(3000, 180)]]);
  const month = await getUsage(bench.user.ctx, { days: 30, timeZone: "UTC", project: bench.project });
  expect(month.total).toEqual(used(3005, 180));
});

test("days follow a zone's clock changes and odd offsets", () => {
  const starts = (now: string, zone: string) =>
    lastDays(2, new Date(now), zone).map(({ start }) => start.toISOString());
  expect(starts("2026-03-30T12:00Z", "Europe/Berlin")).toEqual([
    "2026-03-28T23:00:00.000Z",
    "2026-03-29T22:00:00.000Z",
  ]);
  expect(starts("2026-06-01T18:20Z", "Asia/Kathmandu")).toEqual([
    "2026-05-31T18:15:00.000Z",
    "2026-06-01T18:15:00.000Z",
  ]);
  expect(["Asia/Calcutta", "Nowhere", "", undefined].map(knownZone)).toEqual(["Asia/Calcutta", "UTC", "UTC", "UTC"]);
});

test("spreading use over time keeps its sum, in a bounded number of slices", () => {
  const amount = fc.oneof(fc.nat(), fc.maxSafeNat());
  const usage = fc.record({
    inputTokens: amount,
    cachedTokens: amount,
    outputTokens: amount,
    workingMilliseconds: amount,
  });
  const property = fc.property(usage, fc.integer({ min: 0, max: 2e12 }), (gained, end) => {
    const slices = spreadUsage(gained, new Date(end));
    expect(sumUsage(slices)).toEqual({ ...gained });
    expect(slices.length).toBeLessThanOrEqual(97);
  });
  fc.assert(property, { seed: 1 });
});

test("sessions that were stored before usage had a table still count", async () => {
  const database = await createEmptyDatabase();
  const pool = new pg.Pool({ connectionString: database.url }).on("error", () => {});
  onTestFinished(() => pool.end().then(database.drop));
  const earlier = makeScratchFolder();
  for (const name of readdirSync(MIGRATIONS_FOLDER).filter((name) => name < "0006")) {
    cpSync(join(MIGRATIONS_FOLDER, name), join(earlier, name), { recursive: true });
  }
  await migrate(pool, earlier);
  await queryOnce(
    database.superuserUrl,
    `WITH workspace AS (INSERT INTO workspaces (id, name, created_at) VALUES (gen_random_uuid(), 'W', now()) RETURNING id),
     project AS (INSERT INTO projects (id, workspace_id, key, name, created_at)
       SELECT gen_random_uuid(), id, 'OLD', 'Old', now() FROM workspace RETURNING id, workspace_id)
     INSERT INTO sessions (id, workspace_id, short_id, project_id, state, usage, created_at, changed_at)
     SELECT gen_random_uuid(), workspace_id, '', id, 'done', usage, '2026-05-01T10:20Z', now()
     FROM project, unnest($1::jsonb[]) AS usage`,
    [[used(10, 1), used(5, 2), null]],
  );
  await migrate(pool, MIGRATIONS_FOLDER);
  expect(await queryOnce(database.superuserUrl, "SELECT * FROM usage_slices")).toMatchObject([
    { at: new Date("2026-05-01T10:15Z"), input_tokens: 15, working_milliseconds: 3 * MINUTE },
  ]);
});

test("among 100,000 sessions, each list reads a few hundred rows, and its pages miss and repeat none", async () => {
  const { ctx } = bench.user;
  const { computerId } = bench.computer;
  // The oldest are the rare ones, and several share each creation time.
  await bench.cloud.sql(
    `INSERT INTO sessions (id, workspace_id, short_id, project_id, user_id, computer_id, state, live, created_at, changed_at)
     SELECT gen_random_uuid(), workspace_id, n, id, $2, $3,
       (CASE WHEN n <= 10 THEN 'running' WHEN n <= 130 THEN 'failed' ELSE 'done' END)::session_state, n <= 10,
       timestamptz '2026-01-01' + (n / 7) * interval '1 minute', now()
     FROM projects, generate_series(1, 100000) AS n WHERE key = $1`,
    [bench.project, ctx.actor.userId, computerId],
  );
  await bench.cloud.sql("ANALYZE sessions");

  const bounded = <Result>(read: (tx) => Promise<Result>) =>
    readWorkspace(ctx, async (tx) => {
      const rowsRead = async () => {
        const [{ rows }] = await tx.db.query`
          SELECT (seq_tup_read + idx_tup_fetch)::int AS rows FROM pg_stat_xact_user_tables WHERE relname = 'sessions'`;
        return rows;
      };
      // What parallel workers read would not be counted.
      await tx.db.execute`SET LOCAL max_parallel_workers_per_gather = 0`;
      const before = await rowsRead();
      const result = await read(tx);
      expect((await rowsRead()) - before, String(read)).toBeLessThan(1000);
      return result;
    });

  const { active, ended } = await bounded((tx) => browseSessions(tx, { project: bench.project, computer: computerId }));
  expect([active.sessions.length, ended.sessions.length]).toEqual([10, 50]);
  await bounded((tx) => browseSessions(tx, {}));
  await bounded((tx) => browseSessions(tx, { after: active.sessions[0].id }));
  expect((await bounded((tx) => browseSessions(tx, { computer: ctx.workspaceId }))).ended.sessions).toEqual([]);
  expect((await bounded((tx) => listOpenTerminals(tx, [computerId]))).length).toBeGreaterThanOrEqual(10);
  await bounded((tx) => getUsage(tx, { days: 90, timeZone: "UTC" }));
  await bounded((tx) => getFirstRun(tx));

  const seen = [];
  let after: string | undefined;
  do {
    const page = await bounded((tx) => browseSessions(tx, { state: "failed", after }));
    expect(page.active.sessions).toEqual([]);
    seen.push(...page.ended.sessions.map(({ shortId }) => Number(shortId)));
    after = page.ended.next;
  } while (after);
  expect(seen.toSorted((one, other) => one - other)).toEqual(Array.from({ length: 120 }, (_, index) => index + 11));
});
