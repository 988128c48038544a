/** A project's tasks as a list with its worktrees beside it, as a board, or as what waits for what. */
import { LIMITS } from "@handback/protocol/limits";
import { clsx } from "clsx";
import { ChartColumn, Folder, GitBranch, Pencil, Plus } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { findProject, identityOf } from "../../../../../core/projects/find-project.ts";
import { listSessions } from "../../../../../core/sessions/list-sessions.ts";
import { Notes } from "../../../../../ui/browser/notes.tsx";
import { buttonStyle } from "../../../../../ui/kit/button-style.ts";
import { ButtonLink } from "../../../../../ui/kit/link.tsx";
import { PageHeader } from "../../../../../ui/kit/page.tsx";
import { withQuery } from "../../../../../ui/kit/query.ts";
import { Watch } from "../../../../../ui/live/live.tsx";
import { pathsIn } from "../../../../../ui/paths.ts";
import { readPlanAddress } from "../../../../../ui/planning/plan-address.ts";
import { ProjectTasks } from "../../../../../ui/planning/project-tasks.tsx";
import { ArchivedNotice } from "../../../../../ui/projects/retire-project.tsx";
import { QueueOffer } from "../../../../../ui/queue/queue-offer.tsx";
import { WaitingLaunches } from "../../../../../ui/sessions/waiting-launches.tsx";
import { RecentlyDeleted } from "../../../../../ui/tidy/deleted-tasks.tsx";
import { foldersOf } from "../../../../../ui/worktrees/project-folder.ts";
import { WORKTREES_ANCHOR, WorktreeSidebar } from "../../../../../ui/worktrees/worktree-sidebar.tsx";
import {
  orNotFound,
  readComputers,
  readProjects,
  type WorkspaceProps,
  workspaceContext,
} from "../../../../_server/page-context.ts";

type Props = WorkspaceProps<{ project: string }> & { searchParams: Promise<Record<string, unknown>> };

/** The board's columns scroll by themselves, in what the page's bars leave of the screen. */
const FILLS_SCREEN =
  "flex h-[calc(100dvh-11rem-env(safe-area-inset-bottom))] min-h-96 flex-col md:h-[calc(100dvh-3rem)]";

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: (await params).project.toUpperCase() };
}

export default async function ProjectPage({ params, searchParams }: Props): Promise<ReactNode> {
  const { workspace, project: key } = await params;
  const ctx = await workspaceContext(workspace);
  const project = await orNotFound(findProject(ctx, key));
  const paths = pathsIn(workspace);
  const query = await searchParams;
  const address = readPlanAddress(query);
  const computers = await readComputers(ctx);
  const folders = foldersOf(identityOf(project), computers);
  const destinations = (await readProjects(ctx)).filter(({ id }) => id !== project.id);
  const hasFolder = folders.length > 0;
  const hasWorktrees = hasFolder && !address.view;
  const running = await listSessions(ctx, { project: project.key, status: "running", limit: LIMITS.page });
  const recent = hasWorktrees ? await listSessions(ctx, { project: project.key, limit: LIMITS.page }) : [];
  const older = running.filter(({ id }) => recent.every((session) => session.id !== id));
  // A deadline that passes names only its session.
  const ids = [project.id, ...running.map(({ id }) => id)];
  // A launch that has no task, and waits for an offline computer, is announced under no id.
  const commands = folders.some(({ computer }) => !computer.online) || ids;

  return (
    <>
      <Watch
        renderedAt={ctx.renderedAt}
        project={ids}
        task={ids}
        session={ids}
        folder={ids}
        queue={ids}
        command={commands}
        computer
        presence
      />
      <PageHeader title={project.name}>
        <ButtonLink href={withQuery(paths.usage, { project: project.key })} variant="quiet">
          <ChartColumn />
          <span className="max-md:sr-only">Usage</span>
        </ButtonLink>
        <ButtonLink href={paths.editProject(project.key)} variant="quiet">
          <Pencil />
          <span className="max-md:sr-only">Edit project</span>
        </ButtonLink>
        <ButtonLink href={paths.folders(project.key)} variant="quiet">
          <Folder className={hasFolder ? undefined : "text-warn"} />
          {hasFolder ? <span className="max-md:sr-only">Folder</span> : "Set folder"}
        </ButtonLink>
        {hasWorktrees && (
          <a href={`#${WORKTREES_ANCHOR}`} className={buttonStyle("quiet", "xl:hidden")}>
            <GitBranch />
            <span className="max-md:sr-only">Worktrees</span>
          </a>
        )}
        <div className={project.archived ? "hidden" : "max-md:hidden"}>
          <ButtonLink href={paths.newTask(project.key)} variant="primary">
            <Plus />
            New task
          </ButtonLink>
        </div>
      </PageHeader>
      <div className="flex flex-1 flex-col xl:flex-row">
        <div className={clsx("min-w-0 xl:flex-1", address.view === "board" && FILLS_SCREEN)}>
          <div className="space-y-3 border-b p-4 empty:hidden md:px-5">
            <ArchivedNotice project={project} role={ctx.workspace.role} />
            <Notes topic={project.id} />
            <WaitingLaunches {...{ ctx, computers }} projectId={project.id} />
          </div>
          <ProjectTasks key={project.id} {...{ ctx, project, address, running, folders, destinations }}>
            <QueueOffer {...{ ctx, query, computers }} />
          </ProjectTasks>
          {!address.view && <RecentlyDeleted {...{ ctx, project, folders }} />}
        </div>
        {hasWorktrees && <WorktreeSidebar folders={folders} sessions={[...recent, ...older]} />}
      </div>
    </>
  );
}
