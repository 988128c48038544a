/** New sessions, resumes, second opinions and queues that have no task, and that an offline computer has not heard of. */
import type { Prisma } from "@handback/db/generated/client";
import { z } from "zod";
import { type Context, readWorkspace, type Work } from "../context.ts";
import { LAUNCH_COLUMNS, type LaunchView } from "./view-command.ts";

export const TASKLESS = {
  taskId: null,
  type: { in: ["new_session", "run_app", "resume", "second_opinion", "queue"] },
} satisfies Prisma.CommandWhereInput;

export interface TasklessLaunch {
  launch: LaunchView;
  summary: string;
  project: { id: string; key: string };
}

const withProject = z.object({ project: z.object({ id: z.string(), workspaceId: z.string(), key: z.string() }) });
const firstStart = z
  .object({ entries: z.array(z.object({ start: withProject })) })
  .transform(({ entries }) => entries[0]?.start);
/** No column names such a launch's project, so it is read from the order. A queue counts for its first task's. */
const onProject = z.object({ action: z.union([withProject, firstStart]) });

/** Those of the person's that are in this workspace, newest first. */
export async function findTaskless(tx: Work, which: Prisma.CommandWhereInput): Promise<TasklessLaunch[]> {
  const rows = await tx.db.command.findMany({
    where: { ...which, ...TASKLESS, userId: tx.actor.userId, body: { not: "" } },
    select: { ...LAUNCH_COLUMNS, summary: true, body: true },
    orderBy: { createdAt: "desc" },
  });
  return rows.flatMap(({ body, summary, ...launch }) => {
    const project = onProject.safeParse(JSON.parse(JSON.parse(body).order)).data?.action?.project;
    return project?.workspaceId === tx.workspaceId ? { launch, summary, project } : [];
  });
}

export async function listWaitingTaskless(ctx: Context, projectId?: string): Promise<TasklessLaunch[]> {
  const found = await readWorkspace(ctx, (tx) => findTaskless(tx, { state: "pending", computer: { gatewayId: null } }));
  return found.filter(({ project }) => !projectId || project.id === projectId);
}
