/** The way between a task's fields, as `TASK_FIELDS` describes them, and its row. */

import type { Task } from "@handback/db/generated/client";
import type { Attachment } from "@handback/protocol/attachments/attachment";
import {
  mapTaskFields,
  TASK_FIELD_NAMES,
  TASK_FIELDS,
  type TaskChanges,
  type TaskField,
  type TaskValues,
} from "@handback/protocol/tasks/fields";
import { attachmentsIn } from "../attachments/lists.ts";
import { findComputer } from "../computers/choose-computer.ts";
import type { Work } from "../context.ts";
import { findMember } from "../workspaces/list-members.ts";

type ColumnField = Exclude<TaskField, "waits_for" | "attachments">;
type ColumnOf<Name extends ColumnField> = (typeof TASK_FIELDS)[Name]["column"];
/** This fails to compile while schema.prisma lacks a field's column. */
type Columns = Partial<Pick<Task, ColumnOf<Exclude<ColumnField, "status">> | "assigneeEmail"> & Attached>;
type Attached = { attachments: Attachment[] };
type GivenFields = Pick<TaskChanges, Exclude<TaskField, "attachments">> & { attachments?: Attachment[] | undefined };

/** A computer and an assignee are given by their ids. */
export function valuesOf(task: Task, waitsFor: readonly { key: string }[]): TaskValues {
  const keys = waitsFor.map(({ key }) => key).sort(new Intl.Collator("en", { numeric: true }).compare);
  const values = mapTaskFields((name) => (name === "waits_for" ? keys : task[TASK_FIELDS[name].column]));
  const stored = values as { [Name in ColumnField]: Task[ColumnOf<Name>] } & { waits_for: string[] };
  return { ...stored, attachments: attachmentsIn(task.attachments) };
}

/** What a new task has until it is given more. */
export const BLANK_VALUES = { ...mapTaskFields((_, { empty }) => empty), title: "", status: "todo" } as TaskValues;

/** The columns that these fields set, but for the status. Null clears a field, and one that is left out sets nothing. */
export async function columnsFor(tx: Work, fields: GivenFields): Promise<Columns> {
  const given = {
    ...fields,
    computer: fields.computer && (await findComputer(tx, fields.computer)).id,
    assignee: fields.assignee && (await findMember(tx, fields.assignee)).userId,
  };
  const entries = TASK_FIELD_NAMES.flatMap((name) => {
    if (name === "status" || name === "waits_for" || given[name] === undefined) return [];
    return [[TASK_FIELDS[name].column, given[name] ?? BLANK_VALUES[name]]];
  });
  // Any choice of assignee, even of nobody, replaces one that an import awaits.
  return { ...Object.fromEntries(entries), ...(fields.assignee !== undefined && { assigneeEmail: null }) };
}
