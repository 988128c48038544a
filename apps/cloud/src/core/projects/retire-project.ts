/** Archiving a project, which can be undone at any time, and deleting one, which cannot. Both end all work in it. */
import type { Project } from "@handback/db/generated/client";
import { Refusal } from "@handback/protocol/refusal";
import { projectReference } from "@handback/protocol/tasks/fields";
import { count } from "@handback/protocol/wording";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { withdrawLaunchesIn } from "../commands/end-work.ts";
import { atLength, type Context, reshapeWorkspace, type Work } from "../context.ts";
import { removeFiles } from "../deletions/kept-deletions.ts";
import { id } from "../ids.ts";
import { endSessions } from "../sessions/end-sessions.ts";
import { logActivity } from "../workspaces/activity.ts";
import { requireRight } from "../workspaces/roles.ts";
import { findProject } from "./find-project.ts";

/** The computers' queues drop the project's entries when they next ask about them. */
async function endWorkIn(tx: Work, { id: projectId, key }: Project, how: string): Promise<void> {
  await endSessions(tx, { projectId }, `Its project was ${how}.`);
  await withdrawLaunchesIn(tx, projectId, `Project ${key} was ${how} before this launch began, so it was withdrawn.`);
}

export const archiving = z.object({ project: projectReference, archived: z.boolean() });

export function setArchived(ctx: Context, { project: reference, archived }: z.output<typeof archiving>): Promise<void> {
  requireActor(ctx.actor, "person");
  return reshapeWorkspace(ctx, async (tx) => {
    requireRight(tx, "manage_projects");
    const project = await findProject(tx, reference);
    if (project.archived === archived) return;
    if (archived) await endWorkIn(tx, project, "archived");
    await tx.db.project.update({ where: { id: project.id }, data: { archived } });
    await logActivity(tx, `${archived ? "archived" : "unarchived"} project ${project.key}`);
  });
}

/** It goes by its id, since a page that is behind could name another project that has taken the key. */
export const projectDeletion = z.object({ projectId: id, typedKey: projectReference });

function deleteRows(ctx: Context, { projectId, typedKey }: z.output<typeof projectDeletion>): Promise<void> {
  return reshapeWorkspace(ctx, async (tx) => {
    const { db } = tx;
    requireRight(tx, "manage_projects");
    const project = await db.project.findUnique({ where: { id: projectId } });
    if (!project) throw new Refusal("not_found", "There is no such project.");
    if (typedKey.trim().toUpperCase() !== project.key) {
      throw new Refusal("invalid_input", `That is not this project's key. Type ${project.key} to delete it.`);
    }
    await endWorkIn(tx, project, "deleted");
    const files = await db.query<{ id: string }>`
      SELECT id FROM images WHERE task_id IN (SELECT id FROM tasks WHERE project_id = ${projectId}::uuid)
      UNION SELECT id FROM images WHERE session_id IN (SELECT id FROM sessions WHERE project_id = ${projectId}::uuid)
      UNION SELECT unnest(file_ids) FROM deletions WHERE project_id = ${projectId}::uuid`;
    const tasks = await db.task.count({ where: { projectId } });
    await db.project.delete({ where: { id: projectId } });
    await removeFiles(
      tx,
      files.map((file) => file.id),
    );
    await logActivity(tx, `deleted project ${project.key}, with ${count(tasks, "task")}`);
  });
}

/** Nothing is removed from any computer: its folder, worktrees and branches stay. */
export function deleteProject(ctx: Context, input: z.output<typeof projectDeletion>): Promise<void> {
  requireActor(ctx.actor, "person");
  return atLength(ctx, "change", (tx) => deleteRows({ ...tx, workspaceId: ctx.workspaceId }, input));
}
