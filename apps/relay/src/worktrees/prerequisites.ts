/** Merges the work of a task's prerequisites into the commit that its branch begins at, unless that has it already. */
import type { PrerequisiteWork } from "@handback/protocol/commands/order";
import { isRefusal, Refusal } from "@handback/protocol/refusal";
import { isRequired } from "@handback/protocol/tasks/starting-point";
import { taskBranches } from "@handback/protocol/worktrees/branch-names";
import { bringsOtherBase } from "./bases.ts";
import { FETCH_MILLISECONDS, type Git } from "./git.ts";
import { findLanding, withParts } from "./landing.ts";
import { type Branch, listBranches, type Origin, originOfBranch, type WorktreeContext } from "./list.ts";
import { gitFor } from "./remove.ts";
import { findTaskBranch, findTaskEntry } from "./task-branch.ts";

/** Tasks go by their keys, such as `DEV-22`. */
export interface PrerequisiteRequest {
  dependencies?: string[];
  /** What the server says of those that were worked on on another computer. */
  elsewhere?: PrerequisiteWork[];
  allowMissing?: boolean;
  /** Files of those tasks that this computer has seen land, and the commit in which they did: for a pull request, on a remote's branch. */
  landings?: { tree: string; at: string; remoteBranch?: string | undefined }[];
  /** Commits what is uncommitted in the worktree at that path. Answers false if that work is still going on. */
  commitWork?(path: string): Promise<boolean>;
}

/** `name` is how to speak of the commit, and `base` is the local branch that the task is for. */
type Beginning = { name: string; commit: string; base: string | undefined };
type Work = Pick<Branch, "name" | "localName" | "commit">;
export type Start = Required<Pick<Origin, "start" | "prerequisites">> & { remarks: string[] };

/** Returns the remotes that could not be asked. */
async function fetchBranches(git: Git, patterns: string[]): Promise<string[]> {
  const failed: string[] = [];
  for (const remote of (await git.run("remote")).split("\n").filter(Boolean)) {
    const refspecs = patterns.map((pattern) => `+refs/heads/${pattern}:refs/remotes/${remote}/${pattern}`);
    const options = ["--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head"];
    const ran = git.attemptBytes(["fetch", ...options, "--", remote, ...refspecs], "", FETCH_MILLISECONDS);
    if (!(await ran.then(({ status }) => status === 0).catch(() => false))) failed.push(remote);
  }
  return failed;
}

/** The pushed branch speaks for work on another computer, unless the one here has all of it. */
async function findWork(
  git: Git,
  branches: Branch[],
  { task, here, isElsewhere }: { task: string; here: Work | undefined; isElsewhere: boolean },
): Promise<Work | undefined> {
  let found = here;
  for (const pushed of branches.filter(({ remote, localName }) => remote && taskBranches(task).includes(localName))) {
    if (isElsewhere && !(found && (await git.contains(found.commit, pushed.commit)))) found = pushed;
  }
  return found;
}

function describeMissing({ task, computerName }: PrerequisiteWork, unreached: string[]): string {
  const remotes =
    unreached.length > 0 ? `git could not fetch from ${unreached.join(", ")}` : "no remote has its branch";
  return `${task} ran on ${computerName ?? "another computer"}, and ${remotes}.`;
}

function refuseMissing(work: PrerequisiteWork, unreached: string[]): Refusal {
  const mend = "Push its work from there, or start without it (the Start dialog's box, or --allow-missing).";
  return new Refusal("conflict", `${describeMissing(work, unreached)} Nothing was started. ${mend}`);
}

/**
 * Takes what a task's diff shows: whatever its worktree has checked out, with what is uncommitted there. An agent in a
 * sandbox cannot commit, so that may be all of its work. It becomes a commit of that task's own, which both tasks then
 * share, whichever is merged first.
 */
async function takeFromWorktree(
  context: WorktreeContext,
  task: string,
  { commitWork, allowMissing }: PrerequisiteRequest,
  remarks: string[],
): Promise<Work | undefined> {
  const entry = findTaskEntry(context, task);
  if (entry?.worktree.health !== "clean" || entry.withheld) return undefined;
  const { path, branch } = entry.worktree;
  const git = await gitFor(context.repository, entry);
  if ((await git.fields("status", "--porcelain", "-z", "-unormal", "--ignore-submodules=dirty")).length > 0) {
    const isCommitted = await commitWork?.(path).catch((error: unknown) => {
      if (!isRefusal(error)) throw error;
      if (allowMissing) return false;
      const problem = `Nothing was started, since the work of ${task} could not be committed. ${error.message}`;
      throw new Refusal("conflict", `${problem} That work is in ${path}.`);
    });
    const mend = "Merge that, and then press Update from base.";
    if (!isCommitted) remarks.push(`The worktree lacks what ${task} left uncommitted. ${mend}`);
  }
  const commit = await git.head();
  return commit ? { name: branch ?? task, localName: entry.note?.taskBranch ?? branch ?? "", commit } : undefined;
}

