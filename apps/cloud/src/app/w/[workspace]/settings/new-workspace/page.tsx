/** Creating a workspace. */
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Column, PageHeader, Section } from "../../../../../ui/kit/page.tsx";
import { Watch } from "../../../../../ui/live/live.tsx";
import { pathsIn } from "../../../../../ui/paths.ts";
import { ImportForm } from "../../../../../ui/workspaces/import-form.tsx";
import { NewWorkspaceForm } from "../../../../../ui/workspaces/name-forms.tsx";
import { type WorkspaceProps, workspaceContext } from "../../../../_server/page-context.ts";

export const metadata: Metadata = { title: "New workspace" };

export default async function NewWorkspacePage({ params }: WorkspaceProps): Promise<ReactNode> {
  const ctx = await workspaceContext((await params).workspace);
  return (
    <>
      <Watch renderedAt={ctx.renderedAt} />
      <PageHeader title="New workspace" parent={{ label: "Settings", href: pathsIn(ctx.workspaceId).settings }} />
      <Column>
        <Section
          title="Work with others"
          hint="Members share projects, tasks, reports and images. Computers, terminals and diffs stay each person's own."
        >
          <NewWorkspaceForm />
        </Section>
        <Section
          title="Import one"
          hint="From a file that this or another Handback server exported. You become its only member. Read its tasks before you start them: their text is a prompt for your agents."
        >
          <ImportForm />
        </Section>
      </Column>
    </>
  );
}
