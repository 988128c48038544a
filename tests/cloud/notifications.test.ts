import { createPublicKey, randomUUID, verify } from "node:crypto";
import { QUIET_MILLISECONDS, TYPING_MILLISECONDS } from "@handback/protocol/sessions/vocabulary";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { findSignIn, openSignIn, signOut } from "../../apps/cloud/src/core/accounts/sign-ins.ts";
import { publishChange } from "../../apps/cloud/src/core/changes.ts";
import { addComment } from "../../apps/cloud/src/core/comments/write-comments.ts";
import { getInbox } from "../../apps/cloud/src/core/inbox/get-inbox.ts";
import { sendTestNotification } from "../../apps/cloud/src/core/notifications/deliver.ts";
import { runNotificationJob } from "../../apps/cloud/src/core/notifications/notify.ts";
import { setPreference } from "../../apps/cloud/src/core/notifications/preferences.ts";
import { quietUntil, setQuietHours } from "../../apps/cloud/src/core/notifications/quiet-hours.ts";
import { listSubscriptions, pushAddress, subscribe } from "../../apps/cloud/src/core/notifications/subscriptions.ts";
import { writeBack } from "../../apps/cloud/src/core/reports/send-back.ts";
import { getTaskDetail } from "../../apps/cloud/src/core/tasks/get-task-detail.ts";
import { markTaskDone } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { removeMember } from "../../apps/cloud/src/core/workspaces/members.ts";
import { createPushSender } from "../../apps/cloud/src/platform/network/web-push.ts";
import { startTestCloud, type TestCloud } from "../support/cloud.ts";
import { makePushBrowser, PUBLIC_ADDRESS, startPushService } from "../support/push-service.ts";
import { admit, found } from "../support/teams.ts";
import { launchOnWire, pairWireComputer } from "../support/wire.ts";
import { queueOnWire } from "../support/wire-queue.ts";
import { runOf } from "./bench.ts";

let cloud: TestCloud;
let service;

beforeAll(async () => {
  [cloud, service] = await Promise.all([startTestCloud(), startPushService()]);
  cloud.services.push = createPushSender(cloud.services.keys, cloud.url, service.network);
});
afterAll(async () => {
  await cloud.close();
  service.close();
});

async function anotherSignIn(ctx) {
  const client = { address: "127.0.0.1", userAgent: "test" };
  const { token } = await openSignIn(cloud.services, { userId: ctx.actor.userId }, undefined, client);
  return { ...ctx, actor: await findSignIn(cloud.services, token) };
}

async function addDevice(ctx) {
  const device = service.addDevice();
  await subscribe(ctx, pushAddress.parse(device.address));
  return Object.assign(device, { titles: () => device.read().map(({ title }) => title) });
}

async function setUp() {
  const user = await cloud.addUser();
  await user.agent.call("create_project", { name: "Site", key: "DEV" });
  const link = await (await pairWireComputer(cloud, user)).connect();
  onTestFinished(() => link.socket.close());
  let tasks = 0;
  async function launch() {
    await user.agent.call("create_task", { project: "DEV", title: `Task ${++tasks}` });
    return launchOnWire(link, `DEV-${tasks}`);
  }
  const finish = async () => link.tell((await launch()).queued("finish_task", { summary: "A secret summary" }));
  return { ctx: user.ctx, agent: user.agent, link, launch, finish };
}

