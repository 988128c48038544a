/** What the cloud asks of an order before it signs it. Whether it runs is still the computer's to decide. */

import { isDeepStrictEqual } from "node:util";
import type { Computer, Project } from "@handback/db/generated/client";
import { ACTIONS, type ActionOf, isWithinLifetime } from "@handback/protocol/commands/actions";
import type {
  Order,
  ProjectIdentity,
  QueueAction,
  ResumeAction,
  SendBackAction,
  StartAction,
} from "@handback/protocol/commands/order";
import { LIMITS } from "@handback/protocol/limits";
import { checkQueue } from "@handback/protocol/queue/approval";
import { Refusal } from "@handback/protocol/refusal";
import type { Brief } from "@handback/protocol/tasks/brief";
import { keysToBuildOn } from "@handback/protocol/tasks/dependencies";
import { checkModel } from "@handback/protocol/tasks/models";
import { type AccountWork, readWorkspace, type Work } from "../context.ts";
import { checkNotArchived, findProject, identityOf } from "../projects/find-project.ts";
import { checkQueueable, metKeys } from "../queue/prepare-queue.ts";
import { findQueueMarks } from "../queue/queue-marks.ts";
import { readTasksToQueue, revisionOf } from "../queue/queued-tasks.ts";
import { findReturnable } from "../reports/send-back.ts";
import { buildsOn, checkLaunch, findResumable } from "../sessions/launch.ts";
import { briefOf, findTask, type KeyedTask, noSuchTask } from "../tasks/find-task.ts";
import { TASKLESS } from "./taskless-launches.ts";

type LaunchOnTask = (StartAction | SendBackAction | ResumeAction) & { task: Brief };

function checkProject(project: Project, shown: ProjectIdentity): void {
  if (!isDeepStrictEqual(identityOf(project), shown)) {
    throw new Refusal("conflict", "The project has changed since it was shown. Look at it again.");
  }
}

export async function checkRoomToWait(tx: Work, computerId: string, task: { id: string; key: string }): Promise<void> {
  const waiting = await tx.db.command.findMany({
    where: { computerId, taskId: { not: null }, state: { in: ["pending", "waiting"] }, expiresAt: { gt: tx.now } },
    select: { taskId: true, state: true },
  });
  const same = waiting.find((command) => command.taskId === task.id);
  if (same) {
    const where =
      same.state === "waiting" ? "for the user on that computer. Allow or deny that one" : "for that computer";
    throw new Refusal("conflict", `A launch of ${task.key} is already waiting ${where}.`);
  }
  if (waiting.length >= LIMITS.waitingLaunches) {
    throw new Refusal(
      "refused",
      `${LIMITS.waitingLaunches} launches are already waiting for that computer. Try again later.`,
    );
  }
}

/** Nobody takes the task up until the order is stored, so whoever does so later finds the order and withdraws it. */
export async function holdTask(tx: Work, taskId: string): Promise<void> {
  await tx.db.execute`SELECT 1 FROM tasks WHERE id = ${taskId}::uuid FOR SHARE`;
}

/** Comments may have come or gone since. The agent reads those that were shown. */
function checkText(task: KeyedTask, current: Brief, { discussion: _discussion, ...shown }: Brief): void {
  if (!isDeepStrictEqual(current, shown)) {
    throw new Refusal(
      "conflict",
      `${task.editedBy} edited ${task.key} after it was shown. Read it again, then send this.`,
    );
  }
}

async function checkRevision(tx: Work, { project, brief }: ActionOf<"revise_task">): Promise<void> {
  const task = await findTask(tx, { id: brief.id });
  checkProject(task.project, project);
  checkText(task, briefOf(task), brief);
}

