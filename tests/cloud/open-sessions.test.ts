// Whatever happens, every open session is at work, waits visibly for something named, or is in someone's Inbox.
import { verdictOf } from "@handback/protocol/checks/verdict";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { getInbox } from "../../apps/cloud/src/core/inbox/get-inbox.ts";
import { standingOf } from "../../apps/cloud/src/core/sessions/doings.ts";
import { listSessions } from "../../apps/cloud/src/core/sessions/list-sessions.ts";
import { describeState } from "../../apps/cloud/src/ui/sessions/session-badge.tsx";
import { startTestCloud } from "../support/cloud.ts";
import { MINUTE } from "./bench.ts";
import { openWorld, type World } from "./session-world.ts";

const cloud = await startTestCloud();
afterAll(cloud.close);

/** How often each event is drawn. */
const WEIGHTS = {
  ...{ start: 5, start_slowly: 2, resume: 2, obey: 2, ask_owner: 1, allow: 3, cancel: 2 },
  ...{ check_in: 4, end_turn: 3, prompt: 1, api_error: 1, ask: 1, answer: 3, hand_back: 1, exit: 1, stop: 1 },
  ...{ hand_back_to_checks: 2, fail_checks: 2, settle_checks: 1 },
  ...{ close_session: 2, cancel_task: 1, reopen_task: 1 },
  ...{ hosted_start: 2, hosted_progress: 1, hosted_ask: 1, hosted_hand_back: 1 },
  ...{ go_offline: 2, go_online: 3, remove_computer: 1, revoke_token: 1, remove_member: 1, wait: 4 },
};
const event = fc.tuple(
  fc.constantFrom(...Object.entries(WEIGHTS).flatMap(([name, weight]) => Array(weight).fill(name))),
  fc.nat(5),
);

/** Long chains that chance seldom draws. A number after an event chooses whom it befalls. */
const SCENARIOS = [
  `start wait:1 check_in end_turn wait go_offline stop go_online obey resume ask_owner allow check_in close_session:1
   hosted_start wait:2 hosted_progress revoke_token`,
  "start_slowly start:3 check_in hand_back obey start:1 remove_computer start:1 check_in:2 go_offline remove_member go_online obey",
  `start check_in hand_back_to_checks end_turn wait:1 fail_checks prompt end_turn wait:1 hand_back_to_checks exit go_offline
   wait:2 go_online remove_computer start hand_back_to_checks settle_checks hand_back_to_checks remove_member`,
].map((scenario) => [scenario.split(/\s+/).map((word) => [word.split(":")[0], Number(word.split(":")[1] ?? 0)])]);

const processOf = (world: World, { id, run }) =>
  world.processes.find((process) => process.run.sessionId === id && process.run.run === run);

/** What a badge that needs nobody says is really so. */
async function expectTrue(world: World, session) {
  const { doing } = session;
  const person = world.ownerOf(session);
  const process = processOf(world, session);
  const says = `${session.task.key} says "${describeState(session).words}"`;
  if (doing === "offline") return expect([person.isPaired, person.connectionId], says).toEqual([true, null]);
  const orders = await world.pendingOrders(person);
  expect(
    orders.some(({ action }) => action.type === "stop" && action.sessionId === session.id),
    says,
  ).toBe(doing === "stopping");
  if (doing === "stopping") return;
  if (!process) {
    const { at } = world.outsiders.findLast(({ task }) => task === session.task.key);
    expect(person.hasToken, says).toBe(true);
    return expect(world.now() - at, says).toBeLessThan(31 * MINUTE);
  }
  if (doing === "checking" || doing === "mending") {
    const truth = [verdictOf(process.checks), person.connectionId !== null, person.isMember];
    expect(truth, says).toEqual([doing === "checking" ? "running" : "mending", true, true]);
    if (doing === "checking" || (process.isAlive && process.activity === "working")) return;
    return expect(world.now() - Math.max(process.at, process.checkedAt), says).toBeLessThan(2 * MINUTE);
  }
  expect([process.isAlive, person.connectionId !== null], says).toEqual([true, true]);
  expect(process.activity, says).toBe(["working", "idle"].includes(doing) ? doing : undefined);
  // An agent that does nothing is between two steps, or still starting, for only so long.
  if (doing !== "working") expect(world.now() - process.at, says).toBeLessThan(2 * MINUTE);
}