/** Merges without a checkout or a ref, so a conflict has nothing to undo. */
async function merge(git: Git, head: string, { name, commit }: Work, merged: string[]): Promise<string> {
  if (await git.contains(commit, head)) return commit;
  const options = ["--write-tree", "--name-only", "--no-messages", "-z"];
  const { status, output, errors } = await git.attempt("merge-tree", ...options, head, commit);
  const [tree = "", ...files] = output.split("\0").filter(Boolean);
  if (status === 0) return git.commit(tree, [head, commit], `Merge ${name}`);
  const cause = files.length > 0 ? `they conflict in ${files.join(", ")}.` : errors.trim();
  throw new Refusal("conflict", `${name} cannot be merged with ${merged.join(" and ")}: ${cause}`);
}

/** The local base lacks a pull request that was merged on GitHub until the user pulls, so the task begins further on. */
async function addRemoteLandings(
  git: Git,
  from: Beginning,
  { landings = [], allowMissing }: PrerequisiteRequest,
): Promise<Beginning> {
  let { commit } = from;
  for (const { at, remoteBranch } of landings) {
    if (!remoteBranch || remoteBranch !== from.base) continue;
    // The commit's id is from GitHub, so it does not matter which remote has it.
    if (!(await git.resolve(`${at}^{commit}`))) await fetchBranches(git, [remoteBranch]);
    if (!(await git.resolve(`${at}^{commit}`))) {
      if (allowMissing) continue;
      const problem = `A prerequisite was merged into ${remoteBranch} on GitHub, and git could not fetch that.`;
      throw new Refusal("conflict", `${problem} Nothing was started. Run \`git fetch\` in the project's folder.`);
    }
    const work = { name: `${remoteBranch} from GitHub`, localName: remoteBranch, commit: at };
    if (!(await git.contains(commit, at))) commit = await merge(git, commit, work, [from.name]);
  }
  return { ...from, commit };
}

export async function addPrerequisites(
  context: WorktreeContext,
  beginning: Beginning,
  request: PrerequisiteRequest,
): Promise<Start> {
  const { dependencies = [], elsewhere = [], allowMissing, landings = [] } = request;
  const { repository, notes } = context;
  const result: Start = { start: beginning.commit, prerequisites: [], remarks: [] };
  if (dependencies.length === 0) return result;
  const git = await repository.git.guarded();
  const from = await addRemoteLandings(git, beginning, request);
  result.start = from.commit;
  const toFetch = dependencies.filter((task) => elsewhere.some((work) => work.task === task));
  // A pattern covers both names of a task's branch, and is no error if it matches nothing.
  const patterns = toFetch.map((task) => `handback*/${task.toLowerCase()}`);
  const unreached = patterns.length > 0 ? await fetchBranches(git, patterns) : [];
  const branches = await listBranches(repository, []);
  const merged = [from.name];
  for (const task of dependencies) {
    const remote = elsewhere.find((work) => work.task === task);
    const here = (await takeFromWorktree(context, task, request, result.remarks)) ?? findTaskBranch(branches, task);
    const work = await findWork(git, branches, { task, here, isElsewhere: remote !== undefined });
    if (!work && remote && remote.state !== "merged") {
      if (isRequired(remote) && !allowMissing) throw refuseMissing(remote, unreached);
      result.remarks.push(`${describeMissing(remote, unreached)} The worktree has none of its work.`);
    }
    if (!work || (await git.contains(result.start, work.commit))) continue;
    const { commit } = work;
    const tree = await git.run("rev-parse", `${commit}^{tree}`);
    const landing = await findLanding(git, from.commit, commit, landings.find((each) => each.tree === tree)?.at);
    if (landing.at) continue;
    const { base = remote?.base, start, prerequisites = [] } = originOfBranch(notes, work.localName);
    const oldBase = base !== from.base && branches.find(({ localName }) => localName === base)?.commit;
    if (oldBase && (await bringsOtherBase(git, { commit, oldBase, start }, from.commit))) {
      result.remarks.push(`The work of ${task} was left out, since it would bring other commits of ${base} with it.`);
      continue;
    }
    result.start = await merge(git, await withParts(git, result.start, landing.parts), work, merged);
    // Its own prerequisites come with it, and Merge has to name those too.
    const inherited = prerequisites.filter((each) => !result.prerequisites.some((known) => known.task === each.task));
    result.prerequisites.push(...inherited, { task, commit });
    merged.push(work.name);
  }
  return result;
}
