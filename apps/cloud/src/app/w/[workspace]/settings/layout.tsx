/** Puts the list of Settings' pages beside each of them. */
import type { ReactNode } from "react";
import type { PageLink } from "../../../../ui/kit/page-links.tsx";
import { SettingsNav } from "../../../../ui/settings/settings-nav.tsx";
import { accountPages, workspacePages } from "../../../../ui/settings/settings-pages.ts";
import type { NavLinkProps } from "../../../../ui/shell/nav-link.tsx";
import { readFactors, type WorkspaceProps, workspaceContext } from "../../../_server/page-context.ts";

function toLink({ href, name, Icon }: PageLink): NavLinkProps {
  return { href, label: name, icon: <Icon /> };
}

export default async function SettingsLayout({
  params,
  children,
}: WorkspaceProps & { children: ReactNode }): Promise<ReactNode> {
  const ctx = await workspaceContext((await params).workspace);
  const groups = {
    Account: accountPages(ctx.workspace, await readFactors(ctx)).map(toLink),
    Workspace: workspacePages(ctx.workspace).map(toLink),
  };
  return (
    <>
      {children}
      <SettingsNav groups={groups} />
    </>
  );
}
