/** Merges a session's work into the project's folder. The result is worked out in full before anything moves. */

import type { ActionOf } from "@handback/protocol/commands/actions";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import type { MergeObstacle } from "@handback/protocol/review/channel";
import { pathsBetween } from "./changed-files.ts";
import { branchOf, needingDriver, unfinishedIn } from "./checkout.ts";
import { adoptCommit, asUser, whyNotCommit, writeCommit } from "./commit.ts";
import { type Comparison, isInPlace } from "./comparison.ts";
import { readablePath, someOf } from "./names.ts";
import { checkAsShown, type Snapshot, takeSnapshot } from "./snapshot.ts";
import { whyWorkIsUnfit } from "./unfit-work.ts";

type MergeRequest = Pick<ActionOf<"merge">, "shown" | "target">;

/** `commit` holds the session's work, and `result` is what the target's branch becomes. */
type Plan = { commit: string; result: string } | MergeObstacle;

export interface Merged {
  commit: string;
  remark: string;
}

async function whyTargetIsBusy({ target }: Comparison, snapshot: Snapshot): Promise<string | undefined> {
  const unfinished = unfinishedIn(target);
  if (unfinished) return `${target.top} is in the middle of ${unfinished}. Finish that first.`;
  if (!snapshot.target) return `${target.top} has a detached HEAD. Check out the branch to merge into.`;
  const options = ["--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=dirty"];
  const dirty = (await target.git.rawFields(["status", ...options])).map((line) => line.slice(3));
  if (dirty.length === 0) return undefined;
  return `${target.top} has uncommitted changes in ${someOf(dirty)}. Commit or stash them first.`;
}

/** Without the repository's own drivers, these files would be merged or checked out wrongly. */
async function whyDriversAreNeeded(
  comparison: Comparison,
  { base, tree, targetHead }: Snapshot,
): Promise<string | undefined> {
  const { work, target } = comparison;
  if ([work, target].every(({ withheld }) => withheld.filter.size + withheld.merge.size === 0)) return undefined;
  const changed = await pathsBetween(work.git, base, tree);
  const changedThere = new Set(await pathsBetween(work.git, base, targetHead));
  const changedByBoth = changed.filter((path) => changedThere.has(path));
  const paths = await Promise.all([
    needingDriver(work, "filter", changed),
    needingDriver(target, "filter", changed),
    needingDriver(target, "merge", changedByBoth),
  ]);
  if (paths.flat().length === 0) return undefined;
  return `Merging ${someOf([...new Set(paths.flat())])} takes a filter or merge driver in the repository's config, which Handback does not run. Merge this with git yourself.`;
}

export async function planMerge(comparison: Comparison, snapshot: Snapshot): Promise<Plan> {
  const { base, head, hasUncommitted, targetHead, target, branch } = snapshot;
  const obstacle = (reason: string): MergeObstacle => ({ reason, conflicts: [] });
  if (isInPlace(comparison)) return obstacle("The session worked in that folder itself, so there is nothing to merge.");
  if (base === head && !hasUncommitted) return obstacle("There is nothing to merge.");
  const reason =
    whyNotCommit(comparison, snapshot) ??
    (await whyWorkIsUnfit(comparison, snapshot, "merge")) ??
    (await whyDriversAreNeeded(comparison, snapshot)) ??
    (await whyTargetIsBusy(comparison, snapshot));
  if (reason) return obstacle(reason);

  const commit = await writeCommit(comparison, snapshot);
  if (base === targetHead) return { commit, result: commit };
  const options = ["--write-tree", "--name-only", "--no-messages", "-z"];
  const { status, output, errors } = await comparison.target.git.attemptBytes([
    "merge-tree",
    ...options,
    targetHead,
    commit,
  ]);
  const [tree, ...conflicts] = output.toString("latin1").split("\0").filter(Boolean);
  if (!tree) return obstacle(`git could not work out the merge: ${errors.trim()}`);
  if (status !== 0) {
    return {
      reason: `The work conflicts with ${target}${conflicts.length > 0 ? ` in ${someOf(conflicts)}` : ""}.`,
      conflicts: conflicts.length > 0 ? conflicts.slice(0, LIMITS.list).map(readablePath) : ["a renamed folder"],
    };
  }
  const message = `Merge ${branch ?? head}\n\n${comparison.subject}`;
  return { commit, result: await (await asUser(comparison)).commit(tree, [targetHead, commit], message) };
}

/** Git checks every file before it writes one. It is told to spare ignored files too, which it would overwrite. */
async function fastForward({ target }: Comparison, branch: string, result: string): Promise<void> {
  const git = target.git.configured({ [`branch.${branch}.mergeOptions`]: "" });
  const options = ["--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-verify-signatures", "--quiet"];
  const { status, errors } = await git
    .with({ GIT_REFLOG_ACTION: "handback merge" })
    .attempt("merge", ...options, result);
  if (status === 0) return;
  const inTheWay = [...errors.matchAll(/^\t(.+)$/gm)].map(([, name = ""]) => Buffer.from(name).toString("latin1"));
  if (inTheWay.length === 0) throw new Refusal("conflict", `git did not merge: ${errors.trim()}`);
  const mend = "Move that away first.";
  throw new Refusal(
    "conflict",
    `Nothing was changed: it would overwrite ${someOf(inTheWay)} in ${target.top}. ${mend}`,
  );
}

export async function mergeWork(
  comparison: Comparison,
  { shown, target }: MergeRequest,
  scratch: string,
): Promise<Merged> {
  const snapshot = await takeSnapshot(comparison, scratch);
  checkAsShown(snapshot, shown, target);
  const plan = await planMerge(comparison, snapshot);
  if ("reason" in plan) throw new Refusal("conflict", `Nothing was changed. ${plan.reason}`);
  // Working it out can take a while, and git merges into whichever branch is checked out by then.
  checkAsShown({ ...snapshot, target: await branchOf(comparison.target) }, shown, target);
  await fastForward(comparison, target, plan.result);
  return { commit: plan.commit, remark: await adoptCommit(comparison, shown, plan.commit) };
}

/** After a crash: completes a merge that had reached the target, and begins none that had not. */
export async function finishMerge(comparison: Comparison, { shown, target }: MergeRequest): Promise<Merged> {
  const { git } = comparison.target;
  const { head, tree } = shown;
  const branch = `refs/heads/${target}`;
  if (await git.contains(branch, head)) {
    if ((await git.run("rev-parse", `${head}^{tree}`)) === tree) return { commit: head, remark: "" };
    const later = await git.run("rev-list", "--no-commit-header", "--format=%H %T %P", `${head}..${branch}`, "--");
    const commit = later
      .split("\n")
      .find((line) => line.endsWith(` ${tree} ${head}`))
      ?.split(" ")[0];
    if (commit) return { commit, remark: await adoptCommit(comparison, shown, commit) };
  }
  throw new Refusal("unavailable", "The relay restarted before it had merged anything. Merge again.");
}
