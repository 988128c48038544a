import type { ReactNode } from "react";
import { Badge } from "../kit/badge.tsx";

/** The task was edited after the report's agent was given it. */
export function OutdatedBadge({ report }: { report: { outdated: boolean } }): ReactNode {
  return report.outdated && <Badge tone="warn">Answers an older text</Badge>;
}
