// Two members with a computer and a hosted agent each, and every event that can befall their tasks and sessions. Events go
// through the server's real operations. Only the far ends are played here, and they keep what is really so.
import { randomUUID } from "node:crypto";
import { hasSettled } from "@handback/protocol/checks/verdict";
import { isRefusal } from "@handback/protocol/refusal";
import { createAgentToken, findAgentToken, revokeAgentToken } from "../../apps/cloud/src/core/accounts/agent-tokens.ts";
import { cancelLaunch } from "../../apps/cloud/src/core/commands/cancel-launch.ts";
import { expireCommands, findPending } from "../../apps/cloud/src/core/commands/delivery.ts";
import { placeOrder } from "../../apps/cloud/src/core/commands/send-order.ts";
import { removeComputer } from "../../apps/cloud/src/core/computers/manage-computer.ts";
import { markConnected, markDisconnected } from "../../apps/cloud/src/core/computers/presence.ts";
import { changeAccount, readWorkspace } from "../../apps/cloud/src/core/context.ts";
import { closeSession } from "../../apps/cloud/src/core/sessions/end-session.ts";
import { startActionFor } from "../../apps/cloud/src/core/sessions/launch.ts";
import { answerQuestion } from "../../apps/cloud/src/core/sessions/questions.ts";
import { findTask } from "../../apps/cloud/src/core/tasks/find-task.ts";
import { updateTask } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { joinWorkspace } from "../../apps/cloud/src/core/workspaces/invitations.ts";
import { invite } from "../../apps/cloud/src/core/workspaces/invite.ts";
import { createWorkspace } from "../../apps/cloud/src/core/workspaces/manage-workspace.ts";
import { removeMember } from "../../apps/cloud/src/core/workspaces/members.ts";
import { answerCall, applyFact } from "../../apps/cloud/src/gateway/relay-requests.ts";
import { runTool } from "../../apps/cloud/src/mcp/run-tool.ts";
import type { TestCloud, TestUser } from "../support/cloud.ts";
import { tokenIn } from "../support/teams.ts";
import { pairWireComputer } from "../support/wire.ts";
import { MINUTE, runOf } from "./bench.ts";

const TASKS = ["W-1", "W-2", "W-3"];
/** So that no call waits for an answer. */
const signal = AbortSignal.abort();

/** A refusal is an answer like any other, and gives undefined. */
function attempt(work: Promise<unknown>) {
  return work.then(
    (value) => value ?? true,
    (error) => {
      if (!isRefusal(error)) throw error;
    },
  );
}

export type World = Awaited<ReturnType<typeof openWorld>>;