test("what enters the Inbox is pushed once, encrypted and signed, without what the agent wrote", async () => {
  const { ctx, link, launch, finish } = await setUp();
  const bystander = await addDevice((await cloud.addUser()).ctx);
  await finish();
  const phone = await addDevice(ctx);
  const { run, queued, caller } = await launch();
  await link.tell(queued("start_task", {}));
  await link.tell({ type: "activity", ...run, activity: "waiting_permission" });
  const prompt = { id: randomUUID(), sessionId: run.sessionId, tool: "Bash", input: '{"command":"secret"}' };
  await link.call("show_prompts", { prompts: [prompt] });
  // As several processes would, each having heard of the change.
  await Promise.all(
    [1, 2, 3].map(() => runNotificationJob(cloud.services, { type: "look", userId: ctx.actor.userId })),
  );
  await expect.poll(phone.read).toEqual([
    {
      title: "DEV-2 needs a permission",
      body: "Task 2",
      path: `/w/${ctx.workspaceId}#${run.sessionId}`,
      tag: run.sessionId,
      badge: 2,
    },
  ]);

  const { headers } = phone.posts[0];
  expect(headers).toMatchObject({ "content-encoding": "aes128gcm", ttl: "86400", urgency: "high" });
  const [, signed, signature, publicKey] = /^vapid t=(.+)\.([\w-]+), k=(.+)$/.exec(headers.authorization);
  expect(publicKey).toBe(createPushSender(cloud.services.keys, cloud.url).publicKey);
  const point = Buffer.from(publicKey, "base64url");
  const jwk = { kty: "EC", crv: "P-256", x: point.toString("base64url", 1, 33), y: point.toString("base64url", 33) };
  const key = { key: createPublicKey({ key: jwk, format: "jwk" }), dsaEncoding: "ieee-p1363" } as const;
  expect(verify("sha256", Buffer.from(signed), key, Buffer.from(signature, "base64url"))).toBe(true);

  await link.tell({ type: "activity", ...run, activity: "working" });
  await link.tell({ type: "question", caller, id: randomUUID(), text: "A secret question?" });
  await expect.poll(phone.titles).toContain("DEV-2 has a question");
  await link.tell(queued("finish_task", { summary: "A secret summary" }));
  await expect.poll(phone.titles).toEqual(["DEV-2 needs a permission", "DEV-2 has a question", "DEV-2 is in review"]);
  expect(phone.read()[2].path).toBe(`/w/${ctx.workspaceId}/tasks/DEV-2`);
  expect(JSON.stringify(phone.read())).not.toContain("secret");
  expect(bystander.posts).toEqual([]);
});

test("a start that becomes overdue is pushed with no event, and a kind that is turned off is not", async () => {
  const { ctx, launch, finish } = await setUp();
  const phone = await addDevice(ctx);
  await setPreference(ctx, { kind: "review", wanted: false });
  await finish();
  const { run } = await launch();
  await cloud.sql("UPDATE sessions SET changed_at = now() - interval '88 seconds' WHERE id = $1", [run.sessionId]);
  publishChange(cloud.services, { kind: "workspace", workspaceId: ctx.workspaceId });
  await expect.poll(phone.titles).toEqual(["DEV-2 has not checked in"]);
});

test("a quiet agent is pushed with no event, but not while its person types in its terminal", async () => {
  const { ctx, link, launch } = await setUp();
  const phone = await addDevice(ctx);
  await cloud.sql("UPDATE push_subscriptions SET created_at = now() - interval '1 hour' WHERE user_id = $1", [
    ctx.actor.userId,
  ]);
  const [attended, alone] = [await launch(), await launch()];
  async function backdate({ run }, column: string, milliseconds: number) {
    const earlier = `${column} - interval '${milliseconds} milliseconds'`;
    await cloud.sql(`UPDATE sessions SET ${column} = ${earlier} WHERE id = $1`, [run.sessionId]);
    publishChange(cloud.services, { kind: "workspace", workspaceId: ctx.workspaceId });
  }
  await link.tell({ type: "typing", ...attended.run });
  for (const agent of [attended, alone]) {
    await link.tell(agent.queued("start_task", {}));
    await link.tell({ type: "activity", ...agent.run, activity: "idle" });
    for (const column of ["changed_at", "activity_at"]) await backdate(agent, column, QUIET_MILLISECONDS - 2000);
  }
  await expect.poll(phone.read).toMatchObject([{ title: "DEV-2 has gone quiet", badge: 2 }]);
  await backdate(attended, "typed_at", TYPING_MILLISECONDS - 6000);
  await expect.poll(phone.titles).toEqual(["DEV-2 has gone quiet", "DEV-1 has gone quiet"]);
});