/** Reads what each member's pages read, and gives the sessions as the workspace's owner sees them. */
async function check(world: World) {
  const views = await Promise.all(
    world.members().map(async (person) => {
      const [sessions, inbox] = await Promise.all([listSessions(person.ctx, { limit: 100 }), getInbox(person.ctx)]);
      return { person, sessions, ...inbox };
    }),
  );
  const items = views.flatMap((view) => view.items);
  const isInInbox = ({ id, task }) => items.some((item) => item.session?.id === id || item.task?.key === task.key);
  const [{ sessions }] = views;
  const open = await cloud.sql("SELECT current_session_id AS id FROM tasks WHERE status NOT IN ('done', 'canceled')");

  for (const session of sessions) {
    const { id, state, doing } = session;
    const name = `${session.task.key} is "${describeState(session).words}"`;
    for (const view of views) expect(view.sessions.find((one) => one.id === id).doing, name).toBe(doing);
    if (["starting", "running"].includes(state)) expect(doing, name).not.toBeNull();
    if (doing && state === "finished" && open.some((task) => task.id === id)) {
      const rows = views.flatMap((view) => [...view.items, ...view.beingChecked]);
      expect(
        rows.map((row) => row.session?.id),
        `${name}, and hidden`,
      ).toContain(id);
    }
    if (doing && standingOf(doing) !== "needs_person") await expectTrue(world, session);
    else if (doing || (!["closed", "done"].includes(state) && open.some((task) => task.id === id))) {
      expect(isInInbox(session), `${name}, and in nobody's Inbox`).toBe(true);
    }
  }

  for (const { person, task, run, isAlive, activity } of world.processes) {
    if (!isAlive || activity !== "working" || !person.connectionId) continue;
    const shown = views.find((view) => view.person === person)?.sessions.find(({ id }) => id === run.sessionId);
    const isStopping = (await world.pendingOrders(person)).some(({ action }) => action.sessionId === run.sessionId);
    expect(isStopping || Boolean(shown?.doing) || shown?.state === "finished", `${task}'s agent works unseen`).toBe(
      true,
    );
  }
  expect(world.launches.filter(({ hasRun, isVoid }) => hasRun && isVoid).map(({ task }) => `${task} ran late`)).toEqual(
    [],
  );
  return sessions;
}

test("every open session is at work, waits visibly for something named, or is in someone's Inbox", async () => {
  const [happened, seenDoing] = [new Set(), new Set()];
  const property = fc.asyncProperty(fc.array(event, { minLength: 40, maxLength: 40 }), async (events) => {
    const world = await openWorld(cloud, await Promise.all([cloud.addUser(), cloud.addUser()]));
    const scenario = [];
    let sessions = [];
    try {
      for (const [name, choice] of events) {
        if (!(await world.happen(name, choice, sessions))) continue;
        scenario.push(name);
        happened.add(name);
        sessions = await check(world);
        for (const { doing } of sessions) seenDoing.add(doing);
      }
    } catch (error) {
      throw new Error(`After ${scenario.join(", ")}`, { cause: error });
    } finally {
      await world.close();
    }
  });
  await fc.assert(property, { seed: 14, numRuns: 14, examples: SCENARIOS, unbiased: true, endOnFailure: true });

  // A seed that never got this far would prove little.
  expect(Object.keys(WEIGHTS).filter((name) => !happened.has(name))).toEqual([]);
  const rare = ["offline", "stopping", "quiet", "overdue", "silent", "left_running", "checking", "mending"];
  expect(rare.filter((doing) => !seenDoing.has(doing))).toEqual([]);
}, 180_000);
