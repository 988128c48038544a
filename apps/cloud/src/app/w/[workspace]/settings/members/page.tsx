/** Who is in the workspace, and who is invited. */
import { count } from "@handback/protocol/wording";
import { Users } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { listAwaitedAssignees } from "../../../../../core/workspaces/awaited-assignees.ts";
import { listInvitations, mayInviteNewPeople } from "../../../../../core/workspaces/invite.ts";
import { may } from "../../../../../core/workspaces/roles.ts";
import { EmptyState } from "../../../../../ui/kit/empty-state.tsx";
import { ButtonLink } from "../../../../../ui/kit/link.tsx";
import { Notice } from "../../../../../ui/kit/notice.tsx";
import { Column, PageHeader, Section } from "../../../../../ui/kit/page.tsx";
import { Watch } from "../../../../../ui/live/live.tsx";
import { pathsIn } from "../../../../../ui/paths.ts";
import { AwaitedAssignees } from "../../../../../ui/workspaces/awaited-assignees.tsx";
import { InviteForm } from "../../../../../ui/workspaces/invite-form.tsx";
import { MemberRow } from "../../../../../ui/workspaces/member-row.tsx";
import { readMembers, type WorkspaceProps, workspaceContext } from "../../../../_server/page-context.ts";

export const metadata: Metadata = { title: "Members" };

export default async function MembersPage({ params }: WorkspaceProps): Promise<ReactNode> {
  const ctx = await workspaceContext((await params).workspace);
  const { workspace } = ctx;
  const paths = pathsIn(workspace.id);
  const header = (
    <>
      <Watch renderedAt={ctx.renderedAt} />
      <PageHeader title="Members" parent={{ label: "Settings", href: paths.settings }} />
    </>
  );
  if (workspace.personal) {
    const action = (
      <ButtonLink href={paths.newWorkspace} variant="primary">
        New workspace
      </ButtonLink>
    );
    return (
      <>
        {header}
        <EmptyState icon={Users} title="This workspace is yours alone" action={action}>
          To work with others, create a workspace and invite them to it.
        </EmptyState>
      </>
    );
  }
  const [members, invitations, awaited] = await Promise.all([
    readMembers(ctx),
    may(workspace.role, "invite") && listInvitations(ctx),
    listAwaitedAssignees(ctx),
  ]);
  return (
    <>
      {header}
      <Column>
        <AwaitedAssignees awaited={awaited} />
        {invitations && (
          <Section
            title="Invite someone"
            hint="They see this workspace's tasks, reports and images, and never your computers."
          >
            {!(await mayInviteNewPeople(ctx)) && (
              <Notice tone="neutral">
                Your invitations work only for people who have an account here. This server's operator can make one, or
                let you bring in new people.
              </Notice>
            )}
            <InviteForm workspace={workspace} invitations={invitations} now={ctx.services.now()} />
          </Section>
        )}
        <Section
          title="Members"
          aside={<span className="text-muted">{count(members.length, "member")}</span>}
          hint={!invitations && "An owner or an admin can invite others."}
        >
          <ul className="card divide-y">
            {members.map((member) => (
              <MemberRow key={member.userId} workspace={workspace} member={member} />
            ))}
          </ul>
        </Section>
      </Column>
    </>
  );
}
