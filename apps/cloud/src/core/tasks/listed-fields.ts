/** The short fields of many tasks at once, for a list that is given as data. */
import type { Task } from "@handback/db/generated/client";
import { taskKey } from "@handback/protocol/tasks/keys";
import { listComputers } from "../computers/list-computers.ts";
import { type Context, readWorkspace } from "../context.ts";
import { listMembers } from "../workspaces/list-members.ts";
import { computerNameOf, type FullTask, tiedComputerId } from "./get-task.ts";

const LONG_COLUMNS = { description: true, doneWhen: true, replyText: true } as const;

export type ListedFields = Omit<Task, keyof typeof LONG_COLUMNS> &
  Pick<FullTask, "project" | "assignee" | "computerName"> & { waitsFor: { key: string }[] };

/** By id. */
export function listFields(ctx: Context, tasks: readonly { id: string }[]): Promise<Map<string, ListedFields>> {
  return readWorkspace(ctx, async (tx) => {
    const rows = await tx.db.task.findMany({
      where: { id: { in: tasks.map(({ id }) => id) } },
      omit: LONG_COLUMNS,
      include: { project: true, waitsFor: { select: { prerequisite: { select: { number: true } } } } },
    });
    const members = rows.some(({ assigneeId }) => assigneeId) ? await listMembers(tx) : [];
    const computers = rows.some(tiedComputerId) ? await listComputers(tx) : [];
    return new Map(
      rows.map((task) => [
        task.id,
        {
          ...task,
          waitsFor: task.waitsFor.map(({ prerequisite }) => ({ key: taskKey(task.project.key, prerequisite.number) })),
          assignee: members.find(({ userId }) => userId === task.assigneeId) ?? null,
          computerName: computerNameOf(task, computers.find(({ id }) => id === tiedComputerId(task))?.name),
        },
      ]),
    );
  });
}
