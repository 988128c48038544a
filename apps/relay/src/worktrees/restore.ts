/** Brings a deleted worktree back as a new one. It moves no branch and overwrites no file, and a failure loses nothing. */
import { basename } from "node:path";
import { Refusal } from "@handback/protocol/refusal";
import { parseTaskKey } from "@handback/protocol/tasks/keys";
import { taskBranches } from "@handback/protocol/worktrees/branch-names";
import { messageOf } from "../printable.ts";
import { addWorktree, type Preparation, projectHead } from "./create.ts";
import { type Deleted, DeletedWorktrees, SAVED } from "./deleted.ts";
import { writeWorktreeId } from "./identity.ts";
import { copyPaths } from "./ignored-files.ts";
import { findEntry, listBranches, originOfBranch, type WorktreeContext } from "./list.ts";
import { firstFree, sameName } from "./names.ts";
import { removeWorktree } from "./remove.ts";

/** The preparation is applied only if some of the worktree's own ignored files are gone. */
export type RestoreRequest = Preparation & { id: string; projectKey: string };

/** Saved work with no record does not say what its branch was, but a task's worktree is named after the task. */
function formerBranch({ record, name }: Deleted, projectKey: string): string | null {
  if (record) return record.branch;
  return parseTaskKey(name)?.projectKey === projectKey ? (taskBranches(name)[0] ?? null) : null;
}

/** With no saved work, the project's HEAD had all its commits, and stands in if git has since dropped them. */
async function formerHead(context: WorktreeContext, { id, hasWork, record }: Deleted): Promise<string> {
  const { git } = context.repository;
  if (hasWork) return git.run("rev-parse", "--verify", `${SAVED}${id}~2`);
  const isKnown = record?.head && (await git.attempt("cat-file", "-e", record.head)).status === 0;
  return (isKnown && record.head) || projectHead(context);
}

async function fill({ repository }: WorktreeContext, deleted: Deleted, path: string): Promise<void> {
  if (deleted.hasWork) {
    const git = await repository.git.inWorktree(path).guarded();
    await git.run("read-tree", "--reset", "-u", `${SAVED}${deleted.id}`);
    await git.run("read-tree", "--reset", `${SAVED}${deleted.id}~`);
  }
  if (!deleted.files) return;
  await copyPaths(deleted.files, path).catch((error: unknown) => {
    const problem = `its ignored files could not be put back: ${messageOf(error)}`;
    throw new Refusal("conflict", `${deleted.name} was not restored, since ${problem}. They are in ${deleted.files}.`);
  });
}

/** Returns the new worktree's path. It has its old name, folder and branch, as far as those are free. */
export async function restoreWorktree(given: WorktreeContext, request: RestoreRequest): Promise<string> {
  const { repository, notes } = given;
  const all = new DeletedWorktrees(repository, notes);
  const deleted = (await all.list()).find(({ id }) => id === request.id);
  if (!deleted) throw new Refusal("not_found", "That deleted worktree is no longer kept. It may have been restored.");
  const { record } = deleted;
  const former = formerBranch(deleted, request.projectKey);
  const halfMade = given.entries.find(
    ({ withheld, worktree }) => withheld === "half_made" && worktree.branch === former,
  );
  if (halfMade) await removeWorktree(given, halfMade, true);
  const context = { ...given, entries: given.entries.filter((entry) => entry !== halfMade) };

  const head = await formerHead(context, deleted);
  const locals = (await listBranches(repository, context.entries)).filter(({ remote }) => !remote);
  const isTaken = (branch: string): boolean => locals.some(({ name }) => sameName(name, branch));
  const isUnmoved = locals.some(({ name, commit, unavailable }) => name === former && commit === head && !unavailable);
  const branch = former && (isUnmoved || !isTaken(former)) ? former : firstFree(`restored-${deleted.id}`, isTaken);
  const name = firstFree(deleted.name, (each) => findEntry(context.entries, each) !== undefined);
  const path = await addWorktree(context, {
    ...((!deleted.files || record?.hasDropped) && { copy: request.copy, onMade: request.onMade }),
    branch,
    start: isUnmoved ? undefined : head,
    name,
    folder: record && basename(record.path),
    taskBranch: branch === former ? record?.taskBranch : undefined,
    origin: record?.origin ?? originOfBranch(notes, branch),
    async fill(made, gitFolder) {
      await fill(context, deleted, made);
      if (record?.identity && name === deleted.name) writeWorktreeId(gitFolder, record.identity);
    },
  });
  await all.forget(deleted.id);
  return path;
}
