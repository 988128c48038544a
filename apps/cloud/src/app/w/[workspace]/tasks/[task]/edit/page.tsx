/** Editing a task. */
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { taskPath } from "../../../../../../core/links.ts";
import { getTaskDetail } from "../../../../../../core/tasks/get-task-detail.ts";
import { valuesOf } from "../../../../../../core/tasks/task-values.ts";
import { Column, PageHeader } from "../../../../../../ui/kit/page.tsx";
import { Watch } from "../../../../../../ui/live/live.tsx";
import { agentAtWork } from "../../../../../../ui/tasks/agent-at-work.ts";
import { TaskForm } from "../../../../../../ui/tasks/task-form.tsx";
import {
  orNotFound,
  readComputers,
  readMembers,
  type WorkspaceProps,
  workspaceContext,
} from "../../../../../_server/page-context.ts";

export const metadata: Metadata = { title: "Edit task" };

export default async function EditTaskPage({ params }: WorkspaceProps<{ task: string }>): Promise<ReactNode> {
  const { workspace, task: key } = await params;
  const ctx = await workspaceContext(workspace);
  const [detail, computers] = await Promise.all([orNotFound(getTaskDetail(ctx, key)), readComputers(ctx)]);
  const { task } = detail;
  return (
    <>
      <Watch
        renderedAt={ctx.renderedAt}
        task={[task.id]}
        project={[task.projectId]}
        folder={[task.projectId]}
        computer
        presence
      />
      <PageHeader title="Edit" parent={{ label: task.key, href: taskPath(workspace, task.key) }} />
      <Column>
        <TaskForm
          members={ctx.workspace.personal ? undefined : await readMembers(ctx)}
          computers={computers}
          atWork={agentAtWork(detail, computers)}
          project={task.project}
          task={task.key}
          values={valuesOf(task, task.waitsFor)}
        />
      </Column>
    </>
  );
}
