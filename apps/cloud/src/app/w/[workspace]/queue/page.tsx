/** The person's queues: what runs, what is next, why each other task waits, and what is there to review. */
import { ListOrdered } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { listQueues } from "../../../../core/queue/list-queues.ts";
import { EmptyState } from "../../../../ui/kit/empty-state.tsx";
import { ButtonLink } from "../../../../ui/kit/link.tsx";
import { PageHeader } from "../../../../ui/kit/page.tsx";
import { Watch } from "../../../../ui/live/live.tsx";
import { pathsIn } from "../../../../ui/paths.ts";
import { QueueButton } from "../../../../ui/queue/open-dialog.tsx";
import { QueueOffer } from "../../../../ui/queue/queue-offer.tsx";
import { QueueSection } from "../../../../ui/queue/queue-section.tsx";
import { WaitingLaunches } from "../../../../ui/sessions/waiting-launches.tsx";
import { readComputers, readProjects, type WorkspaceProps, workspaceContext } from "../../../_server/page-context.ts";

export const metadata: Metadata = { title: "Queue" };

type Props = WorkspaceProps & { searchParams: Promise<Record<string, unknown>> };

export default async function QueuePage({ params, searchParams }: Props): Promise<ReactNode> {
  const ctx = await workspaceContext((await params).workspace);
  const paths = pathsIn(ctx.workspaceId);
  const [queues, computers, projects] = await Promise.all([listQueues(ctx), readComputers(ctx), readProjects(ctx)]);
  const [project, ...others] = projects.filter(({ openTasks }) => openTasks > 0);
  const only = others.length === 0 ? project : undefined;
  const choose = only ? paths.project(only.key) : paths.projects;
  const begin = only ? (
    <QueueButton query={{ ready: only.key }}>Queue all ready tasks</QueueButton>
  ) : (
    <ButtonLink href={choose}>Choose a project</ButtonLink>
  );
  return (
    <>
      <Watch renderedAt={ctx.renderedAt} queue project task session usage command computer folder />
      <PageHeader title="Queue">
        <ButtonLink href={choose} variant="quiet">
          Choose tasks
        </ButtonLink>
      </PageHeader>
      <QueueOffer {...{ ctx, computers }} query={await searchParams} />
      <div className="space-y-3 border-b p-4 empty:hidden md:px-5">
        <WaitingLaunches {...{ ctx, computers }} type="queue" />
      </div>
      {queues.length === 0 && (
        <EmptyState icon={ListOrdered} title="Nothing is queued" action={begin}>
          Select tasks in a project and choose Queue. After one approval, your computer works through them while you are
          away.
        </EmptyState>
      )}
      {queues.map((queue) => {
        const computer = computers.find(({ id }) => id === queue.computerId);
        return computer && <QueueSection key={computer.id} {...{ queue, computer }} />;
      })}
    </>
  );
}
