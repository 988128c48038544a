/** One task: what needs attention first, then its report, its session, its text and its comments. */

import { isActive } from "@handback/protocol/sessions/vocabulary";
import { isClosed } from "@handback/protocol/tasks/vocabulary";
import { clsx } from "clsx";
import type { Metadata } from "next";
import { notFound, redirect } from "next/navigation";
import type { ReactNode } from "react";
import { holdsLaunch } from "../../../../../core/commands/view-command.ts";
import { getTimeline, timelinePosition } from "../../../../../core/comments/get-timeline.ts";
import { findDeletionOf } from "../../../../../core/deletions/kept-deletions.ts";
import { listAlertsOn } from "../../../../../core/inbox/alerts.ts";
import { listSessionPrompts } from "../../../../../core/inbox/prompts.ts";
import { projectPath, taskPath } from "../../../../../core/links.ts";
import { identityOf } from "../../../../../core/projects/find-project.ts";
import { briefOf } from "../../../../../core/tasks/find-task.ts";
import { isKeyOf } from "../../../../../core/tasks/former-keys.ts";
import { getTaskDetail } from "../../../../../core/tasks/get-task-detail.ts";
import { listDependents } from "../../../../../core/tasks/get-waiting.ts";
import { TryIt } from "../../../../../ui/apps/try-it.tsx";
import { StoredFiles } from "../../../../../ui/attachments/stored-files.tsx";
import { SeenMark } from "../../../../../ui/comments/seen-mark.tsx";
import { TaskTimeline } from "../../../../../ui/comments/task-timeline.tsx";
import { PageHeader, Section } from "../../../../../ui/kit/page.tsx";
import { TimeAgo } from "../../../../../ui/kit/time-ago.tsx";
import { Watch } from "../../../../../ui/live/live.tsx";
import { ArchivedNotice } from "../../../../../ui/projects/retire-project.tsx";
import { HeldDependents, QueuedNotice } from "../../../../../ui/queue/on-task-page.tsx";
import { QueueOffer } from "../../../../../ui/queue/queue-offer.tsx";
import { ImageGrid } from "../../../../../ui/reports/image-grid.tsx";
import { replyOffer } from "../../../../../ui/reports/reply-offer.ts";
import { Reports } from "../../../../../ui/reports/reports.tsx";
import { NextToReview } from "../../../../../ui/review/next-to-review.tsx";
import { reviewOffer } from "../../../../../ui/review/review-offer.ts";
import { SideBySide } from "../../../../../ui/review/side-by-side.tsx";
import { History } from "../../../../../ui/sessions/history.tsx";
import { Plan } from "../../../../../ui/sessions/plan.tsx";
import { SessionFacts } from "../../../../../ui/sessions/session-facts.tsx";
import { SessionPanel } from "../../../../../ui/sessions/session-panel.tsx";
import { WaitingLaunches } from "../../../../../ui/sessions/waiting-launches.tsx";
import { agentAtWork } from "../../../../../ui/tasks/agent-at-work.ts";
import { revealHidden } from "../../../../../ui/tasks/reveal-hidden.ts";
import { TaskActions } from "../../../../../ui/tasks/task-actions.tsx";
import { TaskFacts } from "../../../../../ui/tasks/task-facts.tsx";
import { TaskNotices } from "../../../../../ui/tasks/task-notices.tsx";
import { ImportedFrom, TaskText, TaskTitle } from "../../../../../ui/tasks/task-text.tsx";
import { DeletedTask } from "../../../../../ui/tidy/deleted-tasks.tsx";
import { TaskMenu, TidyProvider } from "../../../../../ui/tidy/tidy.tsx";
import { TaskUsage } from "../../../../../ui/usage/task-usage.tsx";
import { foldersOf } from "../../../../../ui/worktrees/project-folder.ts";
import {
  ifFound,
  readComputers,
  readInbox,
  readMembers,
  readProjects,
  type WorkspaceProps,
  workspaceContext,
} from "../../../../_server/page-context.ts";

type Props = WorkspaceProps<{ task: string }> & { searchParams: Promise<Record<string, unknown>> };

const COLUMN = "w-full min-w-0 space-y-7 px-4 md:px-8";

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: (await params).task.toUpperCase() };
}

