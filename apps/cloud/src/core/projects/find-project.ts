/** Finds projects, among those that the actor reaches. */
import type { Project } from "@handback/db/generated/client";
import { sql } from "@handback/db/statement";
import type { ProjectIdentity } from "@handback/protocol/commands/order";
import { Refusal } from "@handback/protocol/refusal";
import { parseTaskKey } from "@handback/protocol/tasks/keys";
import { OPEN_STATUSES } from "@handback/protocol/tasks/vocabulary";
import type { Actor } from "../actor.ts";
import { type Context, readWorkspace, type Work } from "../context.ts";
import { countTasks } from "../tasks/select-tasks.ts";

/** A launched session reaches its own project only. Everyone else reaches the whole workspace. */
export function reachableProjectId(actor: Actor): string | undefined {
  return actor.kind === "launched" ? actor.projectId : undefined;
}

export function reachableProjects(tx: Work): Promise<Project[]> {
  return tx.db.project.findMany({ where: { id: reachableProjectId(tx.actor) }, orderBy: { key: "asc" } });
}

/** Those that a list of all tasks goes through. An archived project is left out, unless the query is a key in it. */
export async function listedProjects(tx: Work, query = ""): Promise<Project[]> {
  const named = parseTaskKey(query)?.projectKey;
  return (await reachableProjects(tx)).filter(({ archived, key }) => !archived || key === named);
}

/** A condition on any row that has a `project_id`. */
export const NOT_ARCHIVED = sql`project_id <> ALL(ARRAY(SELECT id FROM projects WHERE archived))`;

export function checkNotArchived({ archived, key }: Project): void {
  if (archived)
    throw new Refusal("conflict", `Project ${key} is archived. An owner or admin can unarchive it on its page.`);
}

export function projectsNamed(projects: readonly Project[], name: string): Project[] {
  return projects.filter((project) => project.name.toLowerCase() === name.trim().toLowerCase());
}

/** By key, else by name. A launched session may leave its own out. */
export function findProject(ctx: Context, reference: string | undefined): Promise<Project> {
  return readWorkspace(ctx, async (tx) => {
    const projects = await reachableProjects(tx);
    const choices = projects.map((project) => project.key).join(", ");
    const mend = choices ? `Choose from: ${choices}.` : "There are none yet; create one first.";
    if (reference === undefined) {
      if (tx.actor.kind === "launched" && projects[0]) return projects[0];
      throw new Refusal("invalid_input", "Choose a project.", { instead: `project is required. ${mend}` });
    }
    const byKey = projects.find((project) => project.key === reference.trim().toUpperCase());
    const [found, another] = byKey ? [byKey] : projectsNamed(projects, reference);
    if (!found) throw new Refusal("not_found", `There is no project ${JSON.stringify(reference)}. ${mend}`);
    if (another) throw new Refusal("invalid_input", `Several projects have that name, so give the key. ${mend}`);
    return found;
  });
}

/** Held until the transaction ends, by whatever numbers, orders or links the project's tasks. */
export async function lockProject(tx: Work, projectId: string): Promise<void> {
  await tx.db.execute`SELECT 1 FROM projects WHERE id = ${projectId}::uuid FOR NO KEY UPDATE`;
}

export function identityOf({ id, workspaceId, key, name }: Project): ProjectIdentity {
  return { id, workspaceId, key, name };
}

/** Counting stops early: show `openTasks` with `countOpenTasks`. */
export type ProjectSummary = Project & { openTasks: number };

/** Those that are in use, or else the archived ones. */
export function listProjects(ctx: Context, archived = false): Promise<ProjectSummary[]> {
  return readWorkspace(ctx, async (tx) => {
    const projects = (await reachableProjects(tx)).filter((project) => project.archived === archived);
    const ids = projects.map(({ id }) => id);
    const counts = await countTasks(tx, ids, OPEN_STATUSES);
    return projects.map((project, index) => ({ ...project, openTasks: counts[index] ?? 0 }));
  });
}
