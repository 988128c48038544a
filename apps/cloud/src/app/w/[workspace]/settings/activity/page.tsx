/** The workspace's activity log, a page at a time. */
import { History } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { logPosition } from "../../../../../core/log-pages.ts";
import { listActivity } from "../../../../../core/workspaces/activity.ts";
import { EmptyState } from "../../../../../ui/kit/empty-state.tsx";
import { Column, PageHeader } from "../../../../../ui/kit/page.tsx";
import { Watch } from "../../../../../ui/live/live.tsx";
import { pathsIn } from "../../../../../ui/paths.ts";
import { LogLinks } from "../../../../../ui/settings/log-links.tsx";
import { ActivityList } from "../../../../../ui/workspaces/activity-list.tsx";
import { type WorkspaceProps, workspaceContext } from "../../../../_server/page-context.ts";

export const metadata: Metadata = { title: "Activity" };

export default async function ActivityPage({
  params,
  searchParams,
}: WorkspaceProps & { searchParams: Promise<object> }): Promise<ReactNode> {
  const ctx = await workspaceContext((await params).workspace);
  const paths = pathsIn(ctx.workspaceId);
  const page = logPosition.safeParse({ ...(await searchParams) }).data ?? {};
  const { events, hasMore } = await listActivity(ctx, page);
  return (
    <>
      <Watch renderedAt={ctx.renderedAt} project task />
      <PageHeader title="Activity" parent={{ label: "Settings", href: paths.settings }} />
      {events.length === 0 ? (
        <EmptyState icon={History} title="Nothing yet">
          Changes to members, projects and tasks appear here, with who made them.
        </EmptyState>
      ) : (
        <Column>
          <ActivityList workspaceId={ctx.workspaceId} events={events} />
          <LogLinks path={paths.activity} before={page.before} events={events} hasMore={hasMore} />
        </Column>
      )}
    </>
  );
}
