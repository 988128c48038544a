/** The account, and the way to its other settings and the workspace's. */
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { getProfile } from "../../../../core/accounts/profile.ts";
import { aRole } from "../../../../core/workspaces/roles.ts";
import { ProfileCard } from "../../../../ui/account/profile-card.tsx";
import { Column, PageHeader, Section } from "../../../../ui/kit/page.tsx";
import { PageLinks } from "../../../../ui/kit/page-links.tsx";
import { Watch } from "../../../../ui/live/live.tsx";
import { accountPages, workspacePages } from "../../../../ui/settings/settings-pages.ts";
import { readFactors, type WorkspaceProps, workspaceContext } from "../../../_server/page-context.ts";

export const metadata: Metadata = { title: "Settings" };

export default async function SettingsPage({ params }: WorkspaceProps): Promise<ReactNode> {
  const ctx = await workspaceContext((await params).workspace);
  const { workspace } = ctx;
  const { name, personal, role } = workspace;
  return (
    <>
      <Watch renderedAt={ctx.renderedAt} />
      <PageHeader title="Settings" />
      <Column>
        <Section title="Account">
          <ProfileCard profile={await getProfile(ctx)} />
          <PageLinks pages={accountPages(workspace, await readFactors(ctx))} />
        </Section>
        <Section title="Workspace" hint={personal ? `${name} is yours alone.` : `You are ${aRole(role)} of ${name}.`}>
          <PageLinks pages={workspacePages(workspace)} />
        </Section>
      </Column>
    </>
  );
}
