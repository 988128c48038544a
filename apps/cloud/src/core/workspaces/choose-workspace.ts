/** Which workspace a computer's command means. A project's key is unique only within one. */
import { Refusal } from "@handback/protocol/refusal";
import { type AccountContext, type Context, readWorkspace } from "../context.ts";
import { projectsNamed, reachableProjects } from "../projects/find-project.ts";
import { hasKeysOf } from "../tasks/former-keys.ts";
import { listWorkspaces, type WorkspaceView } from "./list-workspaces.ts";

export interface WantedProject {
  /** A name or an id. */
  workspace?: string | undefined;
  key?: string | undefined;
  /** Counts only with no key. */
  name?: string | undefined;
}

function choices(workspaces: readonly WorkspaceView[]): string {
  const listed = workspaces.map(({ id, name }) => `${JSON.stringify(name)} (${id})`).join(", ");
  return `Choose one with --workspace, by its name or id: ${listed}.`;
}

function findNamed(workspaces: readonly WorkspaceView[], typed: string): WorkspaceView {
  const wanted = typed.normalize().toLowerCase();
  const found = workspaces.filter(({ id, name }) => id === wanted || name.normalize().toLowerCase() === wanted);
  const quoted = JSON.stringify(typed);
  if (!found[0]) throw new Refusal("not_found", `You are in no workspace ${quoted}. ${choices(workspaces)}`);
  if (found[1]) throw new Refusal("invalid_input", `Several workspaces are named ${quoted}. ${choices(found)}`);
  return found[0];
}

/** A deleted project's key lives on in the tasks that had moved out of it. */
function holds(ctx: Context, { key, name = "" }: WantedProject): Promise<boolean> {
  return readWorkspace(ctx, async (tx) => {
    const projects = await reachableProjects(tx);
    if (!key) return projectsNamed(projects, name).length > 0;
    return projects.some((project) => project.key === key) || hasKeysOf(tx, key);
  });
}

/** The one named, else the only one that has the project, else the personal one. It never guesses between two. */
export async function chooseWorkspace(ctx: AccountContext, wanted: WantedProject): Promise<WorkspaceView> {
  const workspaces = await listWorkspaces(ctx);
  if (wanted.workspace) return findNamed(workspaces, wanted.workspace);
  if (workspaces.length === 1) return workspaces[0];
  const holders: WorkspaceView[] = [];
  for (const workspace of workspaces) {
    if (await holds({ ...ctx, workspaceId: workspace.id }, wanted)) holders.push(workspace);
  }
  if (holders.length < 2) return holders[0] ?? workspaces[0];
  const problem = `Several of your workspaces have a project ${wanted.key ?? JSON.stringify(wanted.name)}.`;
  throw new Refusal("invalid_input", `${problem} ${choices(holders)}`);
}
