/** Where a session's work stands, unless a merge that is checked first has more to say. */
import type { CheckedMerge } from "@handback/protocol/checks/checked-merge";
import { isUnderWay } from "@handback/protocol/checks/merge-rules";
import type { WorkState } from "@handback/protocol/review/vocabulary";
import type { ReactNode } from "react";
import { Badge } from "../kit/badge.tsx";
import { WorkBadge } from "./work-badge.tsx";

export function MergeBadge({ merge, state }: { merge: CheckedMerge | null; state: WorkState | null }): ReactNode {
  if (isUnderWay(merge)) return <Badge tone="accent">Checking the merge</Badge>;
  return merge?.state === "stopped" ? <Badge tone="bad">Merge stopped</Badge> : <WorkBadge state={state} />;
}
