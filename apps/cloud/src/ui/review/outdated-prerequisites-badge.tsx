/** Marks work that was built on prerequisites which have moved on since. */
import type { OutdatedPrerequisite } from "@handback/protocol/review/changes";
import type { ReactNode } from "react";
import { Badge } from "../kit/badge.tsx";

export function OutdatedPrerequisitesBadge({ outdated = [] }: { outdated?: OutdatedPrerequisite[] }): ReactNode {
  const [first, ...others] = outdated;
  if (!first) return null;
  return <Badge tone="warn">Built on older {others.length === 0 ? first.task : "work"}</Badge>;
}
