import type { Task } from "@handback/db/generated/client";
import type { TaskChanges } from "@handback/protocol/tasks/fields";
import { findComputer } from "../computers/choose-computer.ts";
import type { Work } from "../context.ts";
import { findMember } from "../workspaces/list-members.ts";

type Columns = Partial<
  Pick<
    Task,
    | "title"
    | "description"
    | "doneWhen"
    | "status"
    | "priority"
    | "doneBy"
    | "runIn"
    | "computerId"
    | "needs"
    | "assigneeId"
  >
>;

function orCleared<Value>(value: Value | null | undefined, cleared: Value): Value | undefined {
  return value === null ? cleared : value;
}

/** The columns that these fields set. Null gives a field its default; what is left out stays undefined. */
export async function taskColumns(tx: Work, fields: Omit<TaskChanges, "task">): Promise<Columns> {
  return {
    title: fields.title,
    description: orCleared(fields.description, ""),
    doneWhen: orCleared(fields.done_when, []),
    status: fields.status,
    priority: orCleared(fields.priority, "none"),
    doneBy: fields.done_by,
    runIn: orCleared(fields.run_in, "terminal"),
    computerId: fields.computer && (await findComputer(tx, fields.computer)).id,
    assigneeId: fields.assignee && (await findMember(tx, fields.assignee)).userId,
    needs: orCleared(fields.needs, []),
  };
}
