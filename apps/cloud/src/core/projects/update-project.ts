import type { Project } from "@handback/db/generated/client";
import { effort, modelName, newProject, projectReference } from "@handback/protocol/tasks/fields";
import { AGENTS } from "@handback/protocol/tasks/vocabulary";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { findComputer } from "../computers/choose-computer.ts";
import { type Context, changeWorkspace } from "../context.ts";
import { id } from "../ids.ts";
import { logActivity } from "../workspaces/activity.ts";
import { findProject } from "./find-project.ts";

/** What is left out stays; null clears. */
export const projectChanges = z.object({
  project: projectReference,
  name: newProject.shape.name.optional(),
  agent: z.enum(AGENTS).nullish(),
  model: modelName.nullish(),
  effort: effort.nullish(),
  computerId: id.nullish(),
});

export function updateProject(ctx: Context, changes: z.output<typeof projectChanges>): Promise<Project> {
  requireActor(ctx.actor, "person");
  return changeWorkspace(ctx, async (tx) => {
    const project = await findProject(tx, changes.project);
    const computerId = changes.computerId && (await findComputer(tx, changes.computerId)).id;
    // Every page's sidebar has the project's name.
    const isRenamed = (changes.name ?? project.name) !== project.name;
    tx.emit({ kind: isRenamed ? "workspace" : "project", workspaceId: tx.workspaceId, projectId: project.id });
    await logActivity(tx, `changed the settings of project ${project.key}`);
    return tx.db.project.update({
      where: { id: project.id },
      data: { name: changes.name, agent: changes.agent, model: changes.model, effort: changes.effort, computerId },
    });
  });
}
