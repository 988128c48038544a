/** Editing a task. */
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { taskPath } from "../../../../../../core/links.ts";
import { getTask } from "../../../../../../core/tasks/get-task.ts";
import { fingerprintsOf } from "../../../../../../core/tasks/save-task.ts";
import { Column, PageHeader } from "../../../../../../ui/kit/page.tsx";
import { Watch } from "../../../../../../ui/live/live.tsx";
import { TaskForm } from "../../../../../../ui/tasks/task-form.tsx";
import { formatItems, type TaskValues } from "../../../../../../ui/tasks/task-values.ts";
import {
  orNotFound,
  readComputers,
  type WorkspaceProps,
  workspaceContext,
} from "../../../../../_server/page-context.ts";

export const metadata: Metadata = { title: "Edit task" };

export default async function EditTaskPage({ params }: WorkspaceProps<{ task: string }>): Promise<ReactNode> {
  const { workspace, task: key } = await params;
  const ctx = await workspaceContext(workspace);
  const task = await orNotFound(getTask(ctx, key));
  const values: TaskValues = {
    title: task.title,
    description: task.description,
    doneWhen: formatItems(task.doneWhen),
    status: task.status,
    priority: task.priority,
    doneBy: task.doneBy ?? "",
    runIn: task.runIn,
    computerId: task.computerId ?? "",
    needs: task.needs.join(", "),
    waitsFor: task.waitsFor.map((prerequisite) => prerequisite.key).join(", "),
  };
  return (
    <>
      <Watch
        renderedAt={ctx.renderedAt}
        task={[task.id]}
        project={[task.projectId]}
        folder={[task.projectId]}
        computer
      />
      <PageHeader title="Edit" parent={{ label: task.key, href: taskPath(workspace, task.key) }} />
      <Column>
        <TaskForm
          computers={await readComputers(ctx)}
          project={task.project}
          task={{ key: task.key, values, fingerprints: fingerprintsOf(task) }}
        />
      </Column>
    </>
  );
}
