/** A session with no task: its terminal, what it has used and its history. One on a task is on that task's page. */
import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { listSessionPrompts } from "../../../../../core/inbox/prompts.ts";
import { identityOf } from "../../../../../core/projects/find-project.ts";
import { getSessionDetail } from "../../../../../core/sessions/session-detail.ts";
import { Notes } from "../../../../../ui/browser/notes.tsx";
import { PromptCards } from "../../../../../ui/inbox/session-prompts.tsx";
import { PageHeader } from "../../../../../ui/kit/page.tsx";
import { Watch } from "../../../../../ui/live/live.tsx";
import { pathsIn } from "../../../../../ui/paths.ts";
import { History } from "../../../../../ui/sessions/history.tsx";
import { ProblemNotice } from "../../../../../ui/sessions/problem-notice.tsx";
import { SessionFacts } from "../../../../../ui/sessions/session-facts.tsx";
import { SessionPanel } from "../../../../../ui/sessions/session-panel.tsx";
import { orNotFound, readComputers, type WorkspaceProps, workspaceContext } from "../../../../_server/page-context.ts";

type Props = WorkspaceProps<{ session: string }>;

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: `Session ${(await params).session}` };
}

export default async function SessionPage({ params }: Props): Promise<ReactNode> {
  const { workspace, session: reference } = await params;
  const ctx = await workspaceContext(workspace);
  const paths = pathsIn(workspace);
  const [{ session, project, taskKey }, computers] = await Promise.all([
    orNotFound(getSessionDetail(ctx, reference)),
    readComputers(ctx),
  ]);
  if (taskKey) redirect(paths.task(taskKey));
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
          <PromptCards session={session} computer={computer} prompts={prompts} />
          <ProblemNotice session={session} computer={computer} prompts={prompts} now={ctx.services.now()} />
          <SessionPanel project={identityOf(project)} session={session} computer={computer} />
        </div>
        <aside className="shrink-0 space-y-7 px-4 py-6 max-xl:border-t md:px-8 xl:w-76 xl:border-l xl:px-5 xl:py-8">
          <SessionFacts session={session} />
          <History sessions={[session]} />
        </aside>
      </div>
    </>
  );
}