test("a teammate's request for changes reaches the session's owner, until the task is started again", async () => {
  const owner = await found(await cloud.addUser());
  const member = await admit(owner, await cloud.addUser());
  await owner.agent.call("create_project", { name: "Site", key: "DEV" });
  const link = await (await pairWireComputer(cloud, member)).connect();
  onTestFinished(() => link.socket.close());
  async function requestChanges(ctx, task: string) {
    const [{ id: reportId }] = (await getTaskDetail(ctx, task)).reports;
    await writeBack(ctx, { task, reportId, reply: { kind: "changes", text: "A secret wish" } });
  }
  for (const title of ["Theirs", "Own"]) await owner.agent.call("create_task", { project: "DEV", title });
  await link.tell((await launchOnWire(link, "DEV-1")).queued("finish_task", { summary: "Done" }));
  await owner.agent.call("finish_task", { task: "DEV-2", summary: "Done" });
  const phone = await addDevice(member.ctx);
  for (const task of ["DEV-1", "DEV-2"]) await requestChanges(owner.ctx, task);

  await expect.poll(phone.read).toMatchObject([{ title: "DEV-1 needs changes", body: "Theirs" }]);
  expect((await getInbox(member.ctx)).items).toMatchObject([
    { kind: "returned", session: { returnedBy: owner.ctx.actor.name, returnedWith: { text: "A secret wish" } } },
  ]);
  expect((await getInbox(owner.ctx)).items).toEqual([]);
  expect((await launchOnWire(link, "DEV-1")).start.task.reply.text).toBe("A secret wish");
  expect((await getInbox(member.ctx)).items).toEqual([]);
});

test("what was queued about a workspace is not sent to someone who has been removed from it", async () => {
  const owner = await found(await cloud.addUser());
  const member = await admit(owner, await cloud.addUser());
  await owner.agent.call("create_project", { name: "Site", key: "DEV" });
  await owner.agent.call("create_task", { project: "DEV", title: "A plan of the team's" });
  const link = await (await pairWireComputer(cloud, member)).connect();
  onTestFinished(() => link.socket.close());
  const phone = await addDevice(member.ctx);
  const held = [];
  const { add } = cloud.services.jobs;
  const holding = vi.spyOn(cloud.services.jobs, "add").mockImplementation(async (kind, job, options) => {
    if (job.type === "send" && job.userId === member.userId) held.push(job);
    else await add(kind, job, options);
  });
  onTestFinished(() => holding.mockRestore());
  const { start, queued } = await launchOnWire(link, "DEV-1");
  await link.tell(queued("finish_task", { summary: "Done" }));
  await expect.poll(() => held).toHaveLength(1);
  // This one is found in their personal Inbox first.
  const request = { id: randomUUID(), action: start, askedBy: "Someone", proof: "code" };
  await link.tell({ type: "request", request: { ...request, expiresAt: Date.now() + 600_000 } });
  await expect.poll(() => held).toHaveLength(2);
  const sendHeld = () => Promise.all(held.map((job) => runNotificationJob(cloud.services, job)));
  await sendHeld();
  expect(phone.posts.splice(0)).toHaveLength(2);

  await removeMember(owner.ctx, { userId: member.userId });
  await sendHeld();
  expect(phone.posts).toEqual([]);
});

test("a subscription is dropped on 404 and 410, kept on 503, and ends with its sign-in", async () => {
  const { ctx, finish } = await setUp();
  for (const status of [404, 410]) (await addDevice(await anotherSignIn(ctx))).status = status;
  const phone = await addDevice(ctx);
  await finish();
  await expect.poll(phone.titles).toEqual(["DEV-1 is in review"]);
  await expect.poll(() => listSubscriptions(ctx)).toMatchObject([{ signInId: ctx.actor.signInId }]);

  const [{ id: subscriptionId }] = await listSubscriptions(ctx);
  await expect(sendTestNotification((await cloud.addUser()).ctx, { subscriptionId })).rejects.toThrow("no longer");
  await sendTestNotification(ctx, { subscriptionId });
  expect(phone.titles()).toEqual(["DEV-1 is in review", "Notifications work"]);
  phone.status = 503;
  await expect(sendTestNotification(ctx, { subscriptionId })).rejects.toThrow("status 503");
  expect(await listSubscriptions(ctx)).toHaveLength(1);
  await signOut(ctx);
  expect(await cloud.sql("SELECT 1 FROM push_subscriptions WHERE id = $1", [subscriptionId])).toEqual([]);
});

test("a subscription counts as somewhere to ask, unless requests are turned off", async () => {
  const { ctx, link } = await setUp();
  const isWatched = async () => (await link.call("is_watched", {})).value;
  expect(await isWatched()).toBe(false);
  await addDevice(ctx);
  expect(await isWatched()).toBe(true);
  await setPreference(ctx, { kind: "request", wanted: false });
  expect(await isWatched()).toBe(false);
});

