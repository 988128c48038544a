import { commaList, identifier, personScope, SERVER_SCOPE, sql } from "@handback/db/statement";
import { workspaceScope } from "@handback/db/workspace-scope";
import { afterAll, beforeAll, expect, test } from "vitest";
import { VIEWED_COLUMNS } from "../../apps/cloud/src/core/commands/view-command.ts";
import { readWorkspace } from "../../apps/cloud/src/core/context.ts";
import { viewReport, WITH_IMAGES } from "../../apps/cloud/src/core/reports/view-report.ts";
import { findTask, lockTask } from "../../apps/cloud/src/core/tasks/find-task.ts";
import { selectTask } from "../../apps/cloud/src/core/tasks/get-task.ts";
import { listMembers } from "../../apps/cloud/src/core/workspaces/list-members.ts";
import { startTestCloud, type TestCloud, type TestUser } from "../support/cloud.ts";
import { pairWireComputer } from "../support/wire.ts";

let cloud: TestCloud;
let user: TestUser;
const inOneTrip = (...statements) => cloud.services.database.inOneTrip(...statements);

beforeAll(async () => {
  cloud = await startTestCloud();
  user = await cloud.addUser();
  await pairWireComputer(cloud, user, "desk");
  const { call } = user.agent;
  await call("create_project", { name: "Site", key: "DEV" });
  await call("create_task", { project: "DEV", title: "First" });
  await call("create_task", { project: "DEV", title: "Next", waits_for: ["DEV-1"], assignee: "me", computer: "desk" });
  await call("start_task", { task: "DEV-2" });
  await call("finish_task", { task: "DEV-2", summary: "Did it", links: [{ url: "https://example.com/a_b" }] });
  await cloud.sql(`
    INSERT INTO images (id, workspace_id, report_id, position, caption, type, width, height, bytes, digest, created_at)
    SELECT gen_random_uuid(), workspace_id, id, n, n::text, 'image/png', 3, 4, 5, '', now() FROM reports, unnest(ARRAY[2, 1]) n;
    INSERT INTO commands (id, user_id, computer_id, task_id, body, signature, type, state, created_at, expires_at)
    SELECT gen_random_uuid(), assignee_id, computer_id, id, '', '', 'start', 'failed', now() - interval '1 hour', now()
    FROM tasks WHERE number = 2`);
});
afterAll(() => cloud.close());

test("a task that is read in one statement is what Prisma gives, inside a transaction and out", async () => {
  const alone = await selectTask(user.ctx, "dev-2");
  await readWorkspace(user.ctx, async (tx) => {
    expect(alone).toEqual({
      task: await findTask(tx, "DEV-2"),
      prerequisites: [expect.objectContaining({ number: 1, title: "First", status: "todo", outcome: null })],
      computerName: "desk",
      assignee: (await listMembers(tx))[0],
      lastReport: viewReport(await tx.db.report.findFirstOrThrow({ include: WITH_IMAGES })),
      lastLaunch: await tx.db.command.findFirstOrThrow({ select: VIEWED_COLUMNS }),
      startedSinceLaunch: true,
    });
    expect(await selectTask(tx, { id: alone.task.id })).toEqual(alone);
    expect(await lockTask(tx, "DEV-2")).toEqual(alone.task);
  });
});

test("it shows a workspace only to a member, and the scope ends with the trip", async () => {
  const { workspaceId, actor } = user.ctx;
  const stranger = await cloud.addUser();
  const tasks = sql`SELECT number FROM tasks`;
  expect((await inOneTrip(workspaceScope(actor.userId, workspaceId), tasks))[1]).toHaveLength(2);
  // The pool hands out the connection that it got back last.
  expect((await cloud.platform.pool.query("SELECT number FROM tasks")).rows).toEqual([]);
  expect(await inOneTrip(workspaceScope(stranger.ctx.actor.userId, workspaceId), tasks)).toEqual([
    [{ role: null }],
    [],
  ]);
  await expect(selectTask({ ...stranger.ctx, workspaceId }, "DEV-1")).rejects.toThrow("no such workspace");
});

test.each(["it's", "\\", "\\'); SELECT 1; --", "$1 $$ ’ 搜索\n", 'a", "b}', "NULL", ""])(
  "the value %j stays a value, in a fragment and in a list, in one trip and in a transaction",
  async (text) => {
    const columns = [sql`${text}::text AS ${identifier('a "name"')}`, sql`${[text, null]}::text[] AS list`];
    const statement = sql`SELECT ${commaList(columns)}, ${[]}::uuid[] AS none`;
    const rows = [{ 'a "name"': text, list: [text, null], none: [] }];
    expect((await inOneTrip(SERVER_SCOPE, statement))[1]).toEqual(rows);
    expect(await readWorkspace(user.ctx, ({ db }) => db.query`${statement}`)).toEqual(rows);
  },
);

test("a statement that fails undoes those before it", async () => {
  const rename = sql`UPDATE computers SET name = 'renamed'`;
  const failing = inOneTrip(personScope(user.ctx.actor.userId), rename, sql`SELECT 1 / ${0}::int`);
  await expect(failing).rejects.toThrow("division by zero");
  expect(await cloud.sql("SELECT name FROM computers")).toEqual([{ name: "desk" }]);
});

test.each(["", "{", "\0"])("the hosted server answers the body %j with a parse error", async (body) => {
  const headers = {
    authorization: `Bearer ${user.token}`,
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
  };
  const response = await fetch(`${cloud.url}/api/mcp`, { method: "POST", headers, body });
  expect([response.status, (await response.json()).error.code]).toEqual([400, -32700]);
});
