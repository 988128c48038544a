/** What follows the Inbox's entries: the guide for a new user and, if there are none, that all is well. */
import { LIMITS } from "@handback/protocol/limits";
import { count } from "@handback/protocol/wording";
import { Inbox } from "lucide-react";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { Context } from "../../core/context.ts";
import { getFirstRun } from "../../core/guide/first-run.ts";
import type { ProjectSummary } from "../../core/projects/find-project.ts";
import { listQueues } from "../../core/queue/list-queues.ts";
import { standingOf } from "../../core/sessions/doings.ts";
import { listSessions } from "../../core/sessions/list-sessions.ts";
import { FirstRunGuide } from "../guide/first-run-guide.tsx";
import { EmptyState } from "../kit/empty-state.tsx";
import { ButtonLink } from "../kit/link.tsx";
import { pathsIn } from "../paths.ts";

interface NextStepProps {
  ctx: Context;
  computers: readonly ComputerView[];
  projects: readonly ProjectSummary[];
  isInboxEmpty: boolean;
}

async function AllIsWell({ ctx, projects }: Pick<NextStepProps, "ctx" | "projects">): Promise<ReactNode> {
  const paths = pathsIn(ctx.workspaceId);
  const open = await listSessions(ctx, { status: "running", limit: LIMITS.page });
  const running = open.filter(({ doing }) => doing && standingOf(doing) === "at_work").length;
  const waiting = open.length - running;
  const project = projects.find(({ openTasks }) => openTasks > 0) ?? projects[0];
  let action = <ButtonLink href={paths.newProject}>Add a project</ButtonLink>;
  if (project) action = <ButtonLink href={paths.project(project.key)}>Choose the next task</ButtonLink>;
  if (open.length > 0) action = <ButtonLink href={paths.sessions}>Watch the sessions</ButtonLink>;
  const queued = (await listQueues(ctx)).flatMap(({ entries }) => entries).filter(({ state }) => state === "waiting");
  if (queued.length > 0) action = <ButtonLink href={paths.queue}>Watch the queue</ButtonLink>;
  return (
    <EmptyState icon={Inbox} title="Nothing needs you" action={action}>
      {running > 0 ? count(running, "session") : "No agent is"} at work{waiting > 0 && `, and ${waiting} waiting`}.
      {queued.length > 0 && ` The queue has ${count(queued.length, "task")} to start.`} Reports, questions and anything
      stuck will show up here.
    </EmptyState>
  );
}

export async function NextStep({ ctx, computers, projects, isInboxEmpty }: NextStepProps): Promise<ReactNode> {
  const { workspaceId } = ctx;
  const progress = await getFirstRun(ctx);
  const isSettingUp = progress !== null && progress.session === null;
  return (
    <>
      {progress && (
        <FirstRunGuide {...progress} {...{ workspaceId, computers, projects }} paths={pathsIn(workspaceId)} />
      )}
      {isInboxEmpty && !isSettingUp && <AllIsWell ctx={ctx} projects={projects} />}
    </>
  );
}
