/** A session in the list of sessions: what it is doing, where, for how long and at what cost. */
import { formatDuration, formatTokens, totalTokens } from "@handback/protocol/sessions/usage";
import { isActive, type PlanStep } from "@handback/protocol/sessions/vocabulary";
import { excerpt } from "@handback/protocol/wording";
import type { ReactNode } from "react";
import type { SessionLine } from "../../core/sessions/list-sessions.ts";
import { Gauge } from "../kit/gauge.tsx";
import { Link } from "../kit/link.tsx";
import { TimeAgo } from "../kit/time-ago.tsx";
import { LiveBadge } from "./session-badge.tsx";
import { describePlace, subjectOf } from "./session-words.ts";

/** More than fits on the widest row. */
const NOTE_LENGTH = 240;

/** What it asks, else the step that it is on, else the last thing that it said. */
function noteOf(session: SessionLine): string | null {
  if (!isActive(session.state)) return session.endReason ?? session.note;
  const step = session.plan.find(({ done }) => !done)?.step;
  return session.questions[0]?.text ?? step ?? session.note;
}

function Progress({ plan }: { plan: readonly PlanStep[] }): ReactNode {
  const done = plan.filter((step) => step.done).length;
  return (
    <>
      <Gauge share={done / plan.length} className="w-10" />
      {done} of {plan.length}
      <span className="sr-only"> steps</span>
    </>
  );
}

export function SessionRow({ session }: { session: SessionLine }): ReactNode {
  const { href, code, title } = subjectOf(session);
  const { usage, plan } = session;
  const note = noteOf(session);
  return (
    <li className="border-b">
      <Link
        href={href}
        className="-outline-offset-2 relative flex gap-x-5 gap-y-1.5 px-4 py-2.5 hover:bg-subtle max-xl:flex-col md:px-5 xl:items-center xl:py-2"
      >
        <span className="min-w-0 flex-1">
          <span className="flex items-baseline gap-2.5 max-xl:pr-16">
            <span className="shrink-0 text-muted tabular-nums md:min-w-14">{code}</span>
            <span className="line-clamp-2 font-medium md:line-clamp-1">{title}</span>
          </span>
          {note && <span className="line-clamp-1 text-muted text-sm md:pl-16.5">{excerpt(note, NOTE_LENGTH)}</span>}
        </span>
        <span className="grid grid-cols-[1fr_auto] items-center gap-x-3 gap-y-1 text-muted text-xs tabular-nums md:max-xl:pl-16.5 xl:grid-cols-[11.5rem_6rem_12rem_7.5rem_3.5rem]">
          <span className="flex items-center gap-2">
            <LiveBadge session={session} />
            {session.live && !session.doing && <span>Terminal open</span>}
          </span>
          <span className="flex items-center gap-2 max-xl:justify-end">
            {plan.length > 0 && <Progress plan={plan} />}
          </span>
          <span className="min-w-0">
            <span className="line-clamp-2">
              {describePlace(session)}
              {session.isOffline && !session.doing && <span className="text-warn"> (offline)</span>}
            </span>
          </span>
          <span className="flex justify-end gap-x-2.5 text-right xl:flex-col">
            {usage && <span>{formatTokens(totalTokens(usage))} tokens</span>}
            {usage && (
              <span>
                {formatDuration(usage.workingMilliseconds)}
                <span className="max-md:sr-only"> working</span>
              </span>
            )}
          </span>
          <TimeAgo at={session.createdAt} className="top-3.5 right-4 text-right max-xl:absolute md:right-5" />
        </span>
      </Link>
    </li>
  );
}