test("an account has ten subscriptions at most, and a sign-in one", async () => {
  const { ctx } = await cloud.addUser();
  await addDevice(ctx);
  for (let count = 1; count < 10; count++) await addDevice(await anotherSignIn(ctx));
  await addDevice(ctx);
  await expect(addDevice(await anotherSignIn(ctx))).rejects.toThrow("Turn one off");
  expect(await listSubscriptions(ctx)).toHaveLength(10);
});

test("an endpoint that is not a named https address, or a key that is none, is refused", () => {
  const { address } = makePushBrowser();
  for (const endpoint of ["http://push.invalid/a", "https://10.0.0.1/a", "https://[::1]/a", "push"]) {
    expect(pushAddress.safeParse({ ...address, endpoint }).success, endpoint).toBe(false);
  }
  expect(pushAddress.safeParse({ ...address, keys: { ...address.keys, p256dh: "A".repeat(87) } }).success).toBe(false);
});

test("a message is not posted to a name that resolves to a private address", async () => {
  const { address } = makePushBrowser();
  const post = vi.fn(async () => 201);
  const sendVia = (addresses: string[]) =>
    createPushSender(cloud.services.keys, cloud.url, { resolve: async () => addresses, post }).send(address, "{}", {
      seconds: 1,
      isUrgent: false,
    });
  for (const addresses of [["127.0.0.1"], ["fd00::1"], [PUBLIC_ADDRESS, "10.0.0.1"]]) {
    await expect(sendVia(addresses)).rejects.toThrow(/^push.invalid could not be reached/);
  }
  expect(post).not.toHaveBeenCalled();
  expect(await sendVia([PUBLIC_ADDRESS])).toBe(201);
});

test("a person is told once about checked work, when the agent has mended it and the checks have settled", async () => {
  const { ctx, link, launch } = await setUp();
  const phone = await addDevice(ctx);
  const { run, queued } = await launch();
  const facts = [
    { ...queued("finish_task", { summary: "It passes" }), checks: runOf("waiting") },
    { type: "activity", ...run, activity: "idle" },
    { type: "checks", ...run, checks: runOf("failed", { isMending: true }) },
    queued("start_task", {}),
    { ...queued("finish_task", { summary: "Now it does" }), checks: runOf("waiting") },
    ...["passed", "running", "passed"].map((result) => ({ type: "checks", ...run, checks: runOf(result) })),
  ];
  for (const fact of facts) {
    await link.tell(fact);
    await runNotificationJob(cloud.services, { type: "look", userId: ctx.actor.userId });
  }
  await expect.poll(phone.titles).toEqual(["DEV-1 passed its checks, and is in review"]);
  expect(await cloud.sql("SELECT FROM inbox_marks WHERE user_id = $1", [ctx.actor.userId])).toHaveLength(1);
});

test("quiet hours hold notifications, and one message then tells of what still needs the person", async () => {
  const { ctx, link, finish } = await setUp();
  const phone = await addDevice(ctx);
  const inHours = (hours: number) => new Date(Date.now() + hours * 3_600_000).toISOString().slice(11, 16);
  const hours = { from: inHours(-1), until: inHours(1), timeZone: "UTC" };
  await setQuietHours(ctx, { hours });
  for (let count = 0; count < 3; count++) await finish();
  await markTaskDone(ctx, { task: "DEV-2" });
  const adding = vi.spyOn(cloud.services.jobs, "add");
  const look = { type: "look", userId: ctx.actor.userId, workspaceId: ctx.workspaceId };
  await runNotificationJob(cloud.services, look);
  const id = expect.stringContaining(String(quietUntil(hours, new Date())));
  expect(adding).toHaveBeenCalledWith("notifications", look, expect.objectContaining({ id }));
  expect(await cloud.sql("SELECT FROM inbox_marks WHERE user_id = $1", [ctx.actor.userId])).toEqual([]);
  expect((await link.call("is_watched", {})).value).toBe(false);

  const morning = () => new Date(Date.now() + 2 * 3_600_000);
  await runNotificationJob({ ...cloud.services, now: morning }, look);
  await expect.poll(phone.read).toMatchObject([
    {
      title: "2 things came up during your quiet hours",
      body: "DEV-1 is in review; DEV-3 is in review",
      path: `/w/${ctx.workspaceId}`,
    },
  ]);
  await setQuietHours(ctx, { hours: null });
  await finish();
  await expect.poll(() => phone.titles().slice(1)).toEqual(["DEV-4 is in review"]);
});

