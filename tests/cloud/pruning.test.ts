import { randomUUID } from "node:crypto";
import { afterEach, beforeEach, expect, test } from "vitest";
import { sendOrder } from "../../apps/cloud/src/core/commands/send-order.ts";
import { createPairingCode } from "../../apps/cloud/src/core/computers/pairing.ts";
import { changeWorkspace } from "../../apps/cloud/src/core/context.ts";
import { storeImage } from "../../apps/cloud/src/core/reports/images.ts";
import { pruneActivity } from "../../apps/cloud/src/core/upkeep/prune-activity.ts";
import { pruneUploads } from "../../apps/cloud/src/core/upkeep/prune-uploads.ts";
import { DAY, pruneRows, RETENTION } from "../../apps/cloud/src/core/upkeep/retention.ts";
import { logActivity } from "../../apps/cloud/src/core/workspaces/activity.ts";
import { pruneIfDue } from "../../apps/cloud/src/server/pruning.ts";
import { connectByOauth } from "../oauth/flow.ts";
import { startTestCloud, type TestCloud, type TestUser } from "../support/cloud.ts";
import { pairWireComputer } from "../support/wire.ts";
import { IMAGES, withoutChange } from "./bench.ts";

/** Tables with an expiry that something else deals with. */
const NOT_PRUNED = ["questions"];

let cloud: TestCloud;
let user: TestUser;
beforeEach(async () => {
  cloud = await startTestCloud();
  user = await cloud.addUser();
});
afterEach(() => cloud.close());

async function counts() {
  const sizes = RETENTION.map(({ table }) => `(SELECT count(*)::int FROM ${table}) AS ${table}`);
  return (await cloud.sql(`SELECT ${sizes.join(", ")}`))[0];
}

test("old rows go, from two processes at once and in batches, and a pruned order cannot be sent again", async () => {
  const computer = await pairWireComputer(cloud, user);
  const link = await computer.connect();
  const order = computer.order({ type: "stop", sessionId: randomUUID(), run: 1 });
  const sent = sendOrder(user.ctx, order);
  await link.tell({ type: "outcome", commandId: (await link.nextCommand()).order.id, outcome: { state: "done" } });
  await sent;
  for (let made = 0; made < 7; made++) await createPairingCode(user.ctx);
  await connectByOauth(cloud, user);
  const { workspaceId, actor } = user.ctx;
  await cloud.sql("INSERT INTO pages VALUES (gen_random_uuid(), $1, now())", [actor.userId]);
  await cloud.sql("INSERT INTO mailed_links VALUES ('hash', 'reset', 'a@example.com', NULL, now())");
  await cloud.sql("INSERT INTO invitations VALUES ($1, $1, $2, 'a@example.com', 'member', 'hash', now(), now())", [
    workspaceId,
    actor.userId,
  ]);
  expect(await counts()).toMatchObject({ commands: 1, oauth_tokens: 2, agent_tokens: 2, throttles: 1 });
  await withoutChange(cloud, () => pruneRows(cloud.services));

  // A stop waits for 30 days, and until then only its row keeps it from being placed twice.
  cloud.advanceClock(29 * DAY);
  await pruneRows(cloud.services);
  expect(await counts()).toMatchObject({ commands: 1, sign_ins: 1, oauth_tokens: 1, agent_tokens: 2, oauth_codes: 0 });

  cloud.advanceClock(400 * DAY);
  await Promise.all([pruneRows(cloud.services, 1), pruneRows(cloud.services, 1)]);
  await pruneRows(cloud.services);
  const left = Object.entries(await counts()).filter(([, rows]) => rows > 0);
  expect(left).toEqual([["agent_tokens", 1]]);
  await user.agent.call("list_projects");
  await expect(sendOrder(user.ctx, order)).rejects.toThrow("time is wrong");
});

test("a year's activity is kept in every workspace, and what goes is freed from its quota", async () => {
  const people = [user, await cloud.addUser()];
  const used = async () => (await cloud.sql("SELECT sum(amount)::int FROM storage_entries WHERE kind = 'text'"))[0].sum;
  const log = (text: string) =>
    Promise.all(people.map(({ ctx }) => changeWorkspace(ctx, (tx) => logActivity(tx, text))));
  await log("old");
  await log("old");
  cloud.advanceClock(2 * DAY);
  await log("new");
  const before = await used();
  cloud.advanceClock(364 * DAY);
  await pruneActivity(cloud.services, 1);
  expect(await cloud.sql("SELECT text FROM workspace_events")).toEqual([{ text: "new" }, { text: "new" }]);
  expect(await used()).toBe(before / 3);
  cloud.advanceClock(2 * DAY);
  await pruneIfDue(cloud.services);
  expect(await cloud.sql("SELECT text FROM workspace_events")).toEqual([]);
});

test("every table with an expiry has a retention", async () => {
  const rows = await cloud.sql(
    "SELECT table_name FROM information_schema.columns WHERE table_schema = 'public' AND column_name = 'expires_at'",
  );
  const covered = [...RETENTION.map(({ table }) => table), ...NOT_PRUNED];
  expect(rows.map((row) => row.table_name).filter((table) => !covered.includes(table))).toEqual([]);
});

test("after a day, unnamed uploads and files without a row go, and attached images and unknown workspaces stay", async () => {
  const { files } = cloud.services;
  const { workspaceId } = user.ctx;
  const stored = async () => {
    const ids = [];
    for await (const { id } of files.list()) ids.push(id);
    return ids.sort();
  };
  await user.agent.call("create_project", { name: "Site", key: "DEV" });
  await user.agent.call("create_task", { project: "DEV", title: "One" });
  await user.agent.call("start_task", { task: "DEV-1" });
  const [url] = /http\S+/.exec(await user.agent.call("attach_image", { task: "DEV-1" }));
  await fetch(url, { method: "PUT", body: IMAGES.png });
  const [attached] = await stored();
  const [unnamed, orphan, foreign] = [randomUUID(), randomUUID(), randomUUID()];
  await changeWorkspace(user.ctx, (tx) => storeImage(tx, unnamed, IMAGES.png));
  await files.put({ workspaceId, id: orphan }, IMAGES.png);
  await files.put({ workspaceId: randomUUID(), id: foreign }, IMAGES.png);
  await pruneIfDue(cloud.services);
  expect(await stored()).toHaveLength(4);

  cloud.advanceClock(2 * DAY);
  await changeWorkspace(user.ctx, async (tx) => {
    await storeImage(tx, orphan, IMAGES.png);
    await pruneUploads(cloud.services);
    expect(await stored(), "a file whose row is not committed yet").toContain(orphan);
    await tx.db.image.deleteMany({ where: { id: orphan } });
  });
  await pruneIfDue(cloud.services);
  expect(await stored()).toEqual([attached, foreign].sort());
  expect(await cloud.sql("SELECT id FROM images")).toEqual([{ id: attached }]);
});
