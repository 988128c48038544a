/** Finds one task, among those that the actor reaches. */

import type { Prisma, Project, Task } from "@handback/db/generated/client";
import { fromJsonRow, type JsonRow } from "@handback/db/statement";
import { Refusal } from "@handback/protocol/refusal";
import type { Brief } from "@handback/protocol/tasks/brief";
import { parseTaskKey, taskKey } from "@handback/protocol/tasks/keys";
import type { TaskSource } from "@handback/protocol/tasks/source";
import type { Actor } from "../actor.ts";
import { ifAttached, replyIn } from "../attachments/lists.ts";
import type { Work } from "../context.ts";
import { lockProject, reachableProjectId } from "../projects/find-project.ts";
import { findMoved, isKeyOf } from "./former-keys.ts";

export type KeyedTask = Task & { project: Project; key: string };

/** A key as someone typed it, or an id. */
export type TaskReference = string | { id: string };

export function withKey<Row extends { number: number; project: { key: string } }>(task: Row): Row & { key: string } {
  return { ...task, key: taskKey(task.project.key, task.number) };
}

export interface JsonTask {
  task: JsonRow;
  project: JsonRow;
}

export function fromJsonTask({ task, project }: JsonTask): KeyedTask {
  return withKey({
    ...fromJsonRow<Task>(task, { createdAt: true, editedAt: true }),
    project: fromJsonRow<Project>(project, { createdAt: true }),
  });
}

function whereIs(reference: TaskReference): Prisma.TaskWhereInput | null {
  if (typeof reference !== "string") return { id: reference.id };
  const key = parseTaskKey(reference);
  return key && { number: key.number, project: { key: key.projectKey } };
}

async function findByPresentKey(tx: Work, references: readonly TaskReference[]): Promise<KeyedTask[]> {
  const choices = references.flatMap((reference) => whereIs(reference) ?? []);
  if (choices.length === 0) return [];
  const where = { OR: choices, projectId: reachableProjectId(tx.actor) };
  return (await tx.db.task.findMany({ where, include: { project: true }, orderBy: { number: "asc" } })).map(withKey);
}

/** Those of the references that name a task, also by a key that it had before it moved. */
export async function findTasks(tx: Work, references: readonly TaskReference[]): Promise<KeyedTask[]> {
  const found = await findByPresentKey(tx, references);
  if (found.length === references.length) return found;
  const unknown = references
    .filter((one) => typeof one === "string")
    .filter((typed) => !found.some((task) => isKeyOf(typed, task)));
  const moved = (await findMoved(tx, unknown)).filter(({ id }) => !found.some((task) => task.id === id));
  return [...found, ...(await findByPresentKey(tx, moved))];
}

export function noSuchTask(reference: TaskReference): Refusal {
  if (typeof reference !== "string") return new Refusal("not_found", "There is no such task.");
  return new Refusal("not_found", `There is no task ${JSON.stringify(reference)}.`, {
    hint: "Look its key up with list_tasks.",
  });
}

export async function findTask(tx: Work, reference: TaskReference): Promise<KeyedTask> {
  const [task] = await findTasks(tx, [reference]);
  if (!task) throw noSuchTask(reference);
  return task;
}

/** Whatever changes a task or its sessions holds this lock, so such changes happen one after another. It emits the change. */
export async function lockTask(tx: Work, reference: TaskReference): Promise<KeyedTask> {
  const { id } = typeof reference === "string" ? await findTask(tx, reference) : reference;
  // After a wait for the lock, this gives the task as its holder left it.
  const [row] = await tx.db.query<JsonTask>`
    SELECT to_json(task) AS task, (SELECT to_json(project) FROM projects project WHERE id = task.project_id) AS project
    FROM tasks task WHERE id = ${id}::uuid AND coalesce(project_id = ${reachableProjectId(tx.actor) ?? null}::uuid, true)
    FOR NO KEY UPDATE`;
  if (!row) throw noSuchTask({ id });
  const task = fromJsonTask(row);
  tx.emit({ kind: "task", workspaceId: tx.workspaceId, projectId: task.projectId, taskId: id });
  return task;
}

/** Takes the project's lock and then the task's, in the order that everything else does. */
export async function lockTaskToChange(tx: Work, key: string): Promise<KeyedTask> {
  const { id, projectId } = await findTask(tx, key);
  await lockProject(tx, projectId);
  return lockTask(tx, { id });
}

/** It has comments only if the task was read with its discussion. */
export function briefOf({ discussion, ...task }: KeyedTask & Pick<Brief, "discussion">): Brief {
  const { id, key, title, description, doneWhen } = task;
  const importedFrom = task.source as TaskSource | null;
  return {
    id,
    key,
    title,
    description,
    doneWhen,
    ...ifAttached(task.attachments),
    ...(discussion && { discussion }),
    ...(importedFrom && { importedFrom }),
    reply: replyIn(task),
  };
}

/** The copy that a launched session was given, if this is its task. It reads no other text for it. */
export function approvedBrief(actor: Actor, taskId: string): Brief | undefined {
  return actor.kind === "launched" && actor.brief?.id === taskId ? actor.brief : undefined;
}
