// Two members in one workspace: what they share, what stays on each one's computer, and what removal ends.
import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { sendOrder } from "../../apps/cloud/src/core/commands/send-order.ts";
import { changeWorkspace } from "../../apps/cloud/src/core/context.ts";
import { getInbox } from "../../apps/cloud/src/core/inbox/get-inbox.ts";
import { updateProject } from "../../apps/cloud/src/core/projects/update-project.ts";
import { writeBack } from "../../apps/cloud/src/core/reports/send-back.ts";
import { closeSession, markSessionFinished } from "../../apps/cloud/src/core/sessions/end-session.ts";
import { answerQuestion } from "../../apps/cloud/src/core/sessions/questions.ts";
import { getSessionDetail } from "../../apps/cloud/src/core/sessions/session-detail.ts";
import { startTask } from "../../apps/cloud/src/core/sessions/start-task.ts";
import { getTaskDetail } from "../../apps/cloud/src/core/tasks/get-task-detail.ts";
import { updateTask } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { listActivity } from "../../apps/cloud/src/core/workspaces/activity.ts";
import { leaveWorkspace, removeMember } from "../../apps/cloud/src/core/workspaces/members.ts";
import { BEAT_MILLISECONDS, LIVE_PATH, NO_MEMBER } from "../../apps/cloud/src/gateway/browser-messages.ts";
import { parseConfig } from "../../apps/cloud/src/platform/config/config.ts";
import { openPlatform } from "../../apps/cloud/src/platform/platform.ts";
import { createServices } from "../../apps/cloud/src/server/create-services.ts";
import { roundTrip } from "../access/sockets.ts";
import { connectByOauth, works } from "../oauth/flow.ts";
import { startTestCloud, type TestCloud, type TestUser } from "../support/cloud.ts";
import { startTestRedis } from "../support/redis.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { admit, found } from "../support/teams.ts";
import { launchOnWire, openPage, openSocket, pairWireComputer, watch } from "../support/wire.ts";
import { withoutChange } from "./bench.ts";

let cloud: TestCloud;
let people: TestUser[];
let ann;
let bob;
let computer;
let link;
let key: string;
let task: string;
let made = 0;

async function openCloud(settings = {}) {
  cloud = await startTestCloud(settings);
  people = await Promise.all(["ann", "bob"].map((name) => cloud.addUser(`${name}@example.com`)));
  computer = await pairWireComputer(cloud, people[1], "bobs-desk");
  link = await computer.connect();
}

beforeAll(() => openCloud());
beforeEach(async () => {
  key = `T${++made}`;
  task = `${key}-1`;
  ann = await found(people[0], `Team ${made}`);
  bob = await admit(ann, people[1]);
  await ann.agent.call("create_project", { name: "Site", key });
  await ann.agent.call("create_task", { project: key, title: "Work" });
});
afterAll(() => cloud.close());

const commands = () => cloud.sql("SELECT id FROM commands");
const openQuestion = async () => {
  await expect.poll(async () => (await getTaskDetail(ann.ctx, task)).sessions[0].questions).toHaveLength(1);
  return (await getTaskDetail(ann.ctx, task)).sessions[0].questions[0].id;
};

test("a teammate's app is theirs alone to see, and ends when anyone closes its task", async () => {
  const { id: appTaskId, projectId, workspaceId } = (await getTaskDetail(bob.ctx, task)).task;
  const sessionId = randomUUID();
  const app = { projectId, appTaskId, agent: "shell", folder: "/", askedBy: { proof: "command" } };
  await link.tell({ type: "opened", workspaceId, sessionId, run: 1, ...app });
  expect(await bob.agent.call("list_sessions", {})).toContain(sessionId.slice(0, 8));
  expect(await ann.agent.call("list_sessions", {})).not.toContain(sessionId.slice(0, 8));
  await expect(getSessionDetail(ann.ctx, sessionId)).rejects.toThrow("There is no session");
  await updateTask(ann.ctx, { task, status: "canceled" });
  expect((await link.nextCommand()).order.action).toEqual({ type: "stop", sessionId, run: 1 });
});

