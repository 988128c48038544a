/** A workspace's name, and the ways out of it. */
import { Download } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { exportPath } from "../../../../../core/links.ts";
import { may } from "../../../../../core/workspaces/roles.ts";
import { buttonStyle } from "../../../../../ui/kit/button-style.ts";
import { DownloadLink } from "../../../../../ui/kit/download-link.tsx";
import { Column, PageHeader, Section } from "../../../../../ui/kit/page.tsx";
import { Watch } from "../../../../../ui/live/live.tsx";
import { pathsIn } from "../../../../../ui/paths.ts";
import { RenameForm } from "../../../../../ui/workspaces/name-forms.tsx";
import { DeleteWorkspaceForm, LeaveButton } from "../../../../../ui/workspaces/ways-out.tsx";
import { type WorkspaceProps, workspaceContext } from "../../../../_server/page-context.ts";

export const metadata: Metadata = { title: "General" };

export default async function WorkspacePage({ params }: WorkspaceProps): Promise<ReactNode> {
  const { workspace, renderedAt } = await workspaceContext((await params).workspace);
  const { id, name, role, personal } = workspace;
  const hint = personal
    ? "Your personal workspace. Nobody can join it, and it lasts as long as your account."
    : !may(role, "rename") && "An owner or an admin can rename it.";
  return (
    <>
      <Watch renderedAt={renderedAt} />
      <PageHeader title="General" parent={{ label: "Settings", href: pathsIn(id).settings }} />
      <Column>
        <Section title={name} hint={hint}>
          {may(role, "rename") && <RenameForm workspace={workspace} />}
        </Section>
        {may(role, "export") && (
          <Section
            title="Export"
            hint="One file with its projects, tasks, history, reports and images, to keep or to import on any Handback server. It is not encrypted."
          >
            <DownloadLink href={exportPath(id)} className={buttonStyle()}>
              <Download />
              Export workspace
            </DownloadLink>
          </Section>
        )}
        {!personal && (
          <Section
            title="Leave"
            hint="You and your agents lose access at once. Your open sessions are closed, and what you wrote stays."
          >
            <LeaveButton workspace={workspace} />
          </Section>
        )}
        {!personal && may(role, "delete") && (
          <Section
            title="Delete"
            hint="Its projects, tasks, reports and images go for every member, for good. Nothing on any computer is touched."
          >
            <DeleteWorkspaceForm workspace={workspace} />
          </Section>
        )}
      </Column>
    </>
  );
}
