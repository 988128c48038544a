/** How an agent says that its work came out. That is only its word, so it is never green. */
import type { Outcome } from "@handback/protocol/reports/vocabulary";
import type { ReactNode } from "react";
import { Badge } from "../kit/badge.tsx";

const BADGES: Record<Outcome, ReactNode> = {
  done: <Badge tone="neutral">Agent says complete</Badge>,
  partial: <Badge tone="warn">Agent says partial</Badge>,
  blocked: <Badge tone="bad">Agent says blocked</Badge>,
};

export function OutcomeBadge({ outcome }: { outcome: Outcome }): ReactNode {
  return BADGES[outcome];
}
