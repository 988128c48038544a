/** Says that a task's work conflicts with that of other tasks in review, before either is merged. */
import { count } from "@handback/protocol/wording";
import type { ReactNode } from "react";
import { Badge } from "../kit/badge.tsx";
import { ButtonLink } from "../kit/link.tsx";
import { Notice } from "../kit/notice.tsx";
import { pathsIn } from "../paths.ts";

const MOST_LINKS = 5;

function describe(keys: string[]): string {
  return `Conflicts with ${keys.length === 1 ? keys[0] : count(keys.length, "task")}`;
}

export function ConflictsBadge({ tasks = [] }: { tasks?: string[] | undefined }): ReactNode {
  return tasks.length > 0 && <Badge tone="warn">{describe(tasks)}</Badge>;
}

export function ConflictsNotice({ workspaceId, tasks }: { workspaceId: string; tasks: string[] }): ReactNode {
  if (tasks.length === 0) return null;
  return (
    <Notice tone="warn" title={describe(tasks)}>
      <p>Each can be merged alone. Whichever you merge second will have to go back to its agent with the conflict.</p>
      <div className="flex flex-wrap gap-2">
        {tasks.slice(0, MOST_LINKS).map((key) => (
          <ButtonLink key={key} href={pathsIn(workspaceId).task(key)}>
            See {key}
          </ButtonLink>
        ))}
      </div>
    </Notice>
  );
}
