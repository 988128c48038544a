/** All that a reviewer is told about a session's work before any of its code. */

import type { Overview } from "@handback/protocol/review/channel";
import { listChanges } from "./changed-files.ts";
import { commitCaveats } from "./commit.ts";
import { type Comparison, isInPlace } from "./comparison.ts";
import { planMerge } from "./merge.ts";
import { mergeWarnings } from "./merge-warnings.ts";
import { someOf } from "./names.ts";
import { findBaseRoute, findPushRoute } from "./push.ts";
import { listSinceReview } from "./reviewed-work.ts";
import { type Snapshot, takeSnapshot } from "./snapshot.ts";
import { findUnseenChanges } from "./unseen-changes.ts";

function caveatsOf({ nested, unfiltered, lacksStart }: Snapshot): string[] {
  return [
    lacksStart && "The commit at which the session began is not known, so this leaves out its commits.",
    nested.length > 0 && `Left out of the diff and of any commit, as a repository of its own: ${someOf(nested)}`,
    unfiltered.length > 0 && `Shown without the filter that the repository's config names: ${someOf(unfiltered)}`,
  ].filter((caveat) => caveat !== false);
}

/** Takes a comparison whose objects are diverted, since it tries the merge out. */
export async function readOverview(comparison: Comparison, scratch: string): Promise<Overview> {
  const snapshot = await takeSnapshot(comparison, scratch);
  const { base, ownBase, forks, head, tree, target, targetHead, branch, hasUncommitted } = snapshot;
  const { git } = comparison.work;
  const inPlace = isInPlace(comparison);
  const [changes, whole, commits, behind, plan, warnings, caveatsOfCommits, pushRoute, baseRoute] = await Promise.all([
    listChanges(git, { ...snapshot, base: ownBase }),
    base === ownBase ? null : listChanges(git, snapshot),
    git.run("rev-list", "--count", head, "--not", ...forks, "--"),
    git.run("rev-list", "--count", targetHead, "--not", head, "--"),
    planMerge(comparison, snapshot),
    inPlace ? [] : mergeWarnings(git, snapshot),
    inPlace ? [] : commitCaveats(comparison),
    findPushRoute(comparison, snapshot),
    inPlace || !target ? null : findBaseRoute(comparison, target),
  ]);
  return {
    ...changes,
    whole,
    sinceReview: await listSinceReview(comparison, snapshot, scratch),
    shown: { base, head, tree },
    isInPlace: inPlace,
    target,
    branch,
    worktree: comparison.worktree,
    commits: Number(commits),
    behind: Number(behind),
    hasUncommitted,
    caveats: [
      ...caveatsOf(snapshot),
      ...(await findUnseenChanges(comparison, snapshot, (whole ?? changes).files, scratch)),
    ],
    commitCaveats: caveatsOfCommits,
    mergeWarnings: warnings,
    mergeObstacle: "reason" in plan ? plan : null,
    mergedTree: "tree" in plan ? plan.tree : null,
    pushRoute,
    baseRoute,
  };
}
