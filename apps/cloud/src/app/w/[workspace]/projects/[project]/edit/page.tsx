/** Editing a project. */
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { projectPath } from "../../../../../../core/links.ts";
import { findProject } from "../../../../../../core/projects/find-project.ts";
import { Column, PageHeader } from "../../../../../../ui/kit/page.tsx";
import { Watch } from "../../../../../../ui/live/live.tsx";
import { ProjectForm } from "../../../../../../ui/projects/project-form.tsx";
import {
  orNotFound,
  readComputers,
  type WorkspaceProps,
  workspaceContext,
} from "../../../../../_server/page-context.ts";

export const metadata: Metadata = { title: "Edit project" };

export default async function EditProjectPage({ params }: WorkspaceProps<{ project: string }>): Promise<ReactNode> {
  const { workspace, project: key } = await params;
  const ctx = await workspaceContext(workspace);
  const [project, computers] = await Promise.all([orNotFound(findProject(ctx, key)), readComputers(ctx)]);
  return (
    <>
      <Watch renderedAt={ctx.renderedAt} project={[project.id]} computer folder={[project.id]} />
      <PageHeader title="Edit" parent={{ label: project.name, href: projectPath(workspace, project.key) }} />
      <Column>
        <ProjectForm project={project} computers={computers} />
      </Column>
    </>
  );
}
