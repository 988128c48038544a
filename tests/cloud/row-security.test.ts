import { generate } from "otplib";
import { afterAll, beforeAll, expect, test } from "vitest";
import { beginEnrolment, finishEnrolment } from "../../apps/cloud/src/core/accounts/authenticators.ts";
import { sendOrder } from "../../apps/cloud/src/core/commands/send-order.ts";
import { createPairingCode } from "../../apps/cloud/src/core/computers/pairing.ts";
import { readWorkspace } from "../../apps/cloud/src/core/context.ts";
import { deleteTasks } from "../../apps/cloud/src/core/deletions/delete-tasks.ts";
import { changeNotes } from "../../apps/cloud/src/core/review/change-notes.ts";
import { connectByOauth } from "../oauth/flow.ts";
import { PASSWORD, startTestCloud, type TestCloud, type TestUser } from "../support/cloud.ts";
import { queryOnce } from "../support/postgres.ts";
import { launchOnWire, pairWireComputer } from "../support/wire.ts";

/** Every other table must pass the tests below, so a new one is covered without being named. */
const HOLDS_NO_TENANT_DATA = ["gateways", "throttles", "oauth_clients", "letters", "_migrations"];

let cloud: TestCloud;
let first: TestUser;
let second: TestUser;
let tables: string[];

/** Puts at least one row in every table. */
async function fill(user: TestUser) {
  await user.agent.call("create_project", { name: "Site", key: "DEV" });
  await user.agent.call("create_task", { project: "DEV", title: "One", request_id: "one" });
  await user.agent.call("create_task", { project: "DEV", title: "Two", waits_for: ["DEV-1"] });
  const computer = await pairWireComputer(cloud, user);
  const link = await computer.connect();
  const launched = await launchOnWire(link, "DEV-1");
  await link.tell(launched.queued("finish_task", { summary: "Did it" }));
  const usage = { inputTokens: 1, cachedTokens: 0, outputTokens: 1, workingMilliseconds: 1 };
  await link.tell({ type: "usage", ...launched.run, usage });
  const sent = sendOrder(user.ctx, computer.order({ type: "stop", sessionId: launched.run.sessionId, run: 1 }));
  await link.tell({ type: "outcome", commandId: (await link.nextCommand()).order.id, outcome: { state: "done" } });
  await sent;
  await createPairingCode(user.ctx);
  await connectByOauth(cloud, user);

  const { workspaceId, actor } = user.ctx;
  const session = [workspaceId, launched.run.sessionId];
  await cloud.sql("INSERT INTO identities VALUES (gen_random_uuid(), $1, 'issuer', $2, '', now())", [
    actor.userId,
    user.email,
  ]);
  await cloud.sql("INSERT INTO mailed_links VALUES ($2, 'reset', $2, $1, now())", [actor.userId, user.email]);
  await cloud.sql(
    "INSERT INTO prompts SELECT gen_random_uuid(), user_id, id, 0, '' FROM computers WHERE user_id = $1",
    [actor.userId],
  );
  await cloud.sql("INSERT INTO queues VALUES ($1, $2, '{\"entries\": []}', '{}', NULL, now())", [
    computer.computerId,
    actor.userId,
  ]);
  await cloud.sql("INSERT INTO inbox_marks VALUES ($1, 'dismissed', 'key', $2, now())", [actor.userId, workspaceId]);
  // Dated ahead, so that no message is sent to it: the first one would find it unreadable, and delete it.
  await cloud.sql(
    `INSERT INTO push_subscriptions
     SELECT gen_random_uuid(), user_id, id, '', now() + interval '1 year' FROM sign_ins WHERE user_id = $1`,
    [actor.userId],
  );
  await cloud.sql("INSERT INTO ended_sign_ins VALUES ($2, $1, 'Ended', now())", [actor.userId, user.email]);
  await cloud.sql("INSERT INTO notices VALUES (gen_random_uuid(), $1, 'Removed', now())", [actor.userId]);
  await cloud.sql("INSERT INTO pages VALUES (gen_random_uuid(), $1, now())", [actor.userId]);
  await cloud.sql(
    `INSERT INTO questions (id, workspace_id, session_id, text, at_relay, created_at, expires_at)
     VALUES (gen_random_uuid(), $1, $2, 'Which?', false, now(), now())`,
    session,
  );
  await cloud.sql(
    `INSERT INTO images (id, workspace_id, session_id, type, width, height, bytes, digest, created_at)
     VALUES (gen_random_uuid(), $1, $2, 'image/png', 1, 1, 1, '', now())`,
    session,
  );
  await cloud.sql(
    "INSERT INTO invitations VALUES (gen_random_uuid(), $1, $2, 'new@example.com', 'member', gen_random_uuid(), now(), now())",
    [workspaceId, actor.userId],
  );
  await cloud.sql("INSERT INTO workspace_events (workspace_id, text, by, at) VALUES ($1, 'joined', 'Someone', now())", [
    workspaceId,
  ]);
  await cloud.sql(
    `WITH comment AS (
       INSERT INTO comments (workspace_id, task_id, by, text, at)
       SELECT $1, id, 'Someone', 'Look', now() FROM tasks WHERE workspace_id = $1 RETURNING *)
     INSERT INTO task_alerts (workspace_id, user_id, task_id, comment_id, by, item_key, at)
     SELECT $1, $2, task_id, id, by, gen_random_uuid(), at FROM comment`,
    [workspaceId, actor.userId],
  );
  const place = { path: "a.ts", side: "new", line: 1, version: "1" } as const;
  await changeNotes(user.ctx, {
    sessionId: launched.run.sessionId,
    changes: [
      { type: "comment", place, text: "Why?", was: "", round: 1 },
      { type: "mark", ...place },
    ],
  });
  await user.agent.call("create_task", { project: "DEV", title: "Three" });
  await deleteTasks(user.ctx, { project: "DEV", tasks: ["DEV-3"] });
  await cloud.sql("INSERT INTO former_keys VALUES ($1, 'OLD-1', $2)", [workspaceId, launched.start.task.id]);
  const { secret, ticket } = await beginEnrolment(user.ctx, { password: PASSWORD }, "127.0.0.1");
  await finishEnrolment(user.ctx, { ticket, code: await generate({ secret }), name: "Phone" });
  await cloud.sql("INSERT INTO passkeys VALUES (gen_random_uuid(), $1, 'Phone', $2, '', NULL, now())", [
    actor.userId,
    user.email,
  ]);
}

