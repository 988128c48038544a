// Calls every way into the server as everyone who must be kept out. A new one fails here until it has a line in entries/.

import { randomUUID } from "node:crypto";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { accounts } from "./entries/accounts.ts";
import { agents } from "./entries/agents.ts";
import { computers } from "./entries/computers.ts";
import { inbox } from "./entries/inbox.ts";
import { links } from "./entries/links.ts";
import { planning } from "./entries/planning.ts";
import { queues } from "./entries/queues.ts";
import { server } from "./entries/server.ts";
import { sessions } from "./entries/sessions.ts";
import { workspaces } from "./entries/workspaces.ts";
import { ENTRY_POINTS, RELAYS_TOOLS } from "./entry-points.ts";
import type { Rule, Who } from "./rules.ts";
import { MEMBERS_WORD, type Scene, setScene, TEAMS_WORD } from "./scene.ts";
import type { Answer } from "./sockets.ts";

const SUBJECTS = [accounts, agents, computers, inbox, links, planning, queues, server, sessions, workspaces];

let scene: Scene;
beforeAll(async () => {
  scene = await setScene();
});
afterEach(() => scene.reset());
afterAll(() => scene.close());

function expectNothingLearnt(who: Who, text: string) {
  if (who !== "member") expect(text, `what ${who} was told`).not.toContain(MEMBERS_WORD);
  if (!["member", "admin", "owner"].includes(who)) expect(text, `what ${who} was told`).not.toContain(TEAMS_WORD);
}

/** These only tell of what happened, or count it. */
const LOGS = /^(security_events|workspace_events|session_events|storage_entries|letters)\{/;

/** The table of each row that is more than a log's. */
async function tablesOfRows() {
  return (await scene.database.rows()).filter((row) => !LOGS.test(row)).map((row) => row.slice(0, row.indexOf("{")));
}

async function check(
  call: (who: Who, input: unknown) => Promise<Answer>,
  rule: Rule,
  withRequestId?: (input) => unknown,
) {
  const { database, workspaceId, member, people } = scene;
  const input = typeof rule.input === "function" ? await rule.input(scene) : rule.input;
  const theirs = rule.forged ? { ...input, ...rule.forged } : input;
  const written = JSON.stringify(theirs);
  const aimedAt = (otherId: string) => JSON.parse(written.replaceAll(workspaceId, otherId));
  const namesWorkspace = written.includes(workspaceId) && rule.denied.includes("stranger");
  const before = await database.rows();

  for (const who of rule.denied) {
    const { ok, text, verdict } = await call(who, theirs);
    expect(ok, `${who} got in: ${text.slice(0, 300)}`).toBe(false);
    expectNothingLearnt(who, text);
    if (!namesWorkspace || who !== "stranger") continue;
    const nowhere = randomUUID();
    const { verdict: absent } = await call(who, aimedAt(nowhere));
    expect(JSON.stringify(verdict).replaceAll(workspaceId, nowhere), "as for no workspace").toBe(
      JSON.stringify(absent),
    );
  }
  expect(await database.rows(), "rows after the refusals").toEqual(before);

  for (const who of rule.harmless) expectNothingLearnt(who, (await call(who, theirs)).text);
  // The team's keys and ids, under the stranger's own workspace.
  if (namesWorkspace)
    expectNothingLearnt("stranger", (await call("stranger", aimedAt(people.stranger.ctx.workspaceId))).text);
  const guarded = (rows: string[]) => rows.filter((row) => row.includes(member.userId) || row.includes(workspaceId));
  expect(guarded(await database.rows()), "the member's and the workspace's rows").toEqual(guarded(before));

  if (!rule.allowed) return;
  const sent = withRequestId?.(input) ?? input;
  const { ok, text } = await call(rule.allowed, sent);
  expect(ok, `it must work for the ${rule.allowed}: ${text.slice(0, 300)}`).toBe(true);

  if (!withRequestId || rule.addsAgain) return;
  const once = await tablesOfRows();
  await call(rule.allowed, sent);
  const twice = await tablesOfRows();
  const count = (tables: string[], table: string) => tables.filter((other) => other === table).length;
  const grown = [...new Set(twice)].filter((table) => count(twice, table) > count(once, table));
  expect(grown, "a repeat added rows: make its operation `repeatable`").toEqual([]);
}

describe.each(Object.entries(ENTRY_POINTS))("%s", (_kind, entryPoint) => {
  const entries: [string, Rule][] = SUBJECTS.flatMap((subject) => Object.entries(subject[entryPoint.entries] ?? {}));

  test("each one has exactly one entry", () => {
    expect(entries.map(([name]) => name).sort()).toEqual([...new Set(entryPoint.list(scene))].sort());
  });

  test.each(entries.filter(([name]) => entryPoint.serves?.(name) ?? true))("%s", (name, rule) =>
    check(
      (who, input) => entryPoint.call(scene, who, name, input),
      entryPoint.tighten?.(rule) ?? rule,
      entryPoint.withRequestId && ((input) => entryPoint.withRequestId(name, input, randomUUID())),
    ),
  );
});

test.each(RELAYS_TOOLS)("the cloud answers %s for nobody", async (name) => {
  const before = await scene.database.rows();
  for (const kind of ["hosted tool", "local tool", "launched tool"]) {
    for (const who of ["member", "owner", "removed", "stranger", "visitor"] as const) {
      const { ok, text } = await ENTRY_POINTS[kind].call(scene, who, name, {});
      expect(ok).toBe(false);
      if (who === "member") expect(text).toMatch(/You have no tool|Only a computer's relay answers/);
    }
  }
  expect(await scene.database.rows()).toEqual(before);
});
