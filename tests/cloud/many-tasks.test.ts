import { afterAll, beforeAll, expect, test } from "vitest";
import { readWorkspace } from "../../apps/cloud/src/core/context.ts";
import { getTask } from "../../apps/cloud/src/core/tasks/get-task.ts";
import { startTestCloud, type TestCloud, type TestUser } from "../support/cloud.ts";
import { planningReads } from "../support/planning-reads.ts";
import { seedTasks } from "../support/seed-tasks.ts";
import { pairWireComputer } from "../support/wire.ts";

const TASKS = 20_000;
/** Every row and index entry that the connection has looked at, and not yet reported. */
const ENTRIES_READ = `SELECT sum(pg_stat_get_xact_tuples_returned(oid))::int AS amount FROM pg_class
  WHERE relnamespace = 'public'::regnamespace`;

let cloud: TestCloud;
let user: TestUser;

beforeAll(async () => {
  cloud = await startTestCloud();
  user = await cloud.addUser();
  await user.agent.call("create_project", { name: "Big", key: "BIG" });
  const { workspaceId } = user.ctx;
  await seedTasks(cloud.platform.database.superuserUrl, { workspaceId, project: "BIG", amount: TASKS });
});
afterAll(() => cloud.close());

async function entriesRead(tx, read: () => Promise<unknown>): Promise<number> {
  const [before] = await tx.db.$queryRawUnsafe(ENTRIES_READ);
  await read();
  const [after] = await tx.db.$queryRawUnsafe(ENTRIES_READ);
  return after.amount - before.amount;
}

test.each(Object.entries(planningReads("BIG")))("%s reads only a part of a large project", async (_name, read) => {
  const amount = await readWorkspace(user.ctx, (tx) => entriesRead(tx, () => read(tx)));
  expect(amount).toBeGreaterThan(0);
  expect(amount).toBeLessThan(TASKS / 4);
});

/** Has a dependency, an assignee, a computer, a report and a launch, so that reading it takes every step. */
async function addFullTask(owner: TestUser, project: string) {
  const { call } = owner.agent;
  await pairWireComputer(cloud, owner, "desk");
  const [first] = /\w+-\d+/.exec(await call("create_task", { project, title: "First" }));
  const made = await call("create_task", {
    project,
    title: "Full",
    waits_for: [first],
    assignee: "me",
    computer: "desk",
  });
  const [task] = /\w+-\d+/.exec(made);
  await call("start_task", { task });
  await call("finish_task", { task, summary: "Did it" });
  const { id } = await getTask(owner.ctx, task);
  await cloud.sql(`
    INSERT INTO commands (id, user_id, computer_id, task_id, body, signature, type, state, created_at, expires_at)
    SELECT gen_random_uuid(), assignee_id, computer_id, id, '', '', 'start', 'failed', now() + interval '1 hour', now()
    FROM tasks WHERE id = '${id}'`);
  return [task, { id }];
}

test("the plans that a connection made for a small workspace read one task of a large one by its keys", async () => {
  const large = await addFullTask(user, "BIG");
  await cloud.sql(`
    INSERT INTO reports SELECT (jsonb_populate_record(report, jsonb_build_object('id', gen_random_uuid(), 'task_id', task.id))).*
    FROM reports report, tasks task WHERE task.number <= 500;
    INSERT INTO images (id, workspace_id, report_id, position, caption, type, width, height, bytes, digest, created_at)
    SELECT gen_random_uuid(), workspace_id, id, 1, '', 'image/png', 3, 4, 5, '', now() FROM reports;
    ANALYZE reports, images`);
  const newcomer = await cloud.addUser();
  await newcomer.agent.call("create_project", { name: "Small", key: "SMALL" });
  const small = await addFullTask(newcomer, "SMALL");

  await readWorkspace(newcomer.ctx, async (tx) => {
    await tx.db.$executeRawUnsafe("DISCARD PLANS");
    for (const reference of small) await getTask(tx, reference);
    await readWorkspace({ ...tx, ...user.ctx }, async (inLarge) => {
      for (const reference of large) {
        const amount = await entriesRead(inLarge, () => getTask(inLarge, reference));
        expect(amount).toBeGreaterThan(0);
        expect(amount).toBeLessThan(50);
      }
    });
  });
});