const rowsOf = (table: string) => `SELECT to_jsonb(t)::text AS row FROM "${table}" t`;
const texts = (rows) => rows.map(({ row }) => row);
const seenBy = (user: TestUser, table: string) =>
  readWorkspace(user.ctx, ({ db }) => db.$queryRawUnsafe(rowsOf(table)).then(texts));

beforeAll(async () => {
  cloud = await startTestCloud();
  [first, second] = [await cloud.addUser(), await cloud.addUser()];
  await fill(first);
  await fill(second);
  const listed = await cloud.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'");
  tables = listed.map((row) => row.tablename).filter((name) => !HOLDS_NO_TENANT_DATA.includes(name));
  expect(tables).toEqual(expect.arrayContaining(["users", "tasks"]));
});
afterAll(() => cloud.close());

test("every table with tenant data has row-level security, forced on its owner too", async () => {
  const open = "SELECT relname FROM pg_class WHERE relname = ANY($1) AND NOT (relrowsecurity AND relforcerowsecurity)";
  expect(await cloud.sql(open, [tables])).toEqual([]);
});

test("a connection that has not said whose it is sees no row of any table", async () => {
  for (const table of tables) expect(await queryOnce(cloud.platform.database.url, rowsOf(table)), table).toEqual([]);
});

test("with no `where` at all, each account sees its own rows of every table and none of the other's", async () => {
  for (const table of tables) {
    const [own, others] = [await seenBy(first, table), await seenBy(second, table)];
    expect(own.length, `fill() must put a row in ${table}`).toBeGreaterThan(0);
    expect(
      own.filter((row) => others.includes(row)),
      table,
    ).toEqual([]);
  }
});

test("a copy of another tenant's row cannot be written to any table", async () => {
  for (const table of tables) {
    const [row] = await seenBy(first, table);
    const insert = `INSERT INTO "${table}" SELECT * FROM jsonb_populate_record(NULL::"${table}", $1::jsonb)`;
    await expect(
      readWorkspace(second.ctx, ({ db }) => db.$executeRawUnsafe(insert, row)),
      table,
    ).rejects.toThrow(/row-level security/);
  }
});

test("nobody can make themselves a member of another workspace", async () => {
  const data = { workspaceId: first.ctx.workspaceId, userId: second.ctx.actor.userId, role: "owner" } as const;
  await expect(readWorkspace(second.ctx, ({ db }) => db.membership.createMany({ data }))).rejects.toThrow(
    /row-level security/,
  );
});

test("the scope that looks up credentials sees no workspace's work", async () => {
  expect(await cloud.services.database.asServer((db) => db.task.count())).toBe(0);
});

test("OAuth registrations belong to nobody, and only the server's scope sees them", async () => {
  expect(await cloud.services.database.asServer((db) => db.oauthClient.count())).toBe(2);
  expect(await seenBy(first, "oauth_clients")).toEqual([]);
});

test("every foreign key between a workspace's tables includes the workspace", async () => {
  const keys = await cloud.sql(`
    SELECT conname, pg_get_constraintdef(oid) AS definition FROM pg_constraint
    WHERE contype = 'f' AND confrelid IN (SELECT attrelid FROM pg_attribute WHERE attname = 'workspace_id')`);
  expect(keys.length).toBeGreaterThan(5);
  expect(keys.filter((key) => !key.definition.startsWith("FOREIGN KEY (workspace_id,"))).toEqual([]);
});
