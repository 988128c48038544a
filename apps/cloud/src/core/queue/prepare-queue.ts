/** Works out what an approval of some tasks would carry. */
import type { QueuedTask, StartAction } from "@handback/protocol/commands/order";
import { list } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { checkQueue } from "@handback/protocol/queue/approval";
import type { QueueEntry } from "@handback/protocol/queue/state";
import { isRefusal, Refusal } from "@handback/protocol/refusal";
import { keysToBuildOn } from "@handback/protocol/tasks/dependencies";
import { modelChoice, projectReference, taskReference } from "@handback/protocol/tasks/fields";
import { chooseModel } from "@handback/protocol/tasks/models";
import { AGENTS } from "@handback/protocol/tasks/vocabulary";
import { z } from "zod";
import { type Discussed, withDiscussions } from "../comments/read-discussions.ts";
import { chooseComputer, findComputer } from "../computers/choose-computer.ts";
import { listComputers } from "../computers/list-computers.ts";
import { type Context, readWorkspace, type Work } from "../context.ts";
import { id } from "../ids.ts";
import { findProject } from "../projects/find-project.ts";
import { agentFor } from "../sessions/create-session.ts";
import { checkTie, startActionFor } from "../sessions/launch.ts";
import { findTask, findTasks } from "../tasks/find-task.ts";
import { checkPresentKey, isKeyOf } from "../tasks/former-keys.ts";
import { tiedComputerId } from "../tasks/get-task.ts";
import { selectionFor, selectTasks } from "../tasks/select-tasks.ts";
import { checkOpen } from "../tasks/task-status.ts";
import { inDependencyOrder } from "./dependency-order.ts";
import { findQueueMarks, type QueueMark } from "./queue-marks.ts";
import { changesSince, readTasksToQueue, revisionOf, type TaskToQueue } from "./queued-tasks.ts";
import { findOwnQueues } from "./stored-queues.ts";

export const queueChoice = z.object({
  /** Their order is kept, except that each comes after what it waits for. */
  tasks: list(taskReference, LIMITS.page).default([]),
  /** Adds this project's tasks that are not begun, wait for nothing and are in no queue, in roadmap order. */
  readyIn: projectReference.optional(),
  /** Adds what the tasks wait for, directly or through others, unless that is under way or queued already. */
  withPrerequisites: z.boolean().optional(),
  /** If left out: the computer that a task is tied to or queued on, else the one that Start would suggest. */
  computerId: id.optional(),
  agent: z.enum(AGENTS).optional(),
  ...modelChoice.shape,
});
export type QueueChoice = z.output<typeof queueChoice>;

export interface PreparedQueue {
  workspaceId: string;
  /** The entries are right only for this computer. Null if the person has none. */
  computerId: string | null;
  /** In dependency order. */
  entries: QueuedTask[];
  leftOut: { key: string; title: string; reason: string }[];
  /** The keys of the tasks that `withPrerequisites` adds, or would add. */
  prerequisites: string[];
  /** By key, what a person is shown beside an entry's text. */
  about: Record<string, Pick<TaskToQueue, "editedBy" | "editedAt" | "needs">>;
}

type Marks = Map<string, QueueMark>;

/** Refuses a task that this computer's queue cannot take. */
export function checkQueueable(task: TaskToQueue, computerId: string, marks: Marks): void {
  const { key } = task;
  checkOpen(task);
  agentFor(task);
  if (task.hasActiveSession) throw new Refusal("conflict", `An agent is already at work on ${key}.`);
  if (task.status === "in_review") {
    throw new Refusal("conflict", `${key} is in review. Request changes, or move it to To do first.`);
  }
  checkTie(task, computerId);
  const mark = marks.get(task.id);
  if (mark?.state === "waiting" && mark.computerId !== computerId) {
    const mend = mark.isTeammates ? "Ask its owner to remove it." : "Remove it there first.";
    throw new Refusal("conflict", `${key} is already queued on ${mark.computerName}. ${mend}`);
  }
}

async function readInOrder(tx: Work, ids: string[]): Promise<TaskToQueue[]> {
  const tasks = await readTasksToQueue(tx, { id: { in: ids } });
  return [...new Set(ids)].flatMap((taskId) => tasks.find((task) => task.id === taskId) ?? []);
}

async function chosenIds(tx: Work, { tasks, readyIn }: QueueChoice, marks: Marks): Promise<string[]> {
  const found = await findTasks(tx, tasks);
  const named: string[] = [];
  for (const typed of tasks) {
    const task = found.find((one) => isKeyOf(typed, one)) ?? (await findTask(tx, typed));
    checkPresentKey(typed, task);
    named.push(task.id);
  }
  if (!readyIn) return named;
  const project = await findProject(tx, readyIn);
  const ready = await selectTasks(tx, project, await selectionFor(tx, project, { only: "ready" }, LIMITS.page));
  return [...named, ...ready.filter((taskId) => marks.get(taskId)?.state !== "waiting")];
}

