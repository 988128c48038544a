/** The workspace's projects. */
import { countOpenTasks } from "@handback/protocol/tasks/amounts";
import { Layers, Plus } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { listProjects, type ProjectSummary } from "../../../../core/projects/find-project.ts";
import { EmptyState } from "../../../../ui/kit/empty-state.tsx";
import { ButtonLink } from "../../../../ui/kit/link.tsx";
import { ListRow } from "../../../../ui/kit/list.tsx";
import { PageHeader, ThumbBar } from "../../../../ui/kit/page.tsx";
import { Watch } from "../../../../ui/live/live.tsx";
import { pathsIn } from "../../../../ui/paths.ts";
import { ProjectMark } from "../../../../ui/projects/project-mark.tsx";
import { readProjects, type WorkspaceProps, workspaceContext } from "../../../_server/page-context.ts";

export const metadata: Metadata = { title: "Projects" };

export default async function ProjectsPage({ params }: WorkspaceProps): Promise<ReactNode> {
  const ctx = await workspaceContext((await params).workspace);
  const paths = pathsIn(ctx.workspaceId);
  const projects = await readProjects(ctx);
  const archived = await listProjects(ctx, true);
  const rows = (listed: ProjectSummary[]): ReactNode => (
    <ul>
      {listed.map(({ key, name, openTasks }) => (
        <ListRow key={key} href={paths.project(key)} icon={<ProjectMark projectKey={key} />} code={key} title={name}>
          {countOpenTasks(openTasks)}
        </ListRow>
      ))}
    </ul>
  );
  const add = (
    <ButtonLink href={paths.newProject} variant="primary">
      <Plus />
      Add a project
    </ButtonLink>
  );
  return (
    <>
      <Watch renderedAt={ctx.renderedAt} task />
      <PageHeader title="Projects">{projects.length > 0 && <ThumbBar>{add}</ThumbBar>}</PageHeader>
      {projects.length === 0 ? (
        <EmptyState icon={Layers} title="No projects yet" action={add}>
          A project is a list of tasks, and the folder on your computer where agents work on them.
        </EmptyState>
      ) : (
        rows(projects)
      )}
      {archived.length > 0 && (
        <section aria-label="Archived" className="mt-6">
          <h2 className="flex h-9 items-center border-y bg-subtle px-4 font-medium text-sm md:px-5">Archived</h2>
          {rows(archived)}
        </section>
      )}
    </>
  );
}
