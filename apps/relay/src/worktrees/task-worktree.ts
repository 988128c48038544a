/** Finds a task's worktree, or makes it from the task's base and the work of its prerequisites. */

import { Refusal } from "@handback/protocol/refusal";
import { isBranchName, taskBranches } from "@handback/protocol/worktrees/branch-names";
import type { Deletion } from "@handback/protocol/worktrees/wording";
import { bringsOtherBase, findBase, readUpstreams, refOf } from "./bases.ts";
import { addWorktree, type Preparation, projectHead } from "./create.ts";
import { DeletedWorktrees } from "./deleted.ts";
import {
  type Branch,
  type Entry,
  findEntry,
  type Origin,
  originOf,
  originOfBranch,
  recordsByPath,
  type WorktreeContext,
  writeNote,
} from "./list.ts";
import { firstFree, folderName, parseBranch } from "./names.ts";
import { addPrerequisites, type PrerequisiteRequest } from "./prerequisites.ts";
import { inspectWorktree, removeWorktree } from "./remove.ts";
import { findMoved } from "./repair.ts";
import { type BranchClaim, markBranch } from "./reused-keys.ts";
import { describeUnfilled } from "./submodules.ts";
import { findTaskBranch, findTaskEntry, nameTaskBranch } from "./task-branch.ts";

export interface TaskRequest extends Preparation, PrerequisiteRequest, BranchClaim {
  /** Its key, such as `DEV-22`. */
  task: string;
  /** The one that the order names. It replaces the base that the task's branch has, or else the request is refused. */
  base?: string;
  /** For a branch that has no base yet, in place of the one that is checked out. */
  defaultBase?: string;
  fromUpstream?: boolean;
  /** Work is to go on that was begun in a worktree of this name. */
  lostWorktree?: string;
}

export interface TaskOutcome {
  isNew: boolean;
  /** What git still held of a worktree whose folder had gone missing. */
  saved: Deletion["saved"];
  origin: Origin;
  /** What the user may have expected the worktree to hold, and it does not. */
  remarks: string[];
}

/** `own` is the task's worktree and `branch` its branch, as far as they exist. */
type Survey = WorktreeContext & { branches: Branch[]; own: Entry | undefined; branch: Branch | undefined };

export function checkedOutBranch({ repository, entries }: Omit<WorktreeContext, "notes">): string | undefined {
  const branch = entries.find(({ worktree }) => worktree.path === repository.top)?.worktree.branch;
  return branch && isBranchName(branch) ? branch : undefined;
}

function chooseBase({ branches }: Survey, task: string, name: string): Branch {
  if (taskBranches(task).includes(name)) throw new Refusal("invalid_input", `${task} cannot be its own base.`);
  return findBase(branches, name);
}

/** Merge needs the base as a local branch. */
async function makeLocal({ repository: { git } }: Survey, base: Branch): Promise<void> {
  if (base.remote) await git.run("branch", "--track", "--", base.localName, refOf(base));
}

async function findUpstream({ repository, branches }: Survey, base: Branch | undefined): Promise<Branch> {
  if (base?.remote) return base;
  const ref = base && (await readUpstreams(repository.git)).get(base.name);
  const upstream = branches.find((each) => refOf(each) === ref);
  if (upstream) return upstream;
  throw new Refusal("conflict", `${base?.name ?? "A detached HEAD"} has no upstream to start from.`);
}

/** Works out where a new branch begins. */
async function planBranch(survey: Survey, request: TaskRequest): Promise<Pick<TaskOutcome, "origin" | "remarks">> {
  const name = request.base ?? request.defaultBase ?? checkedOutBranch(survey);
  const base = name === undefined ? undefined : chooseBase(survey, request.task, name);
  const from = request.fromUpstream ? await findUpstream(survey, base) : base;
  const beginning = { name: from?.name ?? "the project's HEAD", commit: from?.commit ?? (await projectHead(survey)) };
  const { remarks, ...start } = await addPrerequisites(survey, { ...beginning, base: base?.localName }, request);
  if (base) await makeLocal(survey, base);
  else remarks.push("The project's folder is on no branch, so the task begins at its HEAD and has no base.");
  return { origin: { base: base?.localName, ...start }, remarks };
}

/** Whether nothing would be lost if the task's branch were made again. */
async function isUntouched(
  { repository, own, branch }: Survey,
  origin: Origin,
  request: TaskRequest,
): Promise<boolean> {
  if (!branch || branch.commit !== origin.start) return false;
  if (!own) return true;
  if (own.worktree.branch !== branch.name || request.isInUse?.(own.worktree.path)) return false;
  const held = await inspectWorktree(repository, own).catch(() => undefined);
  return held !== undefined && held.staged.count + held.unstaged.count + held.untracked.count === 0;
}

