// Roles, invitations, keeping an owner, and deleting workspaces and accounts.
import { randomUUID } from "node:crypto";
import { CLOSE } from "@handback/protocol/link/messages";
import { generate } from "otplib";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { beginEnrolment, finishEnrolment } from "../../apps/cloud/src/core/accounts/authenticators.ts";
import { deleteAccount } from "../../apps/cloud/src/core/accounts/delete-account.ts";
import { withFreshCode } from "../../apps/cloud/src/core/accounts/fresh-code.ts";
import { listRequests, recordRequest } from "../../apps/cloud/src/core/commands/requests.ts";
import { sendOrder } from "../../apps/cloud/src/core/commands/send-order.ts";
import { changeWorkspace, readWorkspace } from "../../apps/cloud/src/core/context.ts";
import { addMarks } from "../../apps/cloud/src/core/inbox/marks.ts";
import { storeImage } from "../../apps/cloud/src/core/reports/images.ts";
import { getTaskDetail } from "../../apps/cloud/src/core/tasks/get-task-detail.ts";
import { listActivity } from "../../apps/cloud/src/core/workspaces/activity.ts";
import { deleteWorkspace } from "../../apps/cloud/src/core/workspaces/delete-workspace.ts";
import { findInvitation, joinWorkspace } from "../../apps/cloud/src/core/workspaces/invitations.ts";
import {
  invite,
  listInvitations,
  newInvitation,
  revokeInvitation,
} from "../../apps/cloud/src/core/workspaces/invite.ts";
import { listMembers } from "../../apps/cloud/src/core/workspaces/list-members.ts";
import { changeRole, leaveWorkspace, removeMember } from "../../apps/cloud/src/core/workspaces/members.ts";
import { SIGNED_OUT } from "../../apps/cloud/src/gateway/browser-messages.ts";
import { works } from "../oauth/flow.ts";
import { PASSWORD, startTestCloud, type TestCloud, type TestUser } from "../support/cloud.ts";
import { type MailServer, startMailServer } from "../support/mail-server.ts";
import { admit, found, tokenIn } from "../support/teams.ts";
import { launchOnWire, openPage, pairWireComputer } from "../support/wire.ts";
import { IMAGES, MINUTE, withoutChange } from "./bench.ts";

let cloud: TestCloud;
let smtp: MailServer;
let ann: TestUser;
let bob: TestUser;
let cat: TestUser;

beforeAll(async () => {
  smtp = await startMailServer();
  cloud = await startTestCloud();
  [ann, bob, cat] = await Promise.all(["ann", "bob", "cat"].map((name) => cloud.addUser(`${name}@example.com`)));
});
afterAll(async () => {
  await cloud.close();
  await smtp.stop();
});

const refused = (act: () => Promise<unknown>, words: string) =>
  withoutChange(cloud, () => expect((async () => act())()).rejects.toThrow(words));
const offer = async (inviter, email: string, role = "member") =>
  tokenIn((await invite(inviter.ctx, { email, role })).link);
const erase = (user, password = PASSWORD) => deleteAccount(user.ctx, { password }, "127.0.0.1");
const rolesIn = async ({ ctx }) =>
  (await cloud.sql("SELECT role FROM memberships WHERE workspace_id = $1 ORDER BY 1", [ctx.workspaceId])).map(
    ({ role }) => role,
  );

