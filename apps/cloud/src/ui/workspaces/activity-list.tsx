/** Who did what, newest first. */

import type { ReactNode } from "react";
import { taskPath } from "../../core/links.ts";
import type { ActivityView } from "../../core/workspaces/activity.ts";
import { Link } from "../kit/link.tsx";
import { Section } from "../kit/page.tsx";
import { TimeAgo } from "../kit/time-ago.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";

function Line({ by, agent, text, at }: ActivityView): ReactNode {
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
              <Line {...event} />
            </Link>
          ) : (
            <Line {...event} />
          )}
        </li>
      ))}
    </ol>
  );
}

export function TaskActivity({ events, hasMore }: { events: ActivityView[]; hasMore: boolean }): ReactNode {
  if (events.length === 0) return null;
  return (
    <Section title="Activity" hint={hasMore && "Earlier changes are in the workspace's activity, under Settings."}>
      <ol className="space-y-2.5 text-sm">
        {events.map((event) => (
          <li key={event.id} className="flex items-baseline gap-2">
            <Line {...event} />
          </li>
        ))}
      </ol>
    </Section>
  );
}
