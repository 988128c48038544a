/** One item of the Inbox: what it is about, and the means to deal with it on the spot. */
import { excerpt } from "@handback/protocol/wording";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { Badge } from "../kit/badge.tsx";
import { Link } from "../kit/link.tsx";
import { TimeAgo } from "../kit/time-ago.tsx";
import type { Subject } from "../sessions/session-words.ts";

/** More than fits on two lines of the widest row. */
const NOTE_LENGTH = 320;

export interface RowContent {
  /** What a notification leads to. */
  anchor: string;
  subject: Subject;
  icon: ReactNode;
  /** Comes before the note. */
  lead?: ReactNode;
  note: string;
  /** Undefined if it is a teammate's, or there is none. */
  computer: ComputerView | undefined;
  isStopWaiting?: boolean;
  marks?: ReactNode;
  buttons?: ReactNode;
  /** Folded away under the note. */
  details?: ReactNode;
  /** What has to be read and answered. On a wide screen it stands beside the subject. */
  cards?: ReactNode;
}

export function InboxRow({ content, at, end }: { content: RowContent; at: Date; end: ReactNode }): ReactNode {
  const { anchor, subject, icon, lead, note, computer, marks, buttons, details, cards } = content;
  return (
    <li
      id={anchor}
      data-inbox-row
      className="relative flex scroll-my-20 flex-col gap-x-5 gap-y-2.5 border-b px-4 py-3 target:bg-accent/5 md:py-2.5 md:pr-13 md:pl-5 xl:flex-row xl:items-start"
    >
      <div className={clsx("min-w-0 max-md:pr-8", cards ? "xl:w-72 xl:shrink-0" : "xl:flex-1")}>
        <Link data-row href={subject.href} className="group flex scroll-my-24 gap-2.5 rounded-sm">
          <span className="flex h-5.5 items-center">{icon}</span>
          <span className="min-w-0 flex-1">
            <span className="flex items-baseline gap-2 leading-5.5">
              <span className="shrink-0 text-muted tabular-nums">{subject.code}</span>
              <span className="line-clamp-2 font-medium group-hover:underline">{subject.title}</span>
            </span>
            {lead && <span className="flex text-sm">{lead}</span>}
            {note && <span className="line-clamp-3 text-sm md:line-clamp-2">{excerpt(note, NOTE_LENGTH)}</span>}
          </span>
        </Link>
        <p className="mt-1 flex flex-wrap items-center gap-x-3 gap-y-1 pl-6.5 text-muted text-xs">
          {marks}
          {computer && <span className="truncate">On {computer.name}</span>}
          {computer && !computer.online && <Badge tone="warn">Computer offline</Badge>}
          {content.isStopWaiting && <Badge tone="warn">Stop is waiting</Badge>}
          <TimeAgo at={at} />
        </p>
        {details && <div className="max-w-3xl pl-6.5">{details}</div>}
      </div>
      {cards && <div className="min-w-0 space-y-2.5 md:max-xl:pl-6.5 xl:flex-1">{cards}</div>}
      {buttons && <div className="flex flex-wrap gap-2 max-md:*:flex-auto md:max-xl:pl-6.5">{buttons}</div>}
      <div className="absolute top-1 right-1.5 md:top-2.5 md:right-3">{end}</div>
    </li>
  );
}
