/** Saves the form that edits a whole task. */
import { hash } from "node:crypto";
import { text } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { taskChanges } from "@handback/protocol/tasks/fields";
import { z } from "zod";
import { type Context, changeWorkspace } from "../context.ts";
import { type FullTask, getTask } from "./get-task.ts";
import { placeTask, taskPlacing } from "./place-task.ts";
import { lockTaskToChange, updateTask } from "./update-task.ts";

const FIELDS = [
  "title",
  "description",
  "doneWhen",
  "status",
  "priority",
  "doneBy",
  "runIn",
  "computerId",
  "needs",
  "waitsFor",
] as const;
export type Fingerprints = Record<(typeof FIELDS)[number], string>;

/** Each changes when its field does. */
export function fingerprintsOf(task: FullTask): Fingerprints {
  const values = { ...task, waitsFor: task.waitsFor.map(({ key }) => key).sort() };
  const entries = FIELDS.map((field) => [field, hash("sha256", JSON.stringify(values[field]))]);
  return Object.fromEntries(entries);
}

export const taskSaving = taskChanges.extend({
  /** The fingerprints of the edited fields, as the writer last saw them. */
  was: z.partialRecord(z.enum(FIELDS), text(LIMITS.name)),
  endsSession: taskPlacing.shape.endsSession,
});

/** It overwrites nothing that the writer has not seen, and a new status is a move like any other. */
export function saveTask(ctx: Context, input: z.output<typeof taskSaving>): Promise<void> {
  const { was, status, endsSession, ...changes } = input;
  return changeWorkspace(ctx, async (tx) => {
    const { id } = await lockTaskToChange(tx, changes.task);
    const present = fingerprintsOf(await getTask(tx, { id }));
    if (FIELDS.some((field) => was[field] !== undefined && was[field] !== present[field])) {
      throw new Refusal("conflict", "Someone changed one of these fields meanwhile. What you typed is kept.");
    }
    await placeTask(tx, { task: changes.task, status, endsSession });
    await updateTask(tx, changes);
  });
}
