/** Makes worktrees. A failure leaves no worktree and no branch. */
import { appendFileSync, existsSync, lstatSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { Refusal } from "@handback/protocol/refusal";
import { isTaskBranch } from "@handback/protocol/worktrees/branch-names";
import { checkOut } from "./check-out.ts";
import { copyIgnored, staysInside } from "./copy.ts";
import { shareCryptKeys } from "./git-crypt.ts";
import { copyHooks } from "./hooks.ts";
import {
  BEING_MADE,
  type Entry,
  findEntry,
  listBranches,
  type Note,
  type Origin,
  readText,
  recordsByPath,
  WORKTREES_FOLDER,
  type WorktreeContext,
  writeNote,
} from "./list.ts";
import { firstFree, folderName, parseBranch, parseName, sameName } from "./names.ts";
import { removeWorktree } from "./remove.ts";
import type { Repository } from "./repository.ts";
import { fillSubmodules } from "./submodules.ts";

const EXCLUDE = "/.claude/worktrees/";
/** `onMade` gets the folder where sessions will run, before the worktree counts as complete. */
export type Preparation = { copy?: string[]; onMade?: (folder: string) => void };
export type CreateRequest = Preparation & {
  branch: string;
  mode?: "new" | "existing_local" | "track_remote";
  name?: string;
};
type Plan = Preparation & {
  branch: string;
  /** If given, the branch is made there. */
  start?: string;
  upstream?: string;
  name?: string;
  /** What its folder is named after, if not its name. */
  folder?: string;
  taskBranch?: string;
  origin?: Origin;
  /** Runs after the checkout. `record` is git's folder about the worktree. */
  fill?(path: string, record: string): Promise<void>;
};

export function freeName(others: Entry[], text: string): string {
  const name = parseName(text);
  if (findEntry(others, name)) throw new Refusal("conflict", `A worktree is already named ${name}.`);
  return name;
}

/** Returns the new worktree's path. */
export async function createWorktree(context: WorktreeContext, request: CreateRequest): Promise<string> {
  const { mode = "new", copy, onMade } = request;
  const branch = parseBranch(request.branch);
  if (mode === "new" && isTaskBranch(`${branch.toLowerCase()}/`)) {
    throw new Refusal(
      "invalid_input",
      `The branch names ${branch.split("/")[0]} and all below it are kept for tasks. Choose another.`,
    );
  }
  const name = request.name === undefined ? undefined : freeName(context.entries, request.name);
  const branches = await listBranches(context.repository, context.entries);
  const local =
    mode === "track_remote" ? branches.find((each) => each.remote && each.name === branch)?.localName : branch;
  const halfMade = context.entries.find(
    ({ withheld, worktree }) => withheld === "half_made" && worktree.branch === local,
  );
  if (local && halfMade) {
    await removeWorktree(context, halfMade, true);
    const upstream = mode === "track_remote" ? `refs/remotes/${branch}` : undefined;
    return addWorktree(context, { branch: local, name, copy, onMade, upstream });
  }
  if (mode === "new") {
    const twin = branches.find((each) => !each.remote && sameName(each.name, branch));
    if (twin) throw new Refusal("conflict", `The branch ${twin.name} already exists.`);
    return addWorktree(context, { branch, name, copy, onMade, start: await projectHead(context) });
  }
  const remote = mode === "track_remote";
  const found = branches.find((each) => each.remote === remote && each.name === branch);
  if (!found) throw new Refusal("not_found", `There is no ${remote ? "remote-tracking" : "local"} branch ${branch}.`);
  if (found.unavailable) throw new Refusal("conflict", found.unavailable);
  if (!remote) return addWorktree(context, { branch, name, copy, onMade });
  const tracking = parseBranch(found.localName);
  return addWorktree(context, {
    branch: tracking,
    name,
    copy,
    onMade,
    start: found.commit,
    upstream: `refs/remotes/${branch}`,
  });
}

export async function projectHead({ repository }: WorktreeContext): Promise<string> {
  const head = await repository.git.head();
  if (!head) throw new Refusal("refused", "The repository has no commit to start a branch from. Commit first.");
  return head;
}

export function checkWorktreesFolder(top: string): void {
  if (!staysInside(top, WORKTREES_FOLDER)) {
    throw new Refusal("refused", `${join(top, WORKTREES_FOLDER)} must be a real folder, not a link or a file.`);
  }
}

/** Returns its path. */
export async function addWorktree({ repository, notes, entries }: WorktreeContext, plan: Plan): Promise<string> {
  const { git, top, prefix } = repository;
  checkWorktreesFolder(top);
  const name = plan.name ?? firstFree(folderName(plan.branch), (each) => findEntry(entries, each) !== undefined);
  const records = recordsByPath(repository);
  const path = firstFree(
    join(top, WORKTREES_FOLDER, folderName(plan.folder ?? name)),
    (each) => records.has(each) || lstatSync(each, { throwIfNoEntry: false }) !== undefined,
  );
  if (plan.start) {
    const { status, errors } = await git.attempt("branch", "--no-track", "--", plan.branch, plan.start);
    if (status !== 0) throw new Refusal("conflict", `The branch ${plan.branch} cannot be made: ${errors.trim()}`);
  }
  try {
    if (plan.upstream) await git.run("branch", `--set-upstream-to=${plan.upstream}`, "--", plan.branch);
    await git.run("worktree", "add", "--no-checkout", "--lock", "--reason", BEING_MADE, "--", path, plan.branch);
    const record = await fillWorktree(repository, path, plan);
    const note: Note = { name, managed: true, taskBranch: plan.taskBranch, ...plan.origin };
    await writeNote(repository, notes, record, note);
    plan.onMade?.(resolve(path, prefix));
    await git.run("worktree", "unlock", "--", path);
    return path;
  } catch (error) {
    if (existsSync(path)) await git.attempt("worktree", "remove", "--force", "--force", "--", path);
    if (plan.start) await git.attempt("branch", "-D", "--", plan.branch);
    throw error;
  }
}

/** Gives a worktree that was added without a checkout its files. Returns git's folder about it. */
export async function fillWorktree(
  { git, common, prefix }: Repository,
  path: string,
  plan: Pick<Plan, "copy" | "fill">,
): Promise<string> {
  exclude(common);
  const record = await git.inWorktree(path).gitFolder();
  await shareCryptKeys(git, record);
  await checkOut(git.inWorktree(path));
  await plan.fill?.(path, record);
  await fillSubmodules(git, git.inWorktree(path));
  await copyHooks(git, path);
  await copyIgnored(git, prefix, path, plan.copy ?? []);
  // The project's subfolder may hold nothing that is committed.
  if (staysInside(path, prefix)) mkdirSync(join(path, prefix), { recursive: true });
  return record;
}

function exclude(common: string): void {
  const file = join(common, "info", "exclude");
  if (readText(file).split(/\r?\n/).includes(EXCLUDE)) return;
  mkdirSync(join(common, "info"), { recursive: true });
  appendFileSync(file, `\n${EXCLUDE}\n`);
}
