// The built dashboard and the rest of the cloud in this process, with a team at work and the people outside it.
import { randomUUID } from "node:crypto";
import { generate } from "otplib";
import { expect } from "vitest";
import { beginEnrolment, finishEnrolment } from "../../apps/cloud/src/core/accounts/authenticators.ts";
import { signInCookie } from "../../apps/cloud/src/core/accounts/cookie.ts";
import { sealFreshCode } from "../../apps/cloud/src/core/accounts/fresh-code.ts";
import { dismissNotice, listNotices } from "../../apps/cloud/src/core/accounts/notices.ts";
import { beginPasskey, finishPasskey } from "../../apps/cloud/src/core/accounts/passkeys.ts";
import { changeWorkspace } from "../../apps/cloud/src/core/context.ts";
import { storeImage } from "../../apps/cloud/src/core/reports/images.ts";
import { invite } from "../../apps/cloud/src/core/workspaces/invite.ts";
import { removeMember } from "../../apps/cloud/src/core/workspaces/members.ts";
import { openDashboard } from "../../apps/cloud/src/server/dashboard.ts";
import { IMAGES } from "../cloud/bench.ts";
import { PASSWORD, startTestCloud } from "../support/cloud.ts";
import { makePasskey } from "../support/passkey.ts";
import { admit, found } from "../support/teams.ts";
import { launchOnWire, pairWireComputer } from "../support/wire.ts";
import { watchDatabase } from "./database.ts";

/** In every name and text of the workspace's. */
export const TEAMS_WORD = "Classified";
/** In whatever is the member's alone. */
export const MEMBERS_WORD = "Confidential";
export const ADDRESS = "127.0.0.1";

export type Scene = Awaited<ReturnType<typeof setScene>>;

/** GitHub is offered and never visited. Mail and push messages go nowhere. */
function startCloud() {
  const github = { HANDBACK_GITHUB_CLIENT_ID: "made-up", HANDBACK_GITHUB_CLIENT_SECRET: "made-up" };
  return startTestCloud({ ...github, HANDBACK_SIGNUP: "open", HANDBACK_RATE_FACTOR: "100" }, (services) => {
    services.mail = { send: async () => {}, work: async () => async () => {} };
    services.push = { ...services.push, send: async () => 201 };
    return openDashboard(services, { dev: false });
  });
}

/** The computer says yes to whatever it is sent, so that only the cloud stands in anyone's way. */
async function connect(computer) {
  const link = await computer.connect();
  async function agree() {
    for (;;) {
      const { order } = await link.nextCommand();
      await link.tell({ type: "outcome", commandId: order.id, outcome: { state: "done" } });
    }
  }
  // It ends when the socket closes.
  agree().catch(() => {});
  return link;
}

async function gather(cloud) {
  const users = ["owner", "admin", "member", "removed", "stranger"].map((name) => cloud.addUser(`${name}@example.com`));
  const [first, second, third, fourth, outsider] = await Promise.all(users);
  const owner = await found(first, `${TEAMS_WORD} team`);
  const people = {
    owner,
    admin: await admit(owner, second, "admin"),
    member: await admit(owner, third),
    removed: await admit(owner, fourth, "owner"),
    stranger: { ...outsider, userId: outsider.ctx.actor.userId },
  };
  for (const [name, person] of Object.entries(people)) {
    person.computer = await pairWireComputer(cloud, person, `${name}-desk`);
    person.link = await connect(person.computer);
  }
  return people;
}

