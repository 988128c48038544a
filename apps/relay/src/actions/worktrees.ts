/** What people and agents do to a project's worktrees, with all that it means for sessions and the dashboard. */

import type { ActionOf } from "@handback/protocol/commands/actions";
import type { ProjectIdentity } from "@handback/protocol/commands/order";
import { Refusal } from "@handback/protocol/refusal";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import type { Deletion, Inspection } from "@handback/protocol/worktrees/wording";
import type { Checks } from "../checks/checks.ts";
import type { Describer } from "../link/describer.ts";
import type { Standings } from "../review/standings.ts";
import type { SessionRecord } from "../sessions/records.ts";
import { isWithin, requireProject } from "../store/project-folders.ts";
import type { CreateRequest } from "../worktrees/create.ts";
import type { Worktree } from "../worktrees/list.ts";
import { findWorktree, restoreDeleted, type WorktreeParts } from "../worktrees/repositories.ts";
import type { Setups } from "../worktrees/setups.ts";
import type { ActionHandlers } from "./act.ts";
import type { DeletionParts } from "./steering.ts";

export type ChangeParts = WorktreeParts &
  DeletionParts & {
    setups: Pick<Setups, "markPending">;
    standings: Pick<Standings, "whileRemoving">;
    checks: Pick<Checks, "stopIn">;
  };
export type DeleteRequest = Omit<ActionOf<"delete_worktree">, "type">;

/** Of any project, since two can share a repository. */
export function runningIn({ records }: ChangeParts, { path }: Worktree): SessionRecord[] {
  return records.list().filter(({ process, folder }) => process !== "ended" && isWithin(path, folder));
}

export async function createWorktree(
  parts: ChangeParts,
  identity: ProjectIdentity,
  { branch, mode, name }: Pick<CreateRequest, "branch" | "mode" | "name">,
): Promise<Worktree> {
  const project = requireProject(parts, identity);
  const created = await (await parts.repositories.of(project)).create({
    branch,
    mode,
    name,
    copy: project.copy,
    onMade: (folder) => parts.setups.markPending(folder),
  });
  await parts.repositories.refresh(project.id);
  return created;
}

export async function renameWorktree(
  parts: ChangeParts,
  { project, worktree, name }: Omit<ActionOf<"rename_worktree">, "type">,
): Promise<Worktree> {
  const { repositories, records, outboxSender } = parts;
  const worktrees = await repositories.of(requireProject(parts, project));
  const from = (await worktrees.named(worktree)).name;
  const renamed = await worktrees.rename(worktree, name);
  const to = renamed.name;
  outboxSender.report({ type: "worktree_renamed", workspaceId: project.workspaceId, projectId: project.id, from, to });
  for (const record of records.list()) {
    if (record.project.id === project.id && record.worktree === from) records.change(record, { worktree: to });
  }
  await repositories.refresh(project.id);
  return renamed;
}

export async function inspectWorktree(parts: ChangeParts, project: ProjectIdentity, name: string): Promise<Inspection> {
  return (await parts.repositories.of(requireProject(parts, project))).inspect(name);
}

/** Refuses whatever deleting would, before anyone is asked or anything is stopped. */
export async function checkDeletion(
  parts: ChangeParts,
  { project, worktree, stopSessions }: DeleteRequest,
): Promise<{ inspection: Inspection; running: SessionRecord[] }> {
  const inspection = await inspectWorktree(parts, project, worktree);
  const running = runningIn(parts, await findWorktree(parts, project, worktree));
  if (running.some((record) => record.project.id !== project.id)) {
    throw new Refusal("conflict", `Another project has a session running in ${worktree}. Stop that first.`);
  }
  // An app holds no work, so it ends with its worktree unasked.
  const atWork = running.filter(({ app }) => !app);
  if (atWork.length > 0 && !stopSessions) {
    const names = atWork.map(({ sessionId }) => shortId(sessionId)).join(", ");
    throw new Refusal("conflict", `Sessions are running in ${worktree}: ${names}. Stop them first, or with it.`);
  }
  return { inspection, running };
}

/** Takes its turn with launches, so that none starts in a folder that is going. */
export function deleteWorktree(parts: ChangeParts, request: DeleteRequest): Promise<Deletion> {
  const { launcher, processes, repositories } = parts;
  return launcher.inTurn(async () => {
    const { running } = await checkDeletion(parts, request);
    await Promise.all(running.map((record) => processes.stop(record)));
    const worktrees = await repositories.of(requireProject(parts, request.project));
    const { path } = await worktrees.named(request.worktree);
    await parts.checks.stopIn(path);
    const deletion = await parts.standings.whileRemoving(path, () => worktrees.delete(request.worktree, request));
    await repositories.refresh(request.project.id);
    return deletion;
  });
}

export function worktreeActions(parts: ChangeParts & { describer: Pick<Describer, "rescan"> }) {
  return {
    create_worktree: async ({ action }) => void (await createWorktree(parts, action.project, action)),
    rename_worktree: async ({ action }) => void (await renameWorktree(parts, action)),
    inspect_worktree: ({ action }) => inspectWorktree(parts, action.project, action.worktree),
    delete_worktree: ({ action }) => deleteWorktree(parts, action),
    async restore_worktree({ action }) {
      await restoreDeleted(parts, requireProject(parts, action.project), action.deleted);
      await parts.repositories.refresh(action.project.id);
    },
    async set_folder({ action }) {
      await parts.projects.set(action.project, action.folder);
      await parts.repositories.follow();
      void parts.describer.rescan();
    },
  } satisfies Partial<ActionHandlers>;
}