export async function openWorld(cloud: TestCloud, [owner, member]: TestUser[]) {
  // Time moves only when an event moves it. It is ahead of the server's own sweep, which therefore finds nothing due.
  let time = Date.now() + 24 * 60 * MINUTE;
  const services = { ...cloud.services, now: () => new Date(time) };
  const gatewayId = randomUUID();
  await cloud.sql("INSERT INTO gateways (id, seen_at) VALUES ($1, $2)", [gatewayId, new Date(time)]);
  const workspaceId = await createWorkspace(owner.ctx, { name: "World" });
  const { link } = await invite({ ...owner.ctx, workspaceId }, { email: member.email, role: "member" });
  await joinWorkspace(member.ctx, { token: tokenIn(link) });

  const people = [];
  for (const user of [owner, member]) {
    const { computerId } = await pairWireComputer(cloud, user);
    const { userId } = user.ctx.actor;
    const token = await createAgentToken({ ...user.ctx, workspaceId }, { name: "Hosted" });
    people.push({
      ...{ userId, computerId, name: user.email, isMember: true, isPaired: true, hasToken: true },
      ctx: { ...user.ctx, services, workspaceId },
      relay: { services, actor: { kind: "computer", userId, computerId, name: "desk" } },
      hosted: { ...(await findAgentToken(cloud.services, token)), services },
      ...{ connectionId: null, outbox: [], held: [] },
    });
  }
  const hostedCall = ({ hosted }, tool, input) => attempt(runTool(hosted, tool, { arguments: input, signal }));
  await runTool(people[0].hosted, "create_project", { arguments: { name: "World", key: "W" }, signal });
  for (const title of TASKS) await hostedCall(people[0], "create_task", { project: "W", title });

  /** The agents that launches made, and those that took a task up by themselves. */
  const processes = [];
  const outsiders = [];
  /** Every launch that was sent. One that `isVoid` was canceled or overtaken. */
  const launches = [];
  const voidLaunches = (task: string) => {
    for (const launch of launches) if (launch.task === task && !launch.hasRun) launch.isVoid = true;
  };

  async function flush(person) {
    while (person.connectionId && person.outbox.length > 0)
      await attempt(applyFact(person.relay, person.outbox.shift()));
  }
  function tell(person, fact: object) {
    person.outbox.push(fact);
    return flush(person);
  }
  async function connect(person) {
    person.connectionId = randomUUID();
    await markConnected(person.relay, { gatewayId, connectionId: person.connectionId, outboxId: gatewayId });
    for (const process of processes) if (process.person === person && person.outbox.length > 0) process.at = time;
    await flush(person);
  }
  function show(process, activity: string) {
    Object.assign(process, { activity, at: time });
    return tell(process.person, { type: "activity", ...process.run, activity });
  }
  async function call(process, tool: string, input: object = {}, checks?: object) {
    const { person, caller, task } = process;
    if (process.activity !== "working") await show(process, "working");
    if (tool === "finish_task") process.checks = checks;
    const late = !person.connectionId;
    await tell(person, { type: "tool", caller, tool, arguments: { task, ...input }, late, checks });
  }
  function tellChecks(process, checks: object) {
    Object.assign(process, { checks, checkedAt: time });
    return tell(process.person, { type: "checks", ...process.run, checks });
  }
  function end(process, how: string) {
    process.isAlive = false;
    return tell(process.person, { type: "ended", ...process.run, how });
  }

  async function send(person, action) {
    const order = { id: randomUUID(), computerId: person.computerId, expiresAt: time + 10 * MINUTE, action };
    if (action.type === "stop") order.expiresAt += 29 * 24 * 60 * MINUTE;
    const text = JSON.stringify(order);
    return (await attempt(changeAccount(person.ctx, (tx) => placeOrder(tx, { order, text })))) && order;
  }
  async function sendLaunch(person, task: string, more: object = {}) {
    const read = readWorkspace(person.ctx, async (tx) => startActionFor(tx, await findTask(tx, task), {}));
    const order = await send(person, { ...(await read), ...more });
    if (order) launches.push({ ...order, person, task });
  }
  const settle = (person, commandId: string, state: string) =>
    tell(person, { type: "outcome", commandId, outcome: { state } });

  async function runLaunch({ id: commandId, action }) {
    const launch = launches.find(({ id }) => id === commandId);
    const { person, task } = launch;
    const place = { agent: "claude", where: "terminal", folder: "/project", askedBy: { proof: "command" } };
    const claim = { commandId, workspaceId, taskId: action.task.id, resume: action.sessionId, ...place };
    const run = await attempt(answerCall(person.relay, "claim_run", claim, signal));
    if (run) {
      launch.hasRun = true;
      voidLaunches(task);
      for (const earlier of processes) {
        if (earlier.isAlive && earlier.person === person && earlier.task === task) await end(earlier, "stopped");
      }
      processes.push({ person, task, run, caller: { ...run, brief: action.task }, isAlive: true, at: time });
    }
    await settle(person, commandId, run ? "done" : "failed");
  }
  async function pendingOrders({ computerId }) {
    return (await findPending(services, { computerId })).map(({ command }) =>
      JSON.parse(JSON.parse(command.body).order),
    );
  }
  /** The computer carries out what waits for it. If it `asks`, each launch waits there for Allow. */
  async function obey(person, asks = false) {
    for (const order of await pendingOrders(person)) {
      const { id, action, expiresAt } = order;
      if (action.task && asks) {
        person.held.push(order);
        await tell(person, { type: "request", request: { id, action, expiresAt, askedBy: "Someone", proof: "agent" } });
      } else if (action.task) await runLaunch(order);
      else {
        const isMeant = ({ isAlive, run }) => isAlive && run.sessionId === action.sessionId && run.run === action.run;
        for (const process of processes.filter(isMeant)) await end(process, "stopped");
        person.held = person.held.filter((held) => held.id !== action.requestId);
        await settle(person, id, "done");
      }
    }
  }
  async function pass(milliseconds: number) {
    time += milliseconds;
    await expireCommands(services);
  }

  async function actOutside(person, task: string, tool: string, input: object = {}) {
    if (!(await hostedCall(person, tool, { task, ...input }))) return;
    outsiders.push({ person, task, at: time });
    voidLaunches(task);
  }

  const members = () => people.filter(({ isMember }) => isMember);
  const paired = () => people.filter(({ isPaired }) => isPaired);
  const online = () => people.filter(({ connectionId }) => connectionId);
  const alive = () => processes.filter(({ isAlive }) => isAlive);
  const checked = () => processes.filter(({ checks }) => !hasSettled(checks));
  const pairs = (who, things) => who.flatMap((person) => things.map((thing) => ({ person, ...thing })));
  const onTasks = (who) =>
    pairs(
      who,
      TASKS.map((task) => ({ task })),
    );
  const isOpen = ({ state }) => state === "starting" || state === "running";
  const free = (seen) =>
    onTasks(members()).filter(({ task }) => !seen.some((one) => one.task.key === task && isOpen(one)));
  const ownerOf = ({ userId }) => people.find((person) => person.userId === userId);
  const outsideAtWork = (seen) => seen.filter((one) => isOpen(one) && !one.place && ownerOf(one).hasToken);
  const goOnOutside = (tool: string, input: object) => (one) => actOutside(ownerOf(one), one.task.key, tool, input);

  /** Each has whom it can befall, given the sessions that a page shows, and what then happens. */
  const events = {
    start: [
      (seen) => free(seen).filter(({ person }) => person.isPaired),
      async ({ person, task }) => {
        await sendLaunch(person, task);
        if (person.connectionId) await obey(person);
      },
    ],
    start_slowly: [
      (seen) => free(seen).filter(({ person }) => person.isPaired),
      ({ person, task }) => sendLaunch(person, task),
    ],
    resume: [
      (seen) => seen.filter((one) => one.state === "stopped" && one.computerId && ownerOf(one).isMember),
      (one) => sendLaunch(ownerOf(one), one.task.key, { type: "resume", sessionId: one.id }),
    ],
    obey: [online, obey],
    ask_owner: [online, (person) => obey(person, true)],
    allow: [() => online().filter(({ held }) => held.length > 0), (person) => runLaunch(person.held.shift())],
    cancel: [
      () => launches.filter(({ hasRun, isVoid, person }) => !hasRun && !isVoid && person.isMember),
      async (launch) => {
        if (await attempt(cancelLaunch(launch.person.ctx, { commandId: launch.id }))) launch.isVoid = true;
      },
    ],
    check_in: [alive, (process) => call(process, "start_task")],
    end_turn: [alive, (process) => show(process, "idle")],
    prompt: [alive, (process) => show(process, "waiting_permission")],
    api_error: [alive, (process) => show(process, "waiting_error")],
    ask: [
      alive,
      async (process) => {
        await call(process, "start_task");
        await tell(process.person, { type: "question", caller: process.caller, id: randomUUID(), text: "Which?" });
      },
    ],
    answer: [
      (seen) => seen.filter(({ questions }) => questions.length > 0),
      (one) => {
        const [{ id: questionId, atRelay }] = one.questions;
        if (!atRelay) return attempt(answerQuestion(ownerOf(one).ctx, { questionId, text: "That" }));
        const process = processes.findLast(({ run }) => run.sessionId === one.id);
        process.at = time;
        return tell(process.person, { type: "answered", ...process.run, questionId, text: "That", by: "Someone" });
      },
    ],
    hand_back: [alive, (process) => call(process, "finish_task", { summary: "Did it" })],
    hand_back_to_checks: [alive, (process) => call(process, "finish_task", { summary: "Did it" }, runOf("waiting"))],
    fail_checks: [checked, (process) => tellChecks(process, runOf("failed", { isMending: true }))],
    settle_checks: [checked, (process) => tellChecks(process, runOf("failed"))],
    exit: [alive, (process) => end(process, "exited")],
    stop: [
      () => alive().filter(({ person }) => person.isPaired && person.isMember),
      async (process) => {
        await send(process.person, { type: "stop", sessionId: process.run.sessionId, run: process.run.run });
      },
    ],
    close_session: [
      (seen) => pairs(members(), seen.filter(isOpen)),
      ({ person, id }) => closeSession(person.ctx, { session: id }),
    ],
    cancel_task: [
      () => onTasks(members()),
      ({ person, task }) => updateTask(person.ctx, { task, status: "canceled", endsSession: true }),
    ],
    reopen_task: [
      () => onTasks([people[0]]),
      ({ person, task }) => attempt(updateTask(person.ctx, { task, status: "todo" })),
    ],
    hosted_start: [
      (seen) => free(seen).filter(({ person }) => person.hasToken),
      ({ person, task }) => actOutside(person, task, "start_task"),
    ],
    hosted_progress: [outsideAtWork, goOnOutside("report_progress", { message: "Going on" })],
    hosted_ask: [outsideAtWork, goOnOutside("ask_user", { question: "Which?" })],
    hosted_hand_back: [outsideAtWork, goOnOutside("finish_task", { summary: "Did it" })],
    go_offline: [
      online,
      async (person) => {
        await markDisconnected(person.relay, person.connectionId);
        person.connectionId = null;
      },
    ],
    go_online: [() => paired().filter(({ connectionId }) => !connectionId), connect],
    remove_computer: [
      paired,
      (person) => removeComputer(person.ctx, Object.assign(person, { isPaired: false, connectionId: null })),
    ],
    revoke_token: [
      () => people.filter(({ hasToken }) => hasToken),
      (person) => revokeAgentToken(person.ctx, Object.assign(person, { hasToken: false }).hosted.actor),
    ],
    remove_member: [
      () => members().slice(1),
      (person) => removeMember(people[0].ctx, Object.assign(person, { isMember: false, hasToken: false })),
    ],
    wait: [() => [15_000, 2 * MINUTE, 31 * MINUTE], pass],
  };

  for (const person of people) await connect(person);
  return {
    ...{ processes, outsiders, launches, members, ownerOf, pendingOrders },
    now: () => time,
    /** Says whether there was anyone whom the event could befall. */
    async happen(name: string, choice: number, seen: object[]) {
      const [subjects, act] = events[name];
      const candidates = subjects(seen);
      if (candidates.length === 0) return false;
      time += 1;
      await act(candidates[choice % candidates.length]);
      return true;
    },
    async close() {
      for (const person of paired()) await removeComputer(person.ctx, person);
    },
  };
}
