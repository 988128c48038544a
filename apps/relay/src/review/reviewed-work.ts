/**
 * Keeps the work as it was when its reviewer sent it back, and lists what has changed since. Each review is a commit of
 * the work's files, whose parent has the files that the work was built on.
 */
import { join } from "node:path";
import type { Reviewed } from "@handback/protocol/review/changes";
import type { Overview } from "@handback/protocol/review/channel";
import type { Git } from "../worktrees/git.ts";
import { findPlaintext, newVersionsIn, RAW_CHANGES, usesCrypt } from "../worktrees/git-crypt.ts";
import { dropLeftReviews } from "../worktrees/review-refs.ts";
import { listChanges } from "./changed-files.ts";
import { type Comparison, type ComparisonParts, findComparison, withScratch } from "./comparison.ts";
import { mergeTrees } from "./forks.ts";
import { readablePath } from "./names.ts";
import { type Snapshot, takeSnapshot } from "./snapshot.ts";

/** The ref of the last review. The numbered ones beside it keep every version of a file that a comment can be on. */
const LATEST = "latest";

async function holdsPlaintext(git: Git, { ownBase, tree }: Snapshot, scratch: string): Promise<boolean> {
  if (!(await usesCrypt(git, [ownBase, tree]))) return false;
  const versions = newVersionsIn(await git.rawFields(["diff-tree", ...RAW_CHANGES, ownBase, tree]));
  return (await findPlaintext(git, versions, [ownBase, tree], join(scratch, "crypt-index"))).length > 0;
}

/** Work that differs from what the reviewer was shown does not count as reviewed. `run` is the one that made it. */
export async function keepReviewed(
  comparison: Comparison,
  run: number,
  reviewed: Reviewed,
  scratch: string,
): Promise<void> {
  const { reviewRefs, repository } = comparison;
  const { git } = comparison.work;
  if (!reviewRefs) return;
  await dropLeftReviews(repository);
  const snapshot = await takeSnapshot(comparison, scratch);
  if (await holdsPlaintext(git, snapshot, scratch)) return;
  const base = await git.commit(`${snapshot.ownBase}^{tree}`, [], "Base of the review");
  const work = await git.commit(snapshot.tree, [base], "Work under review");
  const names = (reviewed.tree ?? snapshot.tree) === snapshot.tree ? [run, LATEST] : [run];
  await git.bytes(["update-ref", "--stdin"], names.map((name) => `update ${reviewRefs}${name} ${work}\n`).join(""));
}

export function keepReviewedSession(parts: ComparisonParts, sessionId: string, reviewed: Reviewed): Promise<void> {
  return withScratch(parts.paths.reviews, async (scratch) =>
    keepReviewed(await findComparison(parts, sessionId), parts.records.get(sessionId)?.run ?? 0, reviewed, scratch),
  );
}

/** `tree`, with these raw paths as `source` has them. */
async function withFilesOf(git: Git, tree: string, source: string, paths: string[], scratch: string): Promise<string> {
  const indexed = git.with({ GIT_INDEX_FILE: join(scratch, "reviewed-index") });
  const wanted = new Set(paths);
  const entries = await git.rawFields(["ls-tree", "-r", "-z", "--full-tree", source]);
  const removals = paths.map((path) => `0 ${"0".repeat(tree.length)}\t${path}`);
  const additions = entries.filter((entry) => wanted.has(entry.slice(entry.indexOf("\t") + 1)));
  await indexed.run("read-tree", tree);
  await indexed.rawFields(["update-index", "-z", "--index-info"], [...removals, ...additions]);
  return indexed.run("write-tree");
}

/**
 * The reviewed work is first merged with what the work is built on now, so that a rebase or an update adds nothing to the
 * list. Where that conflicts, the file is compared with its new base. Takes a comparison whose objects are diverted.
 */
export async function listSinceReview(
  { work: { git }, reviewRefs }: Comparison,
  snapshot: Snapshot,
  scratch: string,
): Promise<Overview["sinceReview"]> {
  const reviewed = reviewRefs && (await git.resolve(`${reviewRefs}${LATEST}`));
  if (!reviewed) return null;
  const baseTree = await git.run("rev-parse", `${snapshot.ownBase}^{tree}`);
  const { tree, conflicts } = await mergeTrees(git, reviewed, await git.commit(baseTree, [`${reviewed}^`], "New base"));
  const base = conflicts ? await withFilesOf(git, tree, baseTree, conflicts, scratch) : tree;
  // All that was reviewed has been merged. What the agent changed after the review then conflicts with it.
  if (base === baseTree && (!conflicts || snapshot.tree === baseTree)) return null;
  return { ...(await listChanges(git, { ...snapshot, base })), conflicts: (conflicts ?? []).map(readablePath) };
}
