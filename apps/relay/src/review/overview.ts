/** All that a reviewer is told about a session's work before any of its code. */

import type { Overview } from "@handback/protocol/review/channel";
import { listChanges } from "./changed-files.ts";
import { commitCaveats } from "./commit.ts";
import { type Comparison, isInPlace } from "./comparison.ts";
import { planMerge } from "./merge.ts";
import { someOf } from "./names.ts";
import { findPushRoute } from "./push.ts";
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
  const { base, forks, head, tree, target, branch, hasUncommitted } = snapshot;
  const [changes, commits, plan, pushRoute] = await Promise.all([
    listChanges(comparison.work.git, snapshot),
    comparison.work.git.run("rev-list", "--count", head, "--not", ...forks, "--"),
    planMerge(comparison, snapshot),
    findPushRoute(comparison, snapshot),
  ]);
  const makesCommit = hasUncommitted || ("result" in plan && plan.result !== head);
  return {
    ...changes,
    shown: { base, head, tree },
    isInPlace: isInPlace(comparison),
    target,
    branch,
    worktree: comparison.worktree,
    commits: Number(commits),
    hasUncommitted,
    caveats: [...caveatsOf(snapshot), ...(await findUnseenChanges(comparison, snapshot, changes.files, scratch))],
    commitCaveats: makesCommit ? await commitCaveats(comparison) : [],
    mergeObstacle: "reason" in plan ? plan : null,
    pushRoute,
  };
}
