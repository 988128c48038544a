/** Writing a task. */
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { projectPath } from "../../../../../../core/links.ts";
import { findProject } from "../../../../../../core/projects/find-project.ts";
import { BLANK_VALUES } from "../../../../../../core/tasks/task-values.ts";
import { Column, PageHeader } from "../../../../../../ui/kit/page.tsx";
import { Watch } from "../../../../../../ui/live/live.tsx";
import { TaskForm } from "../../../../../../ui/tasks/task-form.tsx";
import {
  orNotFound,
  readComputers,
  readMembers,
  type WorkspaceProps,
  workspaceContext,
} from "../../../../../_server/page-context.ts";

export const metadata: Metadata = { title: "New task" };

export default async function NewTaskPage({ params }: WorkspaceProps<{ project: string }>): Promise<ReactNode> {
  const { workspace, project: key } = await params;
  const ctx = await workspaceContext(workspace);
  const project = await orNotFound(findProject(ctx, key));
  return (
    <>
      <Watch renderedAt={ctx.renderedAt} project={[project.id]} computer folder={[project.id]} />
      <PageHeader title="New task" parent={{ label: project.name, href: projectPath(workspace, project.key) }} />
      <Column>
        <TaskForm
          members={ctx.workspace.personal ? undefined : await readMembers(ctx)}
          computers={await readComputers(ctx)}
          project={project}
          values={BLANK_VALUES}
        />
      </Column>
    </>
  );
}
