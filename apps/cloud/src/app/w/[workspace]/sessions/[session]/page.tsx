/** A session with no task, or an earlier one of a task. A task's current session is on that task's page. */
import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { listSessionPrompts } from "../../../../../core/inbox/prompts.ts";
import { identityOf } from "../../../../../core/projects/find-project.ts";
import { getSessionDetail } from "../../../../../core/sessions/session-detail.ts";
import { Notes } from "../../../../../ui/browser/notes.tsx";
import { Link } from "../../../../../ui/kit/link.tsx";
import { Notice } from "../../../../../ui/kit/notice.tsx";
import { PageHeader } from "../../../../../ui/kit/page.tsx";
import { Watch } from "../../../../../ui/live/live.tsx";
import { pathsIn } from "../../../../../ui/paths.ts";
import { Reports } from "../../../../../ui/reports/reports.tsx";
import { History } from "../../../../../ui/sessions/history.tsx";
import { ProblemNotice } from "../../../../../ui/sessions/problem-notice.tsx";
import { SessionAsks } from "../../../../../ui/sessions/session-asks.tsx";
import { SessionFacts } from "../../../../../ui/sessions/session-facts.tsx";
import { SessionPanel } from "../../../../../ui/sessions/session-panel.tsx";
import { WaitingLaunches } from "../../../../../ui/sessions/waiting-launches.tsx";
import { orNotFound, readComputers, type WorkspaceProps, workspaceContext } from "../../../../_server/page-context.ts";

type Props = WorkspaceProps<{ session: string }> & { searchParams: Promise<{ reports?: string | string[] }> };

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `Session ${(await params).session}` };
}

export default async function SessionPage({ params, searchParams }: Props): Promise<ReactNode> {
  const { workspace, session: reference } = await params;
  const ctx = await workspaceContext(workspace);
  const paths = pathsIn(workspace);
  const { reports: page } = await searchParams;
  const [{ session, project, task, ...reports }, computers] = await Promise.all([
    orNotFound(getSessionDetail(ctx, reference, Number(page))),
    readComputers(ctx),
  ]);
  if (task?.isCurrent) redirect(paths.task(task.key));
  const computer = computers.find(({ id }) => id === session.computerId);
  const prompts = await listSessionPrompts(ctx, session);
  return (
    <>
      <Watch
        renderedAt={ctx.renderedAt}
        project={[project.id]}
        session={[session.id]}
        usage={[session.id]}
        prompt={[session.id]}
        command={[session.id]}
        task={session.taskId ? [session.taskId] : []}
        presence
        computer
        folder={[project.id]}
      />
      <PageHeader
        title={`Session ${session.shortId}`}
        parent={{ label: project.name, href: paths.project(project.key) }}
      />
      <div className="flex flex-1 flex-col xl:flex-row">
        <div className="mx-auto w-full min-w-0 max-w-6xl space-y-5 px-4 py-4 md:px-8 md:py-8">
          <Notes topic={session.id} />
          <WaitingLaunches {...{ ctx, computers }} projectId={project.id} sessionId={session.id} />
          <SessionAsks session={session} computer={computer} prompts={prompts} />
          {task && (
            <Notice tone="neutral" title={`This is an earlier session of ${task.key}`}>
              <Link href={paths.task(task.key)} className="link">
                See how {task.key} stands now
              </Link>
            </Notice>
          )}
          {!(task && session.state === "stopped") && (
            <ProblemNotice session={session} computer={computer} prompts={prompts} now={ctx.services.now()} />
          )}
          <Reports
            shown={reports}
            {...{ session, computer }}
            projectKey={project.key}
            reply={null}
            isUnfolded={page !== undefined}
          />
          <SessionPanel project={identityOf(project)} {...{ session, computer, prompts, task }} />
        </div>
        <aside className="shrink-0 space-y-7 px-4 py-6 max-xl:border-t md:px-8 xl:w-76 xl:border-l xl:px-5 xl:py-8">
          <SessionFacts session={session} />
          <History sessions={[session]} />
        </aside>
      </div>
    </>
  );
}
