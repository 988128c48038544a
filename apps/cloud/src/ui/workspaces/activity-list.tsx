/** Who did what, newest first. */

import type { ReactNode } from "react";
import { taskPath } from "../../core/links.ts";
import type { ActivityView } from "../../core/workspaces/activity.ts";
import { Link } from "../kit/link.tsx";
import { TimeAgo } from "../kit/time-ago.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";

export function ActivityLine({ by, agent, text, at }: Omit<ActivityView, "taskKey">): ReactNode {
  return (
    <>
      <span className="wrap-anywhere min-w-0 flex-1">
        <span className="font-medium">{agent ? `${revealHidden(by)}'s agent` : revealHidden(by)}</span>{" "}
        {revealHidden(text)}
        {agent && <span className="block text-muted text-xs">{revealHidden(agent)}</span>}
      </span>
      <TimeAgo at={at} className="text-muted text-xs" />
    </>
  );
}

const ROW = "flex items-baseline gap-3 px-4 py-2.5";

export function ActivityList({ workspaceId, events }: { workspaceId: string; events: ActivityView[] }): ReactNode {
  return (
    <ol aria-label="Activity" className="card divide-y overflow-hidden">
      {events.map((event) => (
        <li key={event.id} className={event.taskKey ? undefined : ROW}>
          {event.taskKey ? (
            <Link href={taskPath(workspaceId, event.taskKey)} className={`${ROW} -outline-offset-2 hover:bg-subtle`}>
              <ActivityLine {...event} />
            </Link>
          ) : (
            <ActivityLine {...event} />
          )}
        </li>
      ))}
    </ol>
  );
}
