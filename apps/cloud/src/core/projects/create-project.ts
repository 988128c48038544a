import type { Project } from "@handback/db/generated/client";
import { Refusal } from "@handback/protocol/refusal";
import type { NewProject } from "@handback/protocol/tasks/fields";
import { suggestProjectKey } from "@handback/protocol/tasks/keys";
import { type Context, changeWorkspace, readWorkspace, type Work } from "../context.ts";
import { holdToQuota } from "../quotas.ts";
import { repeatable } from "../repeatable.ts";
import { forgetKeysOf } from "../tasks/former-keys.ts";
import { logActivity } from "../workspaces/activity.ts";
import { projectsNamed, reachableProjects } from "./find-project.ts";

/** Nobody else adds a project until the transaction ends. */
async function lockProjects(tx: Work): Promise<Project[]> {
  await tx.db.execute`SELECT 1 FROM workspaces WHERE id = ${tx.workspaceId}::uuid FOR NO KEY UPDATE`;
  return reachableProjects(tx);
}

function addProject(ctx: Context, input: NewProject): Promise<Project> {
  if (ctx.actor.kind === "launched") throw new Refusal("refused", "A launched session cannot create projects.");
  return changeWorkspace(ctx, async (tx) => {
    const projects = await lockProjects(tx);
    const taken = projects.map((project) => project.key);
    const suggestion = suggestProjectKey(input.name, taken);
    const key = input.key ?? suggestion;
    const holder = projects.find((project) => project.key === key);
    if (holder) {
      const problem = `There is already ${holder.archived ? "an archived" : "a"} project with the key ${key}.`;
      throw new Refusal("conflict", `${problem} Choose another, such as ${suggestion}.`);
    }
    holdToQuota(tx, "projects");
    await forgetKeysOf(tx, key);
    await logActivity(tx, `created project ${key}: ${input.name}`);
    return tx.db.project.create({ data: { workspaceId: tx.workspaceId, key, name: input.name, createdAt: tx.now } });
  });
}

export const createProject = repeatable({
  name: "project",
  create: addProject,
  remember: (project) => project.id,
  find: async (ctx, id) => (await readWorkspace(ctx, reachableProjects)).find((project) => project.id === id),
});

/** The project with that key or, given no key, that name. It is made if there is none. */
export function ensureProject(ctx: Context, input: NewProject): Promise<{ project: Project; created: boolean }> {
  return changeWorkspace(ctx, async (tx) => {
    const projects = await lockProjects(tx);
    const found = input.key ? projects.find(({ key }) => key === input.key) : projectsNamed(projects, input.name)[0];
    if (found) tx.emit({ kind: "project", workspaceId: tx.workspaceId, projectId: found.id });
    return { project: found ?? (await createProject(tx, input)), created: !found };
  });
}