/** Gives work that is under way another base, unless merging it there would bring the old base's commits along. */
async function changeBase(survey: Survey, origin: Origin, task: string, name: string): Promise<Origin> {
  const { repository, branches, own, branch } = survey;
  const base = chooseBase(survey, task, name);
  const old = branches.find((each) => !each.remote && each.name === (origin.base ?? checkedOutBranch(survey)));
  const commit = own?.head ?? branch?.commit;
  const work = old && commit && { commit, oldBase: old.commit, start: origin.start };
  if (old && work && (await bringsOtherBase(repository.git, work, base.commit))) {
    const problem = `${task} was begun from ${old.name}, so its branch holds commits that ${name} lacks.`;
    const holder = own ? `worktree ${own.worktree.name} with its branch` : `branch ${branch?.name}`;
    const mend = `Start it with the base ${old.name}, or delete the ${holder} to begin anew from ${name}.`;
    throw new Refusal("conflict", `${problem} ${mend}`);
  }
  await makeLocal(survey, base);
  return { ...origin, base: name };
}

/** Refuses whatever would leave a second worktree beside the first. */
function checkOwn({ repository }: WorktreeContext, { withheld, worktree }: Entry, task: string): void {
  if (withheld === "foreign") {
    throw new Refusal("conflict", `${worktree.branch ?? task} is checked out in another project's worktree.`);
  }
  const moved = findMoved(repository, worktree.path);
  if (!moved || recordsByPath(repository).has(moved)) return;
  const mend = "Run `git worktree repair` on that folder, or move it away to go on from the task's branch.";
  throw new Refusal("conflict", `${moved} seems to hold the work of ${task}, but has lost its link to git. ${mend}`);
}

async function workIsGone({ repository, notes }: WorktreeContext, task: string, worktree: string): Promise<Refusal> {
  const deleted = (await new DeletedWorktrees(repository, notes).list()).find(({ name }) => name === worktree);
  const gone = `The worktree ${worktree} is gone, and there is no branch ${taskBranches(task)[0]} to go on from.`;
  const kept = deleted
    ? `Restore it on the project's page, where it is kept as ${deleted.id}.`
    : "Nothing of it is kept.";
  return new Refusal("conflict", `${gone} ${kept} You can start ${task} anew, from its base.`);
}

/** The origin of a task's existing branch or worktree, with the base that the request gives it. */
async function keepOrigin(survey: Survey, origin: Origin, request: TaskRequest): Promise<Origin> {
  const { task, base, defaultBase } = request;
  if (base !== undefined) return base === origin.base ? origin : changeBase(survey, origin, task, base);
  return survey.own ? origin : { ...origin, base: origin.base ?? defaultBase };
}

/** Everything that can refuse comes before the first change. */
export async function ensureTaskWorktree(
  context: WorktreeContext,
  branches: Branch[],
  request: TaskRequest,
): Promise<{ path: string } & TaskOutcome> {
  const { repository, notes } = context;
  const { task, copy, onMade } = request;
  const own = findTaskEntry(context, task);
  if (own) checkOwn(context, own, task);
  const branch = findTaskBranch(branches, task);
  const survey = { ...context, branches, own, branch };
  const known = own?.note ? originOf(own.note) : originOfBranch(notes, branch?.name);
  const isUsable = own?.worktree.health === "clean" && !own.withheld;
  if (!isUsable && !branch && request.lostWorktree) throw await workIsGone(context, task, request.lostWorktree);
  const wantsOtherStart = request.fromUpstream || (request.base !== undefined && request.base !== known.base);
  const isAnew = (!isUsable && !branch) || (wantsOtherStart && (await isUntouched(survey, known, request)));
  const { origin, remarks } = isAnew
    ? await planBranch(survey, { ...request, base: request.base ?? (branch && known.base) })
    : { origin: await keepOrigin(survey, known, request), remarks: [] as string[] };
  if (!isAnew && request.fromUpstream) remarks.push(`${task} goes on with its branch, and not from the upstream.`);
  if (isUsable && !isAnew) {
    const note = { name: own.worktree.name, managed: false, ...own.note, ...origin };
    if (own.record && origin.base !== known.base) await writeNote(repository, notes, own.record, note);
    return { path: own.worktree.path, isNew: false, saved: null, origin, remarks };
  }
  const taskBranch = parseBranch(nameTaskBranch(branches, task));
  const removed = own && (await removeWorktree(context, own, true));
  if (isAnew && branch) await repository.git.run("branch", "-D", "--", branch.name);
  const entries = context.entries.filter((entry) => entry !== own);
  const name = own?.note?.name ?? firstFree(folderName(task), (each) => findEntry(entries, each) !== undefined);
  const plan = { branch: taskBranch, start: isAnew ? origin.start : undefined, name, taskBranch, origin, copy, onMade };
  const path = await addWorktree({ ...context, entries }, plan);
  await markBranch(repository.git, taskBranch, request);
  remarks.push(...(await describeUnfilled(context.repository.git, context.repository.git.inWorktree(path))));
  return { path, isNew: true, saved: isUsable ? null : (removed?.saved ?? null), origin, remarks };
}
