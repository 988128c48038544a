/** A session under its worktree: what it is, and what it is doing. */

import type { ReactNode } from "react";
import type { SessionLine } from "../../core/sessions/list-sessions.ts";
import { TONE_TEXT } from "../kit/badge.tsx";
import { Link } from "../kit/link.tsx";
import { describeState } from "../sessions/session-badge.tsx";
import { SessionControls } from "../sessions/session-controls.tsx";
import { agentName, subjectOf } from "../sessions/session-words.ts";
import type { ProjectFolder } from "./project-folder.ts";

export function SessionEntry({ folder, session }: { folder: ProjectFolder; session: SessionLine }): ReactNode {
  const { href, code, title } = subjectOf(session);
  const { words, tone, pulse } = describeState(session);
  const agent = agentName(session);
  return (
    <li className="flex items-center rounded-md hover:bg-subtle">
      <Link href={href} className="-outline-offset-2 flex min-w-0 flex-1 gap-2 rounded-md py-1.5 pl-8">
        <span
          className={`mt-2 size-1.5 shrink-0 rounded-full bg-current md:mt-1.75 ${TONE_TEXT[tone]} ${pulse ? "motion-safe:animate-pulse" : ""}`}
        />
        <span className="min-w-0">
          <span className="block truncate">
            {session.task && <span className="text-muted">{code} </span>}
            {title}
          </span>
          <span className="block text-muted text-xs">{title === agent ? words : `${agent} · ${words}`}</span>
        </span>
      </Link>
      <SessionControls project={folder.project} computer={folder.computer} session={session} isInList />
    </li>
  );
}
