// A creation that is asked for again after a lost answer. tests/access checks that no entry point is left out.
import { randomUUID } from "node:crypto";
import { Refusal } from "@handback/protocol/refusal";
import { generate } from "otplib";
import { expect, test } from "vitest";
import {
  createAgentToken,
  listAgentTokens,
  revokeAgentToken,
} from "../../apps/cloud/src/core/accounts/agent-tokens.ts";
import { beginEnrolment, finishEnrolment } from "../../apps/cloud/src/core/accounts/authenticators.ts";
import { createPairingCode } from "../../apps/cloud/src/core/computers/pairing.ts";
import { createProject } from "../../apps/cloud/src/core/projects/create-project.ts";
import { createTask } from "../../apps/cloud/src/core/tasks/create-task.ts";
import { updateTask } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { invite } from "../../apps/cloud/src/core/workspaces/invite.ts";
import { createWorkspace } from "../../apps/cloud/src/core/workspaces/manage-workspace.ts";
import { removeMember } from "../../apps/cloud/src/core/workspaces/members.ts";
import { Unanswered } from "../../apps/relay/src/link/connection.ts";
import { forwardTool } from "../../apps/relay/src/mcp/forward-tool.ts";
import { PASSWORD } from "../support/cloud.ts";
import { admit, found } from "../support/teams.ts";
import { MINUTE, useBench, withoutChange } from "./bench.ts";

const bench = useBench();
const requestOf = ({ ctx }) => ({ ...ctx, requestId: randomUUID() });

async function foundTeam() {
  const owner = await found(bench.user);
  await createProject(owner.ctx, { name: "Site", key: "WEB" });
  return owner;
}

test.each([
  ["task", (ctx) => createTask(ctx, { project: "WEB", title: "Once" }).then(({ key }) => key)],
  ["project", (ctx) => createProject(ctx, { name: "Shop" }).then(({ id }) => id)],
  ["workspace", (ctx) => createWorkspace(ctx, { name: "Acme" })],
  ["invitation", (ctx) => invite(ctx, { email: "new@example.com", role: "member" })],
  ["token", (ctx) => createAgentToken(ctx, { name: "Planner" })],
  ["pairing code", (ctx) => createPairingCode(ctx)],
])("a repeat gives the first %s, and another request gives another", async (_kind, create) => {
  const owner = await foundTeam();
  const request = requestOf(owner);
  const [first, overtaking] = await Promise.all([create(request), create(request)]);
  expect(overtaking).toEqual(first);
  expect(await withoutChange(bench.cloud, () => create(request))).toEqual(first);
  expect(await create(requestOf(owner))).not.toEqual(first);
});

test("a second try with other text is kept too", async () => {
  const request = requestOf(bench.user);
  await createTask(request, { project: bench.project, title: "First words" });
  expect(await createTask(request, { project: bench.project, title: "Better words" })).toMatchObject({ number: 2 });
});

test("a teammate's request id gives nothing of theirs, and a removed member's repeat is refused", async () => {
  const owner = await foundTeam();
  const member = await admit(owner, await bench.cloud.addUser());
  const request = requestOf(member);
  const token = await createAgentToken(request, { name: "Planner" });
  expect(await createAgentToken({ ...owner.ctx, requestId: request.requestId }, { name: "Planner" })).not.toBe(token);
  expect(JSON.stringify(await bench.cloud.sql("TABLE creations"))).not.toContain(token);

  await createTask(request, { project: "WEB", title: "Once" });
  await removeMember(owner.ctx, { userId: member.userId });
  await expect(createTask(request, { project: "WEB", title: "Once" })).rejects.toThrow("no such workspace");
});

test("a repeat never gives a secret that has stopped working", async () => {
  const owner = await foundTeam();
  const request = requestOf(owner);
  const token = await createAgentToken(request, { name: "Unseen" });
  const { id } = (await listAgentTokens(owner.ctx)).find(({ name }) => name === "Unseen");
  await revokeAgentToken(owner.ctx, { tokenId: id });
  const next = await createAgentToken(request, { name: "Unseen" });
  expect(next).not.toBe(token);
  expect(await createAgentToken(request, { name: "Unseen" })).toBe(next);

  const { code } = await createPairingCode(request);
  await bench.cloud.sql("UPDATE pairing_codes SET expires_at = $1", [new Date(Date.now() - MINUTE)]);
  expect((await createPairingCode(request)).code).not.toBe(code);
});

test("a repeat shows the recovery codes that came with the first authenticator", async () => {
  const request = requestOf(await bench.cloud.addUser());
  const { secret, ticket } = await beginEnrolment(request, { password: PASSWORD }, "127.0.0.1");
  const input = { ticket, code: await generate({ secret }), name: "Phone" };
  const { recoveryCodes } = await finishEnrolment(request, input);
  expect(recoveryCodes).not.toEqual([]);
  expect(await finishEnrolment(request, input)).toMatchObject({ recoveryCodes });
  const elsewhere = { ...request, actor: { ...request.actor, signInId: randomUUID() } };
  await expect(finishEnrolment(elsewhere, input)).rejects.toThrow("expired");
});

test("an agent's request_id holds until its task is closed", async () => {
  const input = { project: bench.project, title: "Update the packages", request_id: "weekly" };
  expect(await bench.hosted.call("create_task", input)).toContain(`${bench.project}-1`);
  expect(await bench.hosted.call("create_task", input)).toContain(`${bench.project}-1`);
  await updateTask(bench.user.ctx, { task: `${bench.project}-1`, status: "done" });
  expect(await bench.hosted.call("create_task", input)).toContain(`${bench.project}-2`);
});

test.each([
  [
    "create_task",
    () => ({ project: bench.project, title: "Once" }),
    "tasks WHERE title = 'Once' AND workspace_id = $1",
  ],
  ["create_project", () => ({ name: "Once" }), "projects WHERE name = 'Once' AND workspace_id = $1"],
])("a relay makes %s safe to repeat for an agent that gives no request_id", async (tool, given, rows) => {
  const count = async () => (await bench.cloud.sql(`SELECT FROM ${rows}`, [bench.user.ctx.workspaceId])).length;
  function call(beforeAnswer = (_agent: AbortController) => {}) {
    const agent = new AbortController();
    async function send(name, input) {
      const { value } = await bench.link.call(name, input);
      beforeAnswer(agent);
      return value;
    }
    return forwardTool(
      { link: { call: send } },
      { caller: { local: true }, tool, arguments: given() },
      "Agent",
      agent.signal,
    );
  }

  const dropLink = () => {
    throw new Unanswered("The link dropped.");
  };
  await expect(call(dropLink)).rejects.toThrow(Refusal);
  await call((agent) => agent.abort());
  expect((await call()).text).toContain("Created");
  expect(await count()).toBe(1);
  await call();
  expect(await count(), "an equal call after an answer").toBe(2);
});
