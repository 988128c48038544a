/** What a computer says of a merge that it checks before landing it. */
import type { Session } from "@handback/db/generated/client";
import type { CheckedMerge } from "@handback/protocol/checks/checked-merge";
import { isUnderWay } from "@handback/protocol/checks/merge-rules";

/** Both times are the cloud's, in milliseconds. `stoppedAt` outlasts later merges, so that trying again notifies nobody. */
export type StoredMerge = CheckedMerge & { at: number; stoppedAt?: number | undefined };

/** Null once the session has moved on from a merge that ended. Reasons name folders, so teammates do not get them. */
export function viewCheckedMerge(session: Session, isTeammates: boolean): StoredMerge | null {
  const merge = session.checkedMerge as StoredMerge | null;
  if (!merge || session.computerId === null || session.deleted) return null;
  if (!isUnderWay(merge) && merge.at < session.changedAt.getTime()) return null;
  if (merge.state !== "landed" && !isUnderWay(merge) && session.workState === "merged") return null;
  return isTeammates ? { ...merge, reason: undefined, landed: undefined } : merge;
}

/** Since when a finished session has needed its person: its hand-back, or the last time that its merge was stopped. */
export function reviewNeededAt({ checkedMerge, changedAt }: Session): Date {
  return new Date(Math.max(changedAt.getTime(), (checkedMerge as StoredMerge | null)?.stoppedAt ?? 0));
}