test("a queue's hand-backs and failed starts send nothing, its question does, and one message comes at its end", async () => {
  const { ctx, agent, link } = await setUp();
  const phone = await addDevice(ctx);
  const keys = ["DEV-1", "DEV-2", "DEV-3"];
  for (const title of keys) await agent.call("create_task", { project: "DEV", title });
  const queue = await queueOnWire(link, keys);
  const look = () => runNotificationJob(cloud.services, { type: "look", userId: ctx.actor.userId });
  // A queue that rests before anything has come of it has nothing to sum up.
  await queue.tell({}, { isAtRest: true });
  await look();
  await queue.tell({}, { isAtRest: false });
  const [first, second, third] = await Promise.all(keys.map((key) => launchOnWire(link, key)));
  for (const fact of [
    first.queued("start_task", {}),
    first.queued("finish_task", { summary: "Done" }),
    { type: "ended", ...second.run, how: "unstarted", reason: "No such program" },
    third.queued("start_task", {}),
    { type: "question", caller: third.caller, id: randomUUID(), text: "Which?" },
  ]) {
    await link.tell(fact);
    await look();
  }
  await expect.poll(phone.titles).toEqual(["DEV-3 has a question"]);
  const end = {
    "DEV-1": { state: "passed" },
    "DEV-2": { state: "failed_start" },
    "DEV-3": { state: "needs_person", need: "answer" },
  };
  await queue.tell(end, { isAtRest: true });
  // The question may be answered in a moment, and then the queue goes on.
  await look();
  const { items, deadlines } = await getInbox(ctx);
  expect(await cloud.sql("SELECT FROM inbox_marks WHERE key = $1", [items[0].key])).toEqual([]);
  expect(deadlines.map(({ at }) => at)).toContain(items[0].notifyAt.getTime());
  await cloud.sql("UPDATE queues SET changed_at = now() - interval '11 minutes' WHERE user_id = $1", [
    ctx.actor.userId,
  ]);
  await look();
  const summary = { title: "Queue: 1 passed, 1 could not start, 1 needs you", path: `/w/${ctx.workspaceId}/queue` };
  await expect.poll(() => phone.read().slice(1)).toMatchObject([summary]);

  const marks = () => cloud.sql("SELECT key FROM inbox_marks WHERE user_id = $1 ORDER BY key", [ctx.actor.userId]);
  // The push can arrive before the look that queued it has stored its mark.
  await look();
  const told = await marks();
  await queue.tell({}, { isPaused: true });
  await look();
  expect(await marks()).toEqual(told);

  // Work that comes back a second time is the person's own affair, and is no reason for another summary.
  await queue.tell({ "DEV-1": { state: "running" } }, { isAtRest: false });
  await link.tell(first.queued("start_task", {}));
  await link.tell(first.queued("finish_task", { summary: "Done better" }));
  await expect.poll(() => phone.titles().slice(2)).toEqual(["DEV-1 is in review"]);
  await queue.tell({ "DEV-1": { state: "passed" } }, { isAtRest: true });
  await look();
  expect(await marks()).toHaveLength(told.length + 1);
});

test("many assignments in a row are one message, a mention quotes no comment, and each can be muted", async () => {
  const owner = await found(await cloud.addUser());
  const mate = await admit(owner, await cloud.addUser());
  const phone = await addDevice(mate.ctx);
  const look = () => runNotificationJob(cloud.services, { type: "look", userId: mate.userId });
  await owner.agent.call("create_project", { name: "Site", key: "DEV" });
  for (let made = 0; made < 5; made++) {
    await owner.agent.call("create_task", { project: "DEV", title: "A task", assignee: mate.email });
    await look();
  }
  await setPreference(mate.ctx, { kind: "mention", wanted: false });
  await addComment(owner.ctx, { task: "DEV-1", comment: `@${mate.email} muted` });
  await look();
  await setPreference(mate.ctx, { kind: "mention", wanted: true });
  await addComment(owner.ctx, { task: "DEV-2", comment: `@${mate.email} a secret` });
  const { name } = owner.ctx.actor;
  await expect
    .poll(() => phone.titles().sort())
    .toEqual([`${name} assigned DEV-1 to you`, `${name} mentioned you on DEV-2`]);
  expect(JSON.stringify(phone.read())).not.toContain("secret");
});
