/** The Inbox: what needs me? */
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { getTaskDetail } from "../../../core/tasks/get-task-detail.ts";
import { InboxList, InboxSummary } from "../../../ui/inbox/inbox-list.tsx";
import { NextStep } from "../../../ui/inbox/next-step.tsx";
import { TaskDialog } from "../../../ui/inbox/task-dialog.tsx";
import { PageHeader } from "../../../ui/kit/page.tsx";
import { Watch } from "../../../ui/live/live.tsx";
import { pathsIn } from "../../../ui/paths.ts";
import {
  orNotFound,
  readComputers,
  readInbox,
  readProjects,
  type WorkspaceProps,
  workspaceContext,
} from "../../_server/page-context.ts";

export const metadata: Metadata = { title: "Inbox" };

type Props = WorkspaceProps & { searchParams: Promise<Record<string, string | string[] | undefined>> };

export default async function InboxPage({ params, searchParams }: Props): Promise<ReactNode> {
  const ctx = await workspaceContext((await params).workspace);
  const paths = pathsIn(ctx.workspaceId);
  const [inbox, computers] = await Promise.all([readInbox(ctx), readComputers(ctx)]);
  const { dialog, task } = await searchParams;
  const detail = dialog && task && (await orNotFound(getTaskDetail(ctx, String(task))));
  return (
    <>
      <Watch renderedAt={ctx.renderedAt} project task session queue command prompt computer folder dismissal />
      <PageHeader title="Inbox">
        <InboxSummary items={inbox.items} />
      </PageHeader>
      {detail && <TaskDialog dialog={String(dialog)} detail={detail} userId={ctx.actor.userId} computers={computers} />}
      <InboxList {...{ inbox, computers, paths }} workspaceId={ctx.workspaceId} now={ctx.services.now()} />
      <NextStep
        ctx={ctx}
        computers={computers}
        projects={await readProjects(ctx)}
        isInboxEmpty={inbox.size + inbox.beingChecked.length === 0}
      />
    </>
  );
}
