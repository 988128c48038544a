/** Where a session's work stands. It shows nothing where that is not known. */
import type { WorkState } from "@handback/protocol/review/vocabulary";
import type { ReactNode } from "react";
import { Badge } from "../kit/badge.tsx";

const BADGES: Record<WorkState, ReactNode> = {
  unmerged: <Badge tone="neutral">Not merged</Badge>,
  conflicting: <Badge tone="bad">Conflicting</Badge>,
  pushed: <Badge tone="accent">Pushed</Badge>,
  merged: <Badge tone="good">Merged</Badge>,
};

export function WorkBadge({ state }: { state: WorkState | null | undefined }): ReactNode {
  return state && BADGES[state];
}
