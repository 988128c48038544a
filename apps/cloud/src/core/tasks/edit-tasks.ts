/** Makes one change to several tasks, whole or not at all. */

import { parseInput } from "@handback/protocol/input";
import { isRefusal, Refusal } from "@handback/protocol/refusal";
import { label, TASK_FIELDS } from "@handback/protocol/tasks/fields";
import { nameKeys } from "@handback/protocol/tasks/keys";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { type Context, changeWorkspace, type Work } from "../context.ts";
import type { KeyedTask } from "./find-task.ts";
import { lockSelected, taskSelection } from "./selected-tasks.ts";
import { applyEdit, taskEdit } from "./update-task.ts";

const sharedFields = taskEdit.pick({ status: true, priority: true, done_by: true, model: true, assignee: true });

export const tasksEdit = taskSelection.extend({
  ...sharedFields.shape,
  /** Each task keeps its other labels. */
  addLabel: label.optional(),
  removeLabel: label.optional(),
  /** The person has been told which agents the new status stops, and which work it leaves unmerged. */
  isAgreed: z.boolean().optional(),
});
export type TasksEdit = z.output<typeof tasksEdit>;

function editOne(tx: Work, task: KeyedTask, edit: TasksEdit): Promise<void> {
  const { project: _project, tasks: _tasks, addLabel, removeLabel, isAgreed, ...fields } = edit;
  const wanted = [...task.labels.filter((one) => one !== removeLabel), ...(addLabel ? [addLabel] : [])];
  const labels = (addLabel ?? removeLabel) ? parseInput(TASK_FIELDS.labels.schema, wanted) : undefined;
  return applyEdit(tx, task, { ...fields, labels, task: task.key, endsSession: isAgreed, leavesUnmerged: isAgreed });
}

/** It asks one question for all the tasks. Returns how many there were. */
export function editTasks(ctx: Context, edit: TasksEdit): Promise<number> {
  requireActor(ctx.actor, "person");
  return changeWorkspace(ctx, async (tx) => {
    const tasks = await lockSelected(tx, edit);
    const atWork: string[] = [];
    const unmerged: string[] = [];
    for (const task of tasks) {
      await editOne(tx, task, edit).catch((error: unknown) => {
        if (!isRefusal(error)) throw error;
        if (error.code === "needs_confirmation") atWork.push(task.key);
        else if (error.code === "unmerged" || error.code === "mergeable") unmerged.push(task.key);
        else throw new Refusal(error.code, `No task was changed, because of ${task.key}. ${error.forPeople}`);
      });
    }
    const effects = [
      atWork.length > 0 &&
        `An agent is at work on ${nameKeys(atWork)}. The new status ends its session, and its work is left as it is.`,
      unmerged.length > 0 && `The work on ${nameKeys(unmerged)} is neither merged nor pushed.`,
    ].filter(Boolean);
    if (effects.length > 0) throw new Refusal("needs_confirmation", effects.join("\n"));
    return tasks.length;
  });
}
