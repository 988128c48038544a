/** What is open on a computer, against the most that it allows. */
import { count } from "@handback/protocol/wording";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { SessionLine } from "../../core/sessions/list-sessions.ts";
import { Gauge } from "../kit/gauge.tsx";
import { Link } from "../kit/link.tsx";
import { LiveBadge } from "../sessions/session-badge.tsx";
import { subjectOf } from "../sessions/session-words.ts";

interface OpenTerminalsProps {
  computer: ComputerView;
  sessions: readonly SessionLine[];
  /** The list of all its sessions. */
  href: string;
}

export function OpenTerminals({ computer, sessions, href }: OpenTerminalsProps): ReactNode {
  const most = computer.description?.maxSessions;
  const isFull = most !== undefined && sessions.length >= most;
  return (
    <div className="border-b pb-3">
      <div className="flex items-center gap-3">
        <h3 className="font-medium tabular-nums">
          {most ? `${sessions.length} of ${count(most, "session")}` : count(sessions.length, "session")} open
        </h3>
        {most && <Gauge share={sessions.length / most} tone={isFull ? "warn" : "accent"} className="w-16 md:w-24" />}
        <Link href={href} className="link ml-auto py-1">
          History
        </Link>
      </div>
      {isFull && (
        <p className="mb-1 text-warn text-xs">
          No more can start. Stop one, or raise <code>max-sessions</code> there.
        </p>
      )}
      <ul className="-mx-2">
        {sessions.map((session) => {
          const subject = subjectOf(session);
          return (
            <li key={session.id}>
              <Link
                href={subject.href}
                className="flex items-center gap-2.5 rounded-md px-2 py-2 hover:bg-subtle md:py-1"
              >
                <span className="min-w-14 shrink-0 text-muted tabular-nums">{subject.code}</span>
                <span className="min-w-0 flex-1 truncate">{subject.title}</span>
                <LiveBadge session={session} />
              </Link>
            </li>
          );
        })}
      </ul>
    </div>
  );
}
