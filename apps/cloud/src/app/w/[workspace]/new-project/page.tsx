/** Adding a project. */
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Column, PageHeader } from "../../../../ui/kit/page.tsx";
import { Watch } from "../../../../ui/live/live.tsx";
import { pathsIn } from "../../../../ui/paths.ts";
import { NewProjectForm } from "../../../../ui/projects/new-project-form.tsx";
import { readComputers, readProjects, type WorkspaceProps, workspaceContext } from "../../../_server/page-context.ts";

export const metadata: Metadata = { title: "Add a project" };

export default async function NewProjectPage({ params }: WorkspaceProps): Promise<ReactNode> {
  const ctx = await workspaceContext((await params).workspace);
  const [computers, projects] = await Promise.all([readComputers(ctx), readProjects(ctx)]);
  return (
    <>
      <Watch renderedAt={ctx.renderedAt} computer folder />
      <PageHeader title="Add a project" parent={{ label: "Projects", href: pathsIn(ctx.workspaceId).projects }} />
      <Column>
        <NewProjectForm
          workspaceId={ctx.workspaceId}
          takenKeys={projects.map(({ key }) => key)}
          computers={computers}
        />
      </Column>
    </>
  );
}
