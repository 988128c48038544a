/** Changes a task, for the tool, the form, the editors on its page, the list and the board alike. */

import { isDeepStrictEqual } from "node:util";
import { Refusal } from "@handback/protocol/refusal";
import { sameWording } from "@handback/protocol/tasks/brief";
import {
  PEOPLES_FIELDS,
  TASK_FIELD_NAMES,
  TASK_FIELDS,
  type TaskField,
  taskChanges,
  taskReference,
} from "@handback/protocol/tasks/fields";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { replaceAttachments } from "../attachments/claim-attachments.ts";
import { type Context, changeWorkspace, type Work } from "../context.ts";
import { alertAssignees } from "../inbox/alerts.ts";
import { holdToQuota } from "../quotas.ts";
import { findActiveSession } from "../sessions/find-session.ts";
import { logActivity } from "../workspaces/activity.ts";
import { findMember } from "../workspaces/list-members.ts";
import { setDependencies } from "./dependencies.ts";
import { briefOf, findTask, type KeyedTask, lockTask, lockTaskToChange } from "./find-task.ts";
import { listPrerequisites } from "./get-task.ts";
import { moveTask, moveTaskBeside } from "./move-task.ts";
import { changeStatus } from "./task-status.ts";
import { columnsFor, valuesOf } from "./task-values.ts";
import { replaceWords, textsOf } from "./word-index.ts";

/** What a page may send beyond what the tool takes. */
export const taskEdit = taskChanges.extend({
  ...PEOPLES_FIELDS,
  /** Its new neighbour in the roadmap. */
  beside: z.object({ task: taskReference, side: z.enum(["before", "after"]) }).optional(),
  /** The JSON of each edited field as the writer last saw it. A field that has changed since is not overwritten. */
  was: z.partialRecord(z.enum(TASK_FIELD_NAMES), z.string()).optional(),
  /** The person has agreed to what the new status does to a session at work. */
  endsSession: z.boolean().optional(),
  /** The person has agreed to mark it done with work that is neither merged nor pushed. */
  leavesUnmerged: z.boolean().optional(),
});
export type TaskEdit = z.output<typeof taskEdit>;

const LIST = new Intl.ListFormat("en-GB");

function lengthOf({ title, description, doneWhen }: KeyedTask): number {
  return Buffer.byteLength(title + description + doneWhen.join(""));
}

function checkMayEditText({ actor }: Work, task: KeyedTask, edit: TaskEdit): void {
  const editsText = [edit.title, edit.description, edit.done_when].some((value) => value !== undefined);
  if (!editsText || actor.kind !== "launched" || actor.taskId === task.id) return;
  const own = actor.brief?.key ?? "your own task";
  throw new Refusal("refused", `You may edit the text of ${own} only.`, { hint: "Use create_task for other work." });
}

async function checkNoAgentAtWork(tx: Work, task: KeyedTask, mend: string): Promise<void> {
  const active = await findActiveSession(tx, task.id);
  if (active) throw new Refusal("conflict", `Session ${active.shortId} is now working on ${task.key}. ${mend}`);
}

/** Writes every field but the status. Gives those that change, and refuses if one was not as the writer saw it. */
async function writeFields(tx: Work, task: KeyedTask, edit: TaskEdit): Promise<TaskField[]> {
  const waitsFor = async (): Promise<{ key: string }[]> =>
    edit.waits_for === undefined ? [] : listPrerequisites(tx, task);
  const before = valuesOf(task, await waitsFor());
  const columns = await columnsFor(tx, edit);
  const edited = { ...task, ...columns, status: edit.status ?? task.status };
  const isReworded = !sameWording(briefOf(task), briefOf(edited));
  const stamp = isReworded ? { editedBy: tx.actor.name, editedAt: tx.now } : {};
  if (lengthOf(edited) > lengthOf(task)) holdToQuota(tx, "text");
  await tx.db.task.updateMany({ where: { id: task.id }, data: { ...columns, ...stamp } });
  if (isReworded) {
    await replaceWords(tx, edited, textsOf(task), textsOf(edited));
    await tx.db.report.updateMany({ where: { taskId: task.id, outdated: false }, data: { outdated: true } });
  }
  if (edit.waits_for !== undefined) await setDependencies(tx, task, edit.waits_for ?? []);

  const after = valuesOf(edited, await waitsFor());
  const changed = TASK_FIELD_NAMES.filter((name) => !isDeepStrictEqual(before[name], after[name]));
  const unseen = changed.filter((name) => edit.was?.[name] && edit.was[name] !== JSON.stringify(before[name]));
  if (unseen.length > 0) {
    throw new Refusal("conflict", `Someone changed the ${inWords(unseen)} meanwhile. What you typed is kept.`);
  }
  await replaceAttachments(tx, task.id, before.attachments, after.attachments);
  return changed;
}

function inWords(fields: TaskField[]): string {
  return LIST.format(fields.map((name) => TASK_FIELDS[name].words));
}

export async function announceAssignee(tx: Work, { id, key, assigneeId }: KeyedTask): Promise<void> {
  const words = assigneeId ? `assigned ${key} to ${(await findMember(tx, assigneeId)).name}` : `unassigned ${key}`;
  await logActivity(tx, words, id);
  await alertAssignees(tx, [id]);
}

/** All of an edit but the task's place in the roadmap. The caller holds the locks of the project and the task. */
export async function applyEdit(tx: Work, task: KeyedTask, edit: TaskEdit): Promise<void> {
  const { id, key } = task;
  checkMayEditText(tx, task, edit);
  const changed = await writeFields(tx, task, edit);
  const words = inWords(changed.filter((name) => name !== "status" && name !== "assignee"));
  if (words) await logActivity(tx, `changed the ${words} of ${key}`, id);
  if (changed.includes("assignee")) await announceAssignee(tx, await findTask(tx, { id }));
  if (edit.status) await changeStatus(tx, task, edit.status, edit);
  if (edit.done_by === "human") await checkNoAgentAtWork(tx, task, "Close it before giving the task to a person.");
}

export function updateTask(ctx: Context, edit: TaskEdit): Promise<KeyedTask> {
  const { position, beside } = edit;
  return changeWorkspace(ctx, async (tx) => {
    const task = await lockTaskToChange(tx, edit.task);
    const { id, key } = task;
    await applyEdit(tx, task, edit);

    if (position !== undefined) await moveTask(tx, task, position);
    if (beside) {
      const neighbour = await findTask(tx, beside.task);
      await moveTaskBeside(tx, task, neighbour, beside.side);
      await logActivity(tx, `put ${key} ${beside.side} ${neighbour.key}`, id);
    }
    const after = await findTask(tx, { id });
    if (position !== undefined && after.rank !== task.rank)
      await logActivity(tx, `put ${key} at position ${position}`, id);
    return after;
  });
}

export const taskChoice = taskEdit.pick({ task: true, leavesUnmerged: true });

/** For the button, which a page offers only while no agent is at work. That page may be behind. */
export function markTaskDone(ctx: Context, input: z.output<typeof taskChoice>): Promise<void> {
  requireActor(ctx.actor, "person");
  return changeWorkspace(ctx, async (tx) => {
    const task = await lockTask(tx, input.task);
    await checkNoAgentAtWork(tx, task, "Look at it again.");
    await changeStatus(tx, task, "done", input);
  });
}