async function checkLaunchOrder(tx: Work, computerId: string, action: LaunchOnTask): Promise<void> {
  await holdTask(tx, action.task.id);
  const task = await findTask(tx, { id: action.task.id });
  checkProject(task.project, action.project);
  const current = action.type !== "send_back" ? briefOf(task) : { ...briefOf(task), reply: action.task.reply };
  checkText(task, current, action.task);
  if (action.type === "start") {
    await checkLaunch(tx, task, computerId);
    if (!isDeepStrictEqual(await buildsOn(tx, task), action.buildsOn)) {
      throw new Refusal("conflict", `What ${task.key} waits for changed after it was shown. Look at it again.`);
    }
  } else if (action.type === "resume") await findResumable(tx, task, action.sessionId, computerId);
  else if ((await findReturnable(tx, task, action.reportId)).session.computerId !== computerId) {
    throw new Refusal("refused", `The latest session of ${task.key} did not run on that computer.`);
  }
  await checkRoomToWait(tx, computerId, task);
}

async function checkRoomForQueue({ db, now }: Work, computerId: string): Promise<void> {
  const waiting = await db.command.count({
    where: { computerId, type: "queue", state: { in: ["pending", "waiting"] }, expiresAt: { gt: now } },
  });
  if (waiting >= LIMITS.waitingLaunches) {
    throw new Refusal("refused", `${waiting} queues are already waiting for that computer. Try again later.`);
  }
}

/** The tasks need no lock, since whatever happens to one afterwards holds its entry. */
async function checkQueueOrder(tx: Work, computerId: string, action: QueueAction): Promise<void> {
  checkQueue(action, tx.now.getTime());
  const tasks = await readTasksToQueue(tx, { id: { in: action.entries.map(({ start }) => start.task.id) } });
  const marks = await findQueueMarks(tx);
  for (const { start, met, revision } of action.entries) {
    const task = tasks.find(({ id }) => id === start.task.id);
    if (!task) throw noSuchTask(start.task);
    checkProject(task.project, start.project);
    checkText(task, briefOf(task), start.task);
    checkQueueable(task, computerId, marks);
    checkModel(start);
    const waitsAsShown =
      isDeepStrictEqual(keysToBuildOn(task.waitsFor).sort(), start.buildsOn.toSorted()) &&
      met.every((key) => metKeys(task).includes(key));
    if (!waitsAsShown || revision !== revisionOf(task, computerId)) {
      throw new Refusal("conflict", `${task.key}, or what it waits for, changed after it was shown. Look at it again.`);
    }
  }
  await checkRoomForQueue(tx, computerId);
}

/** Gives the computer that it is for, if that can be sent it now. */
export async function findRecipient(tx: AccountWork, order: Order): Promise<Computer> {
  const { action, computerId } = order;
  const computer = await tx.db.computer.findUnique({ where: { id: computerId } });
  if (!computer) throw new Refusal("not_found", "There is no such computer.");
  if (!isWithinLifetime(order, tx.now.getTime())) {
    throw new Refusal("invalid_input", "The request's time is wrong. Reload the page and try again.");
  }
  if (!computer.gatewayId && !ACTIONS[action.type].lifetime.waitsOffline) {
    throw new Refusal("unavailable", `${computer.name} is offline. Start its relay and try again.`);
  }
  return computer;
}

/** Refuses an order whose project or task is no longer as its sender saw it, or cannot take it. */
export async function checkSubject(tx: AccountWork, { action, computerId }: Order): Promise<void> {
  if (action.type === "queue") {
    const { workspaceId } = action;
    return readWorkspace({ ...tx, workspaceId }, (inside) => checkQueueOrder(inside, computerId, action));
  }
  if (!("project" in action)) return;
  await readWorkspace({ ...tx, workspaceId: action.project.workspaceId }, async (inside) => {
    if ("task" in action && action.task) await checkLaunchOrder(inside, computerId, action as LaunchOnTask);
    else if (action.type === "revise_task") await checkRevision(inside, action);
    else {
      const project = await findProject(inside, action.project.key);
      checkProject(project, action.project);
      if (TASKLESS.type.in.includes(action.type)) checkNotArchived(project);
    }
  });
}