describe("a teammate's session", () => {
  const reply = { kind: "changes", text: "Again" } as const;
  test.each([
    ["Mark done", () => updateTask(ann.ctx, { task, status: "done", endsSession: true }), "done"],
    ["Close", ({ run }) => closeSession(ann.ctx, { session: run.sessionId }), "closed"],
    ["Move to review", ({ run }) => markSessionFinished(ann.ctx, { session: run.sessionId }), "finished"],
    [
      "Request changes, and a start on another computer",
      async ({ queued }) => {
        await link.tell(queued("finish_task", { summary: "Did it" }));
        await writeBack(ann.ctx, { task, reply, reportId: (await getTaskDetail(ann.ctx, task)).reports[0].id });
        const own = await (await pairWireComputer(cloud, ann)).connect();
        expect((await launchOnWire(own, task)).start.task.reply).toEqual(reply);
      },
      "closed",
    ],
  ])("takes %s without its computer being sent anything", async (_name, act, state) => {
    const launched = await launchOnWire(link, task);
    const before = await commands();
    await act(launched);
    expect((await getTaskDetail(bob.ctx, task)).sessions.at(-1)).toMatchObject({ state, live: true });
    expect(await commands()).toEqual(before);
  });

  test("keeps its task from being moved by another person's agent", async () => {
    await bob.agent.call("start_task", { task });
    const { text } = await ann.agent.attempt("update_task", { task, status: "canceled" });
    expect(text).toContain("an agent may not stop it");
  });

  test("is never launched once the task is canceled, and its computer is told to drop the request", async () => {
    const [id, action] = [randomUUID(), (await link.call("prepare_start", { task })).value];
    const request = { id, action, askedBy: "Claude", proof: "agent_here", expiresAt: Date.now() + 60_000 };
    await link.tell({ type: "request", request });
    await ann.agent.call("update_task", { task, status: "canceled" });
    expect((await link.nextCommand()).order.action).toMatchObject({ type: "deny", requestId: id });
  });

  test("shows its owner its folder, output and reason for failing, and nobody else", async () => {
    const { run } = await launchOnWire(link, task);
    await link.tell({ type: "ended", ...run, how: "exited", reason: "No /home/bob/bin", lastOutput: "$ secret" });
    const seenBy = async ({ ctx, agent }) =>
      JSON.stringify([await getTaskDetail(ctx, task), await getInbox(ctx), await agent.call("list_sessions")]);
    const [own, other] = [await seenBy(bob), await seenBy(ann)];
    for (const secret of ['"/project"', "/home/bob", "$ secret"]) {
      expect(own).toContain(secret);
      expect(other).not.toContain(secret);
    }
  });

  test("is no place for another person's agent to work or report, running or handed back", async () => {
    const { run, queued } = await launchOnWire(link, task);
    await link.tell(queued("start_task", {}));
    const calls = {
      start_task: {},
      report_progress: { message: "Mine" },
      ask_user: { question: "Mine?" },
      attach_image: {},
      finish_task: { summary: "Mine" },
    };
    await withoutChange(cloud, async () => {
      for (const [tool, input] of Object.entries(calls)) {
        for (const session of [undefined, run.sessionId]) {
          expect(await ann.agent.refusal(tool, { task, session, ...input }), tool).toContain("is a teammate's");
        }
      }
    });
    await link.tell(queued("finish_task", { summary: "Bob's" }));
    await ann.agent.call("finish_task", { task, summary: "Ann's" });
    expect((await getTaskDetail(ann.ctx, task)).sessions.map(({ userId }) => userId)).toEqual([ann.userId, bob.userId]);
  });

  test("takes an answer from its own person only", async () => {
    await bob.agent.call("start_task", { task });
    const asking = bob.agent.call("ask_user", { task, question: "Which?" });
    const questionId = await openQuestion();
    await expect(answerQuestion(ann.ctx, { questionId, text: "Run this" })).rejects.toThrow("its own person");
    await answerQuestion(bob.ctx, { questionId, text: "The first" });
    expect(await asking).toContain("The first");
  });

  test("is in the Inbox only to be reviewed by the task's assignee, or by anyone once its owner has left", async () => {
    const sizes = () => Promise.all([ann, bob].map(async ({ ctx }) => (await getInbox(ctx)).size));
    const { run, queued } = await launchOnWire(link, task);
    await updateTask(ann.ctx, { task, assignee: "me" });
    await link.tell({ type: "activity", ...run, activity: "waiting_trust" });
    expect(await sizes()).toEqual([0, 1]);
    await link.tell(queued("finish_task", { summary: "Did it" }));
    expect(await sizes()).toEqual([1, 1]);
    await updateTask(ann.ctx, { task, assignee: null });
    expect(await sizes()).toEqual([0, 1]);
    await leaveWorkspace(bob.ctx);
    expect((await getInbox(ann.ctx)).size).toBe(1);
  });
});