describe("an invitation", () => {
  test("works once, for its address however that was typed, and is stored as a hash", async () => {
    const owner = await found(ann);
    const { link } = await invite(owner.ctx, newInvitation.parse({ email: " Bob@Example.COM\n", role: "admin" }));
    const token = tokenIn(link);
    expect(JSON.stringify(await cloud.sql("SELECT * FROM invitations"))).not.toContain(token);
    await refused(() => joinWorkspace(cat.ctx, { token }), "is for bob@example.com");

    const tries = await Promise.allSettled([1, 2, 3].map(() => joinWorkspace(bob.ctx, { token })));
    expect(tries.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
    expect(await rolesIn(owner)).toEqual(["owner", "admin"]);
    await removeMember(owner.ctx, bob.ctx.actor);
    await refused(() => joinWorkspace(bob.ctx, { token }), "was used");
  });

  test("ends when it is revoked, replaced or a week old", async () => {
    const owner = await found(ann);
    const revoked = await offer(owner, bob.email);
    await revokeInvitation(owner.ctx, { invitationId: (await listInvitations(owner.ctx))[0].id });
    const replaced = await offer(owner, cat.email);
    const token = await offer(owner, cat.email);
    await refused(() => joinWorkspace(bob.ctx, { token: revoked }), "withdrawn");
    await refused(() => joinWorkspace(cat.ctx, { token: replaced }), "withdrawn");
    cloud.advanceClock((7 * 24 * 60 - 1) * MINUTE);
    expect(await findInvitation(cloud.services, token)).not.toBeNull();
    cloud.advanceClock(MINUTE);
    await refused(() => joinWorkspace(cat.ctx, { token }), "expired");
  });

  test("reads the same for an address that has an account and one that has none", async () => {
    const owner = await found(ann);
    const shown = async (email: string) => {
      const { link, id, ...answer } = await invite(owner.ctx, { email, role: "member" });
      const { id: _, ...seen } = await findInvitation(cloud.services, tokenIn(link));
      return JSON.stringify([answer, seen, link.length, id.length]).replaceAll(email, "");
    };
    expect(await shown(bob.email)).toBe(await shown("nobody@example.com"));
  });

  test("gives no role above its inviter's, and dies when they could no longer make it", async () => {
    const owner = await found(ann);
    const inviter = await admit(owner, bob, "owner");
    const tokens = [await offer(inviter, "a@example.com", "owner"), await offer(inviter, "b@example.com", "admin")];
    const alive = () =>
      Promise.all(tokens.map(async (token) => (await findInvitation(cloud.services, token)) !== null));
    await changeRole(owner.ctx, { userId: inviter.userId, role: "admin" });
    expect(await alive()).toEqual([false, true]);
    await refused(() => offer(inviter, cat.email, "owner"), "Only an owner");
    await changeRole(owner.ctx, { userId: inviter.userId, role: "member" });
    await changeRole(owner.ctx, { userId: inviter.userId, role: "admin" });
    tokens.push(await offer(inviter, cat.email));
    expect(await alive()).toEqual([false, false, true]);
    await leaveWorkspace(inviter.ctx);
    expect(await alive()).toEqual([false, false, false]);
  });

  test("is mailed where there is mail, and still given as a link when the mailbox has had its share", async () => {
    const mailing = await startTestCloud({ SMTP_URL: smtp.url });
    const owner = await found(await mailing.addUser());
    const again = () => invite(owner.ctx, { email: "new@example.com", role: "member" });
    const { link, problem } = await again();
    expect([problem, (await smtp.next("new@example.com")).link]).toEqual([undefined, link]);
    await again();
    await again();
    const last = await again();
    expect(last).toMatchObject({ problem: expect.stringContaining("Try again") });
    expect(await listInvitations(owner.ctx)).toMatchObject([{ mailState: null }]);
    expect(await findInvitation(mailing.services, tokenIn(last.link))).not.toBeNull();
    await mailing.close();
  });
});

test("a personal workspace cannot be shared, left, given up or deleted", async () => {
  await refused(() => offer(ann, bob.email), "for you alone");
  await refused(() => leaveWorkspace(ann.ctx), "personal workspace");
  await refused(() => changeRole(ann.ctx, { ...ann.ctx.actor, role: "member" }), "personal workspace");
  await refused(() => deleteWorkspace(ann.ctx, { name: "Personal" }), "personal workspace");
});

test("an admin neither makes, demotes nor removes an owner, nor touches an invitation to be one", async () => {
  const owner = await found(ann);
  const admin = await admit(owner, bob, "admin");
  const { userId } = await admit(owner, cat, "owner");
  await offer(owner, "new@example.com", "owner");
  const [{ id: invitationId }] = await listInvitations(admin.ctx);
  await refused(() => changeRole(admin.ctx, { userId: admin.userId, role: "owner" }), "Only an owner");
  await refused(() => changeRole(admin.ctx, { userId, role: "member" }), "Only an owner");
  await refused(() => removeMember(admin.ctx, { userId }), "Only an owner");
  await refused(() => revokeInvitation(admin.ctx, { invitationId }), "Only an owner");
  await refused(() => offer(admin, "new@example.com"), "Only an owner");
});

test("teammates read each other's names and addresses, and no row of each other's accounts", async () => {
  const owner = await found(ann);
  const member = await admit(owner, bob);
  await pairWireComputer(cloud, owner);
  const personal = await cloud.sql(
    `SELECT table_name AS name FROM information_schema.columns WHERE table_schema = 'public' AND column_name = 'user_id'
     AND table_name NOT IN ('memberships', 'sessions', 'usage_slices')`,
  );
  expect(personal).toEqual(expect.arrayContaining([{ name: "agent_tokens" }, { name: "computers" }]));
  await readWorkspace(member.ctx, async (tx) => {
    expect(await listMembers(tx)).toEqual([
      { userId: owner.userId, name: "ann", email: ann.email, role: "owner" },
      { userId: member.userId, name: "bob", email: bob.email, role: "member" },
    ]);
    expect(await tx.db.user.findMany({ select: { id: true } })).toEqual([{ id: member.userId }]);
    for (const { name } of personal) {
      const theirs = await tx.db.$queryRawUnsafe(`SELECT 1 FROM "${name}" WHERE user_id = '${owner.userId}'`);
      expect(theirs, name).toEqual([]);
    }
  });
});

describe("a workspace keeps an owner", () => {
  const ways = {
    leaves: (self) => leaveWorkspace(self.ctx),
    "steps down": (self) => changeRole(self.ctx, { userId: self.userId, role: "admin" }),
    demotes: (self, other) => changeRole(self.ctx, { userId: other.userId, role: "member" }),
    removes: (self, other) => removeMember(self.ctx, other),
    "deletes the account": (self) => erase(self),
  };

  /** Both are under way, and have read whatever they read before their turn, when the first is let go. */
  async function together(ctx, acts: (() => Promise<unknown>)[]) {
    const waiting = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'";
    const { outcomes } = await changeWorkspace(ctx, async () => {
      const settled = Promise.allSettled(acts.map((act) => act()));
      await expect.poll(() => cloud.sql(waiting)).toHaveLength(acts.length);
      return { outcomes: settled };
    });
    return outcomes;
  }

  test.each([
    ["leaves", "leaves"],
    ["steps down", "steps down"],
    ["demotes", "demotes"],
    ["removes", "removes"],
    ["leaves", "steps down"],
    ["deletes the account", "leaves"],
    ["deletes the account", "deletes the account"],
  ])("when one owner %s while the other %s", async (first, second) => {
    const person = (way: string, lasting: TestUser) => (way.includes("account") ? cloud.addUser() : lasting);
    const one = await found(await person(first, ann));
    const other = await admit(one, await person(second, bob), "owner");
    const bystander = await admit(one, cat);
    const outcomes = await together(bystander.ctx, [() => ways[first](one, other), () => ways[second](other, one)]);
    expect(outcomes.flatMap((outcome) => outcome.reason?.name ?? [])).toEqual(["Refusal"]);
    expect((await rolesIn(one)).filter((role) => role === "owner")).toHaveLength(1);
  });
});

describe("deleting", () => {
  /** A project, an assigned task with a report from a launched session, and an image. */
  async function fill(user, key: string) {
    await user.agent.call("create_project", { name: key, key });
    await user.agent.call("create_task", { project: key, title: "Work", assignee: "me" });
    const computer = await pairWireComputer(cloud, user);
    const link = await computer.connect();
    const launched = await launchOnWire(link, `${key}-1`);
    await link.tell(launched.queued("finish_task", { summary: "Did it" }));
    const image = { workspaceId: user.ctx.workspaceId, id: randomUUID() };
    await changeWorkspace(user.ctx, (tx) => storeImage(tx, image.id, IMAGES.png));
    const isStored = () =>
      cloud.services.files.read(image).then(
        (file) => Boolean(file.destroy()),
        () => false,
      );
    expect(await isStored()).toBe(true);
    return { computer, link, isStored, sessionId: launched.run.sessionId };
  }

  async function tablesNaming(id: string) {
    const dumps = await cloud.sql(`
      SELECT tablename, query_to_xml(format('SELECT * FROM %I', tablename), true, true, '')::text AS rows
      FROM pg_tables WHERE schemaname = 'public'`);
    return dumps.filter(({ rows }) => rows.includes(id)).map(({ tablename }) => tablename);
  }

  test("a workspace takes its name, and leaves no row, file or token", async () => {
    const owner = await found(ann, "Café Team");
    const member = await admit(owner, bob);
    const { isStored, link, computer, sessionId } = await fill(member, "GONE");
    async function send(action) {
      const sent = sendOrder(member.ctx, computer.order(action));
      await link.tell({ type: "outcome", commandId: (await link.nextCommand()).order.id, outcome: { state: "done" } });
      await sent;
    }
    const startOf = async (task: string) => (await link.call("prepare_start", { task })).value;
    await member.agent.call("create_task", { project: "GONE", title: "Quoted" });
    await send(await startOf("GONE-2"));
    await send({ type: "answer", sessionId, questionId: randomUUID(), question: "Quoted?", text: "Yes" });
    const request = { id: randomUUID(), action: await startOf("GONE-2"), askedBy: "bob", proof: "none" };
    await recordRequest(
      { ...member.ctx, actor: { ...member.ctx.actor, kind: "computer", computerId: computer.computerId } },
      { ...request, expiresAt: Date.now() + 1e10 },
    );
    await bob.agent.call("create_project", { name: "Stays", key: "STAYS" });
    await bob.agent.call("create_task", { project: "STAYS", title: "Unrelated" });
    await send(await startOf("STAYS-1"));
    await changeWorkspace(member.ctx, (tx) => addMarks(tx, "dismissed", ["item"]));
    expect(await tablesNaming("Quoted")).toContain("commands");
    await offer(owner, cat.email);
    await refused(() => deleteWorkspace(owner.ctx, { name: "Café" }), "not this workspace's name");
    await deleteWorkspace(owner.ctx, { name: "cafe\u0301 team" });
    expect(await tablesNaming(owner.ctx.workspaceId)).toEqual([]);
    expect([await tablesNaming("Quoted"), await listRequests(bob.ctx)]).toEqual([[], []]);
    expect(await tablesNaming("Unrelated")).toContain("commands");
    expect([await isStored(), await works(cloud, member.token), await works(cloud, bob.token)]).toEqual([
      false,
      false,
      true,
    ]);
    expect(await link.call("is_watched", {})).toMatchObject({ ok: true });
  });

  test("an account takes the password, a fresh code and another owner, and leaves teammates its history", async () => {
    const dan = await cloud.addUser("dan@example.com");
    const [team, alone] = [await found(dan, "Shared"), await found(dan, "Alone")];
    const mate = await admit(team, bob);
    const [shared, own, personal] = [await fill(team, "KEPT"), await fill(alone, "OWN"), await fill(dan, "MINE")];
    const { secret, ticket } = await beginEnrolment(dan.ctx, { password: PASSWORD }, "127.0.0.1");
    const code = await generate({ secret, epoch: Math.floor(cloud.services.now().getTime() / 1000) });
    const { freshCode } = await finishEnrolment(dan.ctx, { ticket, code, name: "Phone" });
    const proven = { ctx: { ...dan.ctx, actor: withFreshCode(cloud.services, dan.ctx.actor, freshCode) } };

    await refused(() => erase(dan), "second factor");
    await refused(() => deleteWorkspace(alone.ctx, { name: "Alone" }), "second factor");
    await refused(() => erase(proven), "only owner of Shared");
    await changeRole(team.ctx, { userId: mate.userId, role: "owner" });
    await expect(erase(proven, "not the password")).rejects.toThrow("password is wrong");
    const page = await openPage(cloud, dan);
    await cloud.withoutSweeps(async () => {
      await erase(proven);
      expect([(await page.closed).code, (await shared.link.closed).code]).toEqual([SIGNED_OUT, CLOSE.accountDeleted]);
    });

    expect(await tablesNaming(alone.ctx.workspaceId)).toEqual([]);
    expect(await tablesNaming(dan.ctx.workspaceId)).toEqual([]);
    expect(await tablesNaming(team.userId)).toEqual([]);
    expect(await Promise.all([shared, own, personal].map(({ isStored }) => isStored()))).toEqual([true, false, false]);
    const { task, sessions, reports } = await getTaskDetail(mate.ctx, "KEPT-1");
    expect([task.assignee, reports[0].summary, sessions[0].history[0].by]).toEqual([null, "Did it", "dan"]);
    expect((await listActivity(mate.ctx, {})).events[0]).toMatchObject({ by: "dan", text: "deleted their account" });
  });

  test("an account with no password takes a sign-in that was just made", async () => {
    const stale = await cloud.addUser();
    cloud.advanceClock(6 * MINUTE);
    const recent = await cloud.addUser();
    const without = ({ ctx }) =>
      deleteAccount({ ...ctx, actor: { ...ctx.actor, hasPassword: false } }, {}, "127.0.0.1");
    await refused(() => without(stale), "Sign in again");
    await without(recent);
    expect(await works(cloud, recent.token)).toBe(false);
  });
});
