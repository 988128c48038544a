/** The live shell around a workspace's pages. Each page checks access for itself too. */
import type { ReactNode } from "react";
import { listNotices } from "../../../core/accounts/notices.ts";
import { Notices } from "../../../ui/account/notices.tsx";
import { Live } from "../../../ui/live/live.tsx";
import { InboxCount } from "../../../ui/notifications/inbox-count.tsx";
import { Shortcuts } from "../../../ui/palette/shortcuts.tsx";
import { pathsIn } from "../../../ui/paths.ts";
import { Requests } from "../../../ui/requests/requests.tsx";
import { Shell } from "../../../ui/shell/shell.tsx";
import {
  readComputers,
  readInbox,
  readProjects,
  type WorkspaceProps,
  workspaceContext,
} from "../../_server/page-context.ts";
import { SignedIn } from "../../_server/signed-in.tsx";

export default async function WorkspaceLayout({
  params,
  children,
}: WorkspaceProps & { children: ReactNode }): Promise<ReactNode> {
  const ctx = await workspaceContext((await params).workspace);
  const [inbox, projects, notices] = await Promise.all([readInbox(ctx), readProjects(ctx), listNotices(ctx)]);
  const { requests } = inbox;
  return (
    <SignedIn ctx={ctx}>
      <Live
        workspaceId={ctx.workspaceId}
        renderedAt={ctx.renderedAt}
        inboxSize={inbox.size}
        hasRequests={requests.length > 0}
      >
        <Shell
          workspace={ctx.workspace}
          workspaces={ctx.workspaces}
          paths={pathsIn(ctx.workspaceId)}
          projects={projects}
        >
          <Notices notices={notices} />
          {children}
        </Shell>
        <Shortcuts workspaceId={ctx.workspaceId} projects={projects.map(({ key, name }) => ({ key, name }))} />
        <InboxCount />
        <Requests requests={requests} computers={requests.length > 0 ? await readComputers(ctx) : []} />
      </Live>
    </SignedIn>
  );
}