test("a task tied to a teammate's computer is theirs to start, and does not name it", async () => {
  await bob.agent.call("update_task", { task, computer: "bobs-desk" });
  expect(await ann.agent.call("get_task", { task })).toContain("computer: a teammate's computer");
  expect(await ann.agent.refusal("start_session", { task })).toContain("Only they can start it");
  expect(await ann.agent.refusal("update_task", { task, computer: computer.computerId })).toContain("no computer");
});

test("an assignee is a member, named by address, name or `me`", async () => {
  for (const assignee of [" BOB@example.com", "Bob"]) {
    await ann.agent.call("update_task", { task, assignee });
    expect(await ann.agent.call("get_task", { task })).toContain("assignee: bob (bob@example.com)");
    await ann.agent.call("update_task", { task, assignee: null });
  }
  const { email } = await cloud.addUser();
  const refusal = (assignee: string) => ann.agent.refusal("update_task", { task, assignee });
  expect(await refusal(email)).toBe((await refusal("none@example.com")).replace("none@example.com", email));
});

test("the activity log says who did what, and whose agent", async () => {
  await updateTask(bob.ctx, { task, title: "Other", priority: "high", assignee: "ann", status: "backlog" });
  await updateTask(bob.ctx, { task, title: "Other" });
  await bob.agent.call("finish_task", { task, summary: "Did it" });
  await updateTask(ann.ctx, { task, status: "done" });
  await removeMember(ann.ctx, bob);
  const lines = async (filter = {}) =>
    (await listActivity(ann.ctx, filter)).events
      .reverse()
      .map(({ by, agent, text }) => `${by}${agent ? "*" : ""} ${text}`);
  const ofTask = [
    `ann* created ${task}`,
    `bob changed the title and priority of ${task}`,
    `bob assigned ${task} to ann`,
    `bob moved ${task} to Backlog`,
    `bob* moved ${task} to In review`,
    `ann marked ${task} done`,
  ];
  expect(await lines({ taskId: (await getTaskDetail(ann.ctx, task)).task.id })).toEqual(ofTask);
  expect(await lines()).toEqual([
    "ann created the workspace",
    "ann invited bob@example.com as a member",
    "bob joined as a member, invited by ann",
    `ann* created project ${key}: Site`,
    ...ofTask,
    "ann removed bob",
  ]);
});

test("a long log is read in pages that miss and repeat nothing", async () => {
  await cloud.sql(
    `INSERT INTO workspace_events (workspace_id, text, "by", at) SELECT $1, n, 'Test', now() FROM generate_series(1, 150) n`,
    [ann.ctx.workspaceId],
  );
  const first = await listActivity(ann.ctx, {});
  const second = await listActivity(ann.ctx, { before: first.events.at(-1).id });
  expect([first.events.length, first.hasMore, second.hasMore]).toEqual([100, true, false]);
  const added = [...first.events, ...second.events].filter(({ by }) => by === "Test");
  expect(added.map(({ text }) => Number(text))).toEqual(Array.from({ length: 150 }, (_, index) => 150 - index));
});

test("a computer's command never guesses between two workspaces with one project key", async () => {
  expect((await link.call("ensure_project", { name: "Any", key })).value).toMatchObject({
    created: false,
    sharedIn: `Team ${made}`,
  });
  const { value: own } = await link.call("ensure_project", { name: "Mine", key, workspace: " personal" });
  expect(own).toMatchObject({ created: true, project: { workspaceId: people[1].ctx.workspaceId } });
  for (const [call, input] of Object.entries({ ensure_project: { name: "Any", key }, prepare_start: { task } })) {
    expect((await link.call(call, input)).message).toContain("Choose one with --workspace");
    const { value } = await link.call(call, { ...input, workspace: `team ${made}` });
    expect(value.project.workspaceId).toBe(ann.ctx.workspaceId);
  }
});

