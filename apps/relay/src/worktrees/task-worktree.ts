/** Finds a task's worktree, or makes it from the task's base and the work of its prerequisites. */
import { Refusal } from "@handback/protocol/refusal";
import type { Deletion } from "@handback/protocol/worktrees/wording";
import { addWorktree, checkBranch, type Preparation, projectHead } from "./create.ts";
import { DeletedWorktrees } from "./deleted.ts";
import { type Branch, findEntry, listBranches, type Origin, originOf, type WorktreeContext } from "./list.ts";
import { firstFree, folderName, taskBranch } from "./names.ts";
import { removeWorktree } from "./remove.ts";

/** Tasks go by their keys, such as `DEV-22`. With a `lostWorktree`, work is to go on that was begun in one of that name. */
export type TaskRequest = Preparation & { task: string; dependencies?: string[]; lostWorktree?: string };
/** `saved` is what git still held of a worktree whose folder had gone missing. */
export type TaskOutcome = { isNew: boolean; saved: Deletion["saved"]; origin: Origin };

export async function ensureTaskWorktree(
  context: WorktreeContext,
  request: TaskRequest,
): Promise<{ path: string } & TaskOutcome> {
  const branch = await checkBranch(context, taskBranch(request.task));
  const own =
    context.entries.find(({ worktree }) => worktree.branch === branch) ??
    context.entries.find(({ note }) => note?.taskBranch === branch);
  if (own?.withheld === "foreign") {
    throw new Refusal("conflict", `${branch} is checked out in another project's worktree.`);
  }
  if (own?.worktree.health === "clean" && !own.withheld) {
    return { path: own.worktree.path, isNew: false, saved: null, origin: originOf(own.note) };
  }
  const removed = own && (await removeWorktree(context, own, true));
  const entries = context.entries.filter((entry) => entry !== own);
  const locals = (await listBranches(context.repository, entries)).filter((each) => !each.remote);
  const dependencies = (request.dependencies ?? []).flatMap((task) =>
    locals.filter(({ name }) => name === taskBranch(task)).map((each) => ({ ...each, task })),
  );
  const hasBranch = locals.some(({ name }) => name === branch);
  if (!hasBranch && request.lostWorktree) throw await workIsGone(context, request.task, request.lostWorktree);
  const base = entries.find(({ worktree }) => worktree.path === context.repository.top)?.worktree.branch ?? undefined;
  const origin = hasBranch ? originOf(own?.note) : { base, ...(await mergeAll(context, dependencies)) };
  const start = hasBranch ? undefined : origin.start;
  const name = own?.note?.name ?? firstFree(folderName(request.task), (each) => findEntry(entries, each) !== undefined);
  const path = await addWorktree(
    { ...context, entries },
    { branch, start, name, taskBranch: branch, origin, copy: request.copy, onMade: request.onMade },
  );
  return { path, isNew: true, saved: removed?.saved ?? null, origin };
}

async function workIsGone({ repository, notes }: WorktreeContext, task: string, worktree: string): Promise<Refusal> {
  const deleted = (await new DeletedWorktrees(repository, notes).list()).find(({ name }) => name === worktree);
  const gone = `The worktree ${worktree} is gone, and there is no branch ${taskBranch(task)} to go on from.`;
  const kept = deleted
    ? `Restore it on the project's page, where it is kept as ${deleted.id}.`
    : "Nothing of it is kept.";
  return new Refusal("conflict", `${gone} ${kept} You can start ${task} anew, from the project's HEAD.`);
}

/** Merges without a checkout or a ref, so a conflict has nothing to undo. */
async function mergeAll(context: WorktreeContext, dependencies: (Branch & { task: string })[]): Promise<Origin> {
  const git = await context.repository.git.guarded();
  let head = await projectHead(context);
  const merged = ["the project's HEAD"];
  const prerequisites: Origin["prerequisites"] = [];
  for (const { task, name, commit } of dependencies) {
    if (await git.contains(head, commit)) continue;
    const { status, output, errors } = await git.attempt(
      "merge-tree",
      "--write-tree",
      "--name-only",
      "--no-messages",
      "-z",
      head,
      commit,
    );
    const [tree = "", ...files] = output.split("\0").filter(Boolean);
    if (status !== 0) {
      const cause = files.length > 0 ? `they conflict in ${files.join(", ")}.` : errors.trim();
      throw new Refusal("conflict", `${name} cannot be merged with ${merged.join(" and ")}: ${cause}`);
    }
    head = (await git.contains(commit, head)) ? commit : await git.commit(tree, [head, commit], `Merge ${name}`);
    merged.push(name);
    prerequisites.push({ task, commit });
  }
  return { start: head, prerequisites };
}