export default async function TaskPage({ params, searchParams }: Props): Promise<ReactNode> {
  const { workspace, task: key } = await params;
  const ctx = await workspaceContext(workspace);
  const query = await searchParams;
  const page = query.reports;
  const [detail, computers] = await Promise.all([ifFound(getTaskDetail(ctx, key, Number(page))), readComputers(ctx)]);
  if (!detail) {
    const deleted = (await findDeletionOf(ctx, key)) ?? notFound();
    const folders = foldersOf(identityOf(deleted.project), computers);
    return <DeletedTask task={key.toUpperCase()} {...deleted} {...{ ctx, folders }} />;
  }
  const { task, sessions } = detail;
  if (!isKeyOf(key, task)) redirect(taskPath(workspace, task.key));
  const destinations = (await readProjects(ctx)).filter(({ id }) => id !== task.projectId);
  const [timeline, alerts, dependents, members] = await Promise.all([
    getTimeline(ctx, task.id, timelinePosition.parse(query)),
    ctx.workspace.personal ? [] : listAlertsOn(ctx, task.id),
    listDependents(ctx, task),
    ctx.workspace.personal ? undefined : readMembers(ctx),
  ]);
  const session = sessions.find(({ id }) => id === task.currentSessionId) ?? sessions[0];
  const computer = computers.find(({ id }) => id === session?.computerId);
  const prompts = await listSessionPrompts(ctx, session);
  const unreported = sessions.flatMap(({ images }) => images);
  const reply = replyOffer(detail, session, ctx.actor.userId, computers);
  const review = reviewOffer(detail, session, computers, reply);
  const hasWorkSoFar =
    (session?.state === "running" || session?.state === "stopped") &&
    session.place !== "cloud" &&
    session.worktreeState !== "gone";
  const atWork = agentAtWork(detail, computers);
  const isOpen = !isClosed(task.status);
  const mayResume = isOpen && !task.project.archived && !(computer && holdsLaunch(computer, detail.launches));
  const wording = mayResume ? { task: briefOf(task), editedBy: task.editedBy, editedAt: task.editedAt } : undefined;
  const own = session ? [task.id, session.id] : [task.id];
  const assignment = alerts.find(({ commentId }) => commentId === null);
  const linked = [...task.waitsFor, ...dependents.tasks];
  return (
    <>
      <Watch
        renderedAt={ctx.renderedAt}
        task={[task.id, ...linked.map(({ id }) => id)]}
        session={[...own, ...(session?.conflictsWith ?? []), ...detail.apps.map(({ id }) => id)]}
        usage={own}
        notes={session && !session.isTeammates ? [session.id] : []}
        command={own}
        prompt={own}
        project={[task.projectId]}
        folder={[task.projectId]}
        queue={[task.projectId]}
        computer
        presence
      />
      <PageHeader
        title={task.key}
        parent={{ label: task.project.name, href: projectPath(workspace, task.project.key) }}
      >
        <TaskActions detail={detail} computers={computers} reply={reply}>
          <NextToReview {...{ ctx, detail, session, readInbox }} />
        </TaskActions>
        <TidyProvider workspaceId={workspace} project={task.project.key} destinations={destinations} people={{}}>
          <TaskMenu task={task.key} />
        </TidyProvider>
      </PageHeader>
      <QueueOffer {...{ ctx, query, computers }} />
      <div className="flex flex-1 flex-col xl:grid xl:grid-cols-[minmax(0,1fr)_19rem] xl:grid-rows-[auto_1fr]">
        <div className={clsx(COLUMN, "pt-6 md:pt-8", review ? "col-span-2 border-b pb-8" : "mx-auto max-w-4xl")}>
          <div>
            {assignment && <SeenMark workspaceId={workspace} id={assignment.id} />}
            <TaskTitle task={task} atWork={atWork} />
            <p className="mt-1 text-muted text-sm">
              Last edited by {revealHidden(task.editedBy)}, <TimeAgo at={task.editedAt} />
            </p>
            {task.importedFrom && <ImportedFrom source={task.importedFrom} />}
          </div>
          <ArchivedNotice project={task.project} role={ctx.workspace.role} />
          <QueuedNotice {...{ ctx, detail, computers }} />
          {dependents.tasks.length > 0 && <HeldDependents {...{ ctx, detail }} />}
          <TaskNotices
            atWork={atWork}
            detail={detail}
            session={session}
            computers={computers}
            prompts={prompts}
            now={ctx.services.now()}
          />
          <TryIt {...{ task, session, computer }} apps={detail.apps} serverUrl={ctx.services.config.url} />
          {session && <WaitingLaunches {...{ ctx, computers }} projectId={task.projectId} sessionId={session.id} />}
          <SideBySide offer={review} notes={detail.notes} {...{ hasWorkSoFar, computer }}>
            {session && (
              <Reports
                shown={detail}
                {...{ session, computer, reply }}
                projectKey={task.project.key}
                isUnfolded={page !== undefined}
              />
            )}
          </SideBySide>
        </div>
        <div className={clsx(COLUMN, "col-start-1 max-w-4xl py-7", !review && "mx-auto")}>
          {unreported.length > 0 && (
            <Section title="Images" hint="Attached, and in no report yet.">
              <ImageGrid workspaceId={workspace} images={unreported} />
            </Section>
          )}
          {session && isActive(session.state) && <Plan steps={session.plan} />}
          {session && (
            <SessionPanel
              project={identityOf(task.project)}
              session={session}
              computer={computer}
              prompts={prompts}
              answers={detail.answers}
              wording={wording}
              task={{ key: task.key, isCurrent: true, isClosed: !isOpen }}
            />
          )}
          {session && !isActive(session.state) && <Plan steps={session.plan} />}
          <TaskText task={task} atWork={atWork} dependents={dependents} />
          {detail.answerFiles.length > 0 && (
            <Section title="Attached to answers">
              <StoredFiles workspaceId={workspace} files={detail.answerFiles} />
            </Section>
          )}
          <TaskTimeline
            {...{ timeline, alerts }}
            workspaceId={workspace}
            taskId={task.id}
            task={task.key}
            members={members ?? []}
            agentAtWork={atWork?.name}
          />
        </div>
        <aside
          className={clsx(
            "col-start-2 space-y-7 px-4 py-6 max-xl:border-t md:px-8 xl:border-l xl:px-5 xl:py-8",
            !review && "row-span-2 row-start-1",
          )}
        >
          <TaskFacts task={task} sessionBase={session?.base} members={members} />
          {session && <SessionFacts session={session} />}
          <TaskUsage ctx={ctx} taskId={task.id} shown={session?.usage} />
          <History sessions={sessions} />
        </aside>
      </div>
    </>
  );
}
