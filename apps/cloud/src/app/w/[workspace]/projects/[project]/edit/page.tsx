/** Editing a project. */
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { projectPath } from "../../../../../../core/links.ts";
import { findProject } from "../../../../../../core/projects/find-project.ts";
import { may } from "../../../../../../core/workspaces/roles.ts";
import { Column, PageHeader, Section } from "../../../../../../ui/kit/page.tsx";
import { Watch } from "../../../../../../ui/live/live.tsx";
import { ProjectForm } from "../../../../../../ui/projects/project-form.tsx";
import { ArchiveButton, DeleteProjectButton } from "../../../../../../ui/projects/retire-project.tsx";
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
        {may(ctx.workspace.role, "manage_projects") && (
          <Section
            title="Put it away"
            hint="Archiving hides the project and keeps everything. Deleting it cannot be undone."
          >
            <div className="flex flex-wrap gap-2">
              <ArchiveButton project={project} />
              <DeleteProjectButton project={project} />
            </div>
          </Section>
        )}
      </Column>
    </>
  );
}