describe("removal by another process", { tags: ["services"] }, () => {
  /** A second cloud process, which holds none of the sockets or calls. */
  let elsewhere;
  beforeAll(async () => {
    const redis = await startTestRedis();
    const shared = { REDIS_URL: redis.url, HANDBACK_SECRET: "s".repeat(32) };
    await cloud.close();
    await openCloud(shared);
    const settings = { ...shared, HANDBACK_HOME: makeScratchFolder(), DATABASE_URL: cloud.platform.database.url };
    elsewhere = await openPlatform(parseConfig(settings), { log: cloud.services.log });
    return async () => {
      await elsewhere.close();
      await cloud.close();
      await redis.stop();
      await openCloud();
    };
  });
  const remove = () => removeMember({ ...ann.ctx, services: createServices(elsewhere) }, bob);

  test("in one process ends tokens, grants, waiting calls and live updates in another", async () => {
    const grant = await connectByOauth(cloud, bob);
    await bob.agent.call("start_task", { task });
    const asking = bob.agent.attempt("ask_user", { task, question: "Which?" });
    await openQuestion();
    const [page, annsPage] = [
      await watch(await openPage(cloud, bob)),
      await watch(await openPage(cloud, ann, ann.ctx.workspaceId)),
    ];
    await remove();

    expect(await asking).toMatchObject({ isError: true });
    expect(await Promise.all([bob.token, grant.access_token, people[1].token].map((t) => works(cloud, t)))).toEqual([
      false,
      false,
      true,
    ]);
    expect((await grant.refresh()).status).toBe(400);
    // His page in another workspace drops this one from its switcher, and hears nothing more of it.
    await page.next("changed");
    const isHeard = async () => {
      page.inbox.length = 0;
      annsPage.inbox.length = 0;
      await updateTask(ann.ctx, { task, priority: "high" });
      await annsPage.next("changed");
      await roundTrip(page);
      return page.inbox.some(({ type }) => type === "changed");
    };
    await expect.poll(isHeard).toBe(false);
    await admit(ann, people[1]);
    await page.next("changed");
  });

  test("closes the socket of a page that shows the workspace, now or once it wakes, and no other", async () => {
    const { workspaceId } = ann.ctx;
    const [inside, own] = [
      await openPage(cloud, bob, workspaceId),
      await openPage(cloud, bob, people[1].ctx.workspaceId),
    ];
    await remove();
    await expect.poll(() => inside.socket.readyState, { timeout: BEAT_MILLISECONDS / 2 }).toBe(inside.socket.CLOSED);
    const woken = openSocket(`${cloud.url}${LIVE_PATH}?workspace=${workspaceId}`, {
      cookie: bob.cookie,
      origin: cloud.url,
    });
    expect([(await inside.closed).code, (await woken.closed).code]).toEqual([NO_MEMBER, NO_MEMBER]);
    expect(own.socket.readyState).toBe(own.socket.OPEN);
  });
});

describe("removal", () => {
  const remove = () => removeMember(ann.ctx, bob);

  test("frees their tasks, tells their computer only to stop that agent, and does not block its outbox", async () => {
    await bob.agent.call("update_task", { task, assignee: "me", computer: "bobs-desk" });
    await updateProject(bob.ctx, { project: key, computerId: computer.computerId });
    const launched = await launchOnWire(link, task);
    await link.tell(launched.queued("start_task", {}));
    await people[1].agent.call("create_project", { name: "Own", key: "OWN" });
    await people[1].agent.call("create_task", { project: "OWN", title: "Own" });
    const own = await launchOnWire(link, "OWN-1");
    await remove();

    expect(await getTaskDetail(ann.ctx, task)).toMatchObject({
      task: { status: "todo", assigneeId: null, computerId: null, project: { computerId: null } },
      sessions: [{ state: "closed", live: false }],
    });
    const stopped = "SELECT session_id AS id FROM commands WHERE type = 'stop' AND session_id = ANY($1)";
    const ids = [launched, own].map(({ run }) => run.sessionId);
    expect(await cloud.sql(stopped, [ids])).toEqual([{ id: ids[0] }]);
    expect(await link.tell(launched.queued("finish_task", { summary: "Late" }))).toMatchObject({ code: "not_found" });
    expect(await link.tell(own.queued("finish_task", { summary: "Mine" }))).toMatchObject({ ok: true });
    await ann.agent.call("start_task", { task });
  });

  test.each([
    ["by a teammate's Mark done", () => updateTask(ann.ctx, { task, status: "done", endsSession: true })],
    ["by removal", remove],
  ])("a launch that waits for an offline computer is withdrawn %s", async (_name, act) => {
    const [offline, id] = [await pairWireComputer(cloud, bob, "asleep"), randomUUID()];
    const sent = sendOrder(bob.ctx, offline.order((await link.call("prepare_start", { task })).value, id));
    await expect.poll(commands).toContainEqual({ id });
    await act();
    expect((await sent).state).toBe("expired");
  });

  test("waits for a change that is under way, and undoes the session that it made", async () => {
    const waiting = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'";
    const { removal } = await changeWorkspace(bob.ctx, async (tx) => {
      await startTask(tx, { task });
      const begun = remove();
      await expect.poll(() => cloud.sql(waiting)).toHaveLength(1);
      return { removal: begun };
    });
    await removal;
    expect((await getTaskDetail(ann.ctx, task)).sessions).toMatchObject([{ state: "closed" }]);
  });
});
