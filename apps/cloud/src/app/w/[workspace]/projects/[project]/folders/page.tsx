/** A project's folder on each of the person's computers. */
import { Monitor } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { findProject, identityOf } from "../../../../../../core/projects/find-project.ts";
import { EmptyState } from "../../../../../../ui/kit/empty-state.tsx";
import { ButtonLink } from "../../../../../../ui/kit/link.tsx";
import { Column, PageHeader } from "../../../../../../ui/kit/page.tsx";
import { Watch } from "../../../../../../ui/live/live.tsx";
import { pathsIn } from "../../../../../../ui/paths.ts";
import { FolderForm } from "../../../../../../ui/projects/folder-form.tsx";
import {
  orNotFound,
  readComputers,
  type WorkspaceProps,
  workspaceContext,
} from "../../../../../_server/page-context.ts";

export const metadata: Metadata = { title: "Folder" };

export default async function FoldersPage({ params }: WorkspaceProps<{ project: string }>): Promise<ReactNode> {
  const { workspace, project: key } = await params;
  const ctx = await workspaceContext(workspace);
  const [project, computers] = await Promise.all([orNotFound(findProject(ctx, key)), readComputers(ctx)]);
  const paths = pathsIn(workspace);
  return (
    <>
      <Watch renderedAt={ctx.renderedAt} computer folder={[project.id]} />
      <PageHeader title="Folder" parent={{ label: project.name, href: paths.project(project.key) }}>
        <ButtonLink href={paths.project(project.key)}>Go to the tasks</ButtonLink>
      </PageHeader>
      {computers.length === 0 ? (
        <EmptyState
          icon={Monitor}
          title="No computer yet"
          action={<ButtonLink href={paths.computers}>Go to Computers</ButtonLink>}
        >
          A project's folder is on one of your computers. Pair one first.
        </EmptyState>
      ) : (
        <Column>
          {computers.map((computer) => (
            <FolderForm key={computer.id} project={identityOf(project)} computer={computer} />
          ))}
        </Column>
      )}
    </>
  );
}