/** SEC-1 is running, SEC-2 has a question, SEC-3 was handed back, SEC-4 failed to start and SEC-5 is free. */
async function work({ agent, link }, sql) {
  await agent.call("create_project", { name: `${TEAMS_WORD} plans`, key: "SEC" });
  for (let made = 0; made < 5; made++) await agent.call("create_task", { project: "SEC", title: `${TEAMS_WORD} task` });
  const running = await launchOnWire(link, "SEC-1");
  await link.tell(running.queued("start_task", {}));
  await agent.call("start_task", { task: "SEC-2" });
  const finished = await launchOnWire(link, "SEC-3");
  await link.tell(finished.queued("finish_task", { summary: `${TEAMS_WORD} report` }));
  const failed = await launchOnWire(link, "SEC-4");
  await link.tell({ type: "ended", ...failed.run, how: "exited", reason: MEMBERS_WORD, lastOutput: MEMBERS_WORD });
  const { project } = running.start;
  const shell = { workspaceId: project.workspaceId, sessionId: randomUUID(), run: 1 };
  const opened = { projectId: project.id, agent: "shell", folder: "/", askedBy: { proof: "command" } };
  await link.tell({ type: "opened", ...shell, ...opened });
  const reviewer = { ...shell, sessionId: randomUUID() };
  await link.tell({
    type: "opened",
    ...reviewer,
    ...opened,
    agent: "codex",
    reviewedSessionId: finished.run.sessionId,
  });
  await sql("UPDATE sessions SET folder = $1", [`/${MEMBERS_WORD}`]);
  const [question] = await sql(
    `INSERT INTO questions (id, workspace_id, session_id, text, at_relay, created_at, expires_at)
     SELECT gen_random_uuid(), workspace_id, id, $1, false, now(), now() + '1 hour' FROM sessions WHERE place IS NULL
     RETURNING id`,
    [`${TEAMS_WORD}?`],
  );
  const free = (await link.call("prepare_start", { task: "SEC-5" })).value;
  return { project, running, finished, failed, shell, reviewer, opened, free, questionId: question.id };
}

async function addFactors(member, url: string) {
  const { secret, ticket } = await beginEnrolment(member.ctx, { password: PASSWORD }, ADDRESS);
  const code = await generate({ secret });
  const { recoveryCodes } = await finishEnrolment(member.ctx, { ticket, code, name: MEMBERS_WORD });
  member.ctx = { ...member.ctx, actor: { ...member.ctx.actor, factor: { authenticator: null } } };
  const passkey = makePasskey(url, MEMBERS_WORD);
  await finishPasskey(member.ctx, passkey.register(await beginPasskey(member.ctx, {}, ADDRESS)));
  return { recoveryCodes, passkey };
}

export async function setScene() {
  const cloud = await startCloud();
  const { services, url } = cloud;
  const database = await watchDatabase(cloud.platform.database.superuserUrl);
  const people = await gather(cloud);
  const { owner, member, removed } = people;
  const { workspaceId } = owner.ctx;
  const things = { ...(await work(member, cloud.sql)), ...(await addFactors(member, url)) };
  await cloud.sql("UPDATE agent_tokens SET name = $1 WHERE user_id = $2", [MEMBERS_WORD, member.userId]);
  await invite(owner.ctx, { email: "invited@example.com", role: "member" });
  const image = { workspaceId, id: randomUUID() };
  await changeWorkspace(member.ctx, (tx) => storeImage(tx, image.id, IMAGES.png));
  await removeMember(owner.ctx, removed);
  // The notice of their removal names the workspace, and leads them from its pages to their own Inbox.
  await dismissNotice(removed.ctx, { noticeId: (await listNotices(removed.ctx))[0].id });
  await database.save();

  const connections = "SELECT id, connection_id FROM computers";
  let connected = await database.query(connections);

  return {
    ...things,
    cloud,
    services,
    url,
    database,
    people,
    member,
    workspaceId,
    imageId: image.id,
    computerId: member.computer.computerId,

    /** Of the newest row of a table that fits. */
    async idIn(table: string, where = `user_id = '${member.userId}'`): Promise<string> {
      return (await database.query(`SELECT id FROM ${table} WHERE ${where} ORDER BY created_at DESC`))[0].id;
    },

    /** Each person has just given their second factor, so that the want of one hides no other refusal. */
    cookieOf({ cookie, ctx }): string {
      const fresh = sealFreshCode(services, ctx.actor, { authenticator: null });
      return `${cookie}; ${signInCookie(url, "fresh-code").name}=${fresh}`;
    },

    async reset() {
      await expect.poll(() => database.query("SELECT type FROM commands WHERE state = 'pending'")).toEqual([]);
      const now = JSON.stringify(await database.query(connections));
      const cut = connected.filter((row) => !now.includes(JSON.stringify(row)));
      const offline = Object.values(people).filter(({ computer }) => cut.some(({ id }) => id === computer.computerId));
      await Promise.all(offline.map(({ link }) => link.closed));
      await database.restore();
      await services.files.put(image, IMAGES.png);
      if (offline.length === 0) return;
      for (const person of offline) person.link = await connect(person.computer);
      await database.save();
      connected = await database.query(connections);
    },

    async close() {
      await database.close();
      await cloud.close();
    },
  };
}