/** It stops once it has found more than a page, which is far more than one approval holds. */
async function findUpstream(tx: Work, chosen: TaskToQueue[], marks: Marks): Promise<TaskToQueue[]> {
  const seen = new Set(chosen.map((task) => task.id));
  const upstream: TaskToQueue[] = [];
  for (let level = chosen; level.length > 0 && upstream.length <= LIMITS.page; upstream.push(...level)) {
    const ids = level
      .flatMap(({ waitsFor }) => waitsFor)
      .filter(({ id, met, status }) => !met && status !== "in_review" && !seen.has(id))
      .map((prerequisite) => prerequisite.id)
      .filter((taskId) => marks.get(taskId)?.state !== "waiting");
    for (const taskId of ids) seen.add(taskId);
    level = ids.length > 0 ? (await readInOrder(tx, ids)).filter((task) => !task.hasActiveSession) : [];
  }
  return upstream;
}

async function computerFor(tx: Work, tasks: TaskToQueue[], choice: QueueChoice, marks: Marks): Promise<string | null> {
  if (choice.computerId) return (await findComputer(tx, choice.computerId)).id;
  const own = (await listComputers(tx)).map((computer) => computer.id);
  const related = tasks.flatMap((task) => [task, ...task.waitsFor]);
  const wanted = [...tasks.map(tiedComputerId), ...related.map((task) => marks.get(task.id)?.computerId)];
  const given = wanted.find((computerId) => computerId && own.includes(computerId));
  const untied = tasks.find((task) => !tiedComputerId(task) && task.doneBy !== "human");
  if (given || !untied || own.length === 0) return given ?? own[0] ?? null;
  return (await chooseComputer(tx, untied, { agent: choice.agent ?? agentFor(untied) })).id;
}

export function metKeys({ waitsFor }: TaskToQueue): string[] {
  return keysToBuildOn(waitsFor.filter(({ met }) => met));
}

/** A task that waits in the queue keeps the agent, model and base that it was approved with, unless newer ones are given. */
async function startFor(
  tx: Work,
  task: Discussed<TaskToQueue>,
  choice: QueueChoice,
  { computerId, entries }: { computerId: string; entries: QueueEntry[] },
): Promise<StartAction> {
  const earlier = entries.find(({ taskId, state }) => taskId === task.id && state === "waiting");
  if (!earlier?.approved) return startActionFor(tx, task, choice, task);
  const { agent, approved } = earlier;
  const changed = changesSince(approved.revision, task, computerId);
  if (changed.has("key")) return startActionFor(tx, task, choice, task);
  const keepsModel = !changed.has("model") && (choice.agent ?? agent) === agent;
  const start = await startActionFor(tx, task, keepsModel ? { ...choice, agent } : choice, task);
  const { model, effort } = keepsModel && start.where === "terminal" ? chooseModel(choice, approved) : start;
  const { base, fromUpstream } = changed.has("base") ? start : approved;
  return { ...start, model, effort, base, fromUpstream };
}

/** It changes nothing. A task that cannot be queued is left out, and those that wait for it then wait for it in the queue. */
export function prepareQueue(ctx: Context, choice: QueueChoice): Promise<PreparedQueue> {
  return readWorkspace(ctx, async (tx) => {
    const { workspaceId } = tx;
    const marks = await findQueueMarks(tx);
    const chosen = await readInOrder(tx, await chosenIds(tx, choice, marks));
    const upstream = await findUpstream(tx, chosen, marks);
    const tasks = await withDiscussions(tx, choice.withPrerequisites ? [...chosen, ...upstream] : chosen);
    const computerId = await computerFor(tx, tasks, choice, marks);
    const queued = (await findOwnQueues(tx)).find((queue) => queue.computerId === computerId)?.entries ?? [];
    const entries: QueuedTask[] = [];
    const leftOut: PreparedQueue["leftOut"] = [];
    for (const task of inDependencyOrder(tasks, ({ waitsFor }) => waitsFor.map(({ key }) => key))) {
      try {
        if (!computerId) throw new Refusal("refused", "You have no computer yet. Add one under Computers.");
        checkQueueable(task, computerId, marks);
        const start = await startFor(tx, task, choice, { computerId, entries: queued });
        const entry = { start, met: metKeys(task), revision: revisionOf(task, computerId) };
        checkQueue({ workspaceId, entries: [...entries, entry] }, tx.now.getTime());
        entries.push(entry);
      } catch (error) {
        if (!isRefusal(error)) throw error;
        leftOut.push({ key: task.key, title: task.title, reason: error.forPeople });
      }
    }
    const about = Object.fromEntries(
      tasks.map(({ key, editedBy, editedAt, needs }) => [key, { editedBy, editedAt, needs }]),
    );
    return { workspaceId, computerId, entries, leftOut, prerequisites: upstream.map(({ key }) => key), about };
  });
}
