/** A session: its state, what can be done to it, and its conversation and terminal. */
import type { ProjectIdentity } from "@handback/protocol/commands/order";
import { isActive } from "@handback/protocol/sessions/vocabulary";
import { FolderGit2 } from "lucide-react";
import type { ReactNode } from "react";
import type { SessionPage } from "../../core/sessions/session-detail.ts";
import { SessionViews } from "../conversation/session-views.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import type { Wording } from "../tasks/shown-text.tsx";
import { LiveTerminal } from "../terminal/live-terminal.tsx";
import { GoneNotice } from "../worktrees/gone-notice.tsx";
import { type Asking, asksOf } from "./session-asks.tsx";
import { SessionBadge } from "./session-badge.tsx";
import { SessionControls } from "./session-controls.tsx";
import { agentName, describePlace, sessionName } from "./session-words.ts";

/** What holds an agent up that no card on the page answers. */
const IN_TERMINAL: Partial<Record<string, string>> = {
  waiting_trust: "It asks whether to trust this folder.",
  waiting_permission: "It asks for a permission.",
  waiting_answer: "It has a question.",
  waiting_sign_in: "It needs you to sign in.",
};

interface SessionPanelProps extends Asking {
  project: ProjectIdentity;
  /** Its task's text, while the session could be resumed with it. */
  wording?: Wording | undefined;
  task: SessionPage["task"];
}

export function SessionPanel({ project, wording, task, ...asking }: SessionPanelProps): ReactNode {
  const { session, computer } = asking;
  const { id, state, activity, taskId, live, run } = session;
  const isAgent = session.place === "terminal" && session.agent !== "shell";
  const hasRun = live || (state !== "starting" && state !== "failed");
  return (
    <section aria-label="Session" className="space-y-3">
      <div className="-mr-2 flex flex-wrap items-center gap-y-1">
        <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-3 gap-y-1">
          <h2 className={taskId ? "font-semibold text-base" : "font-semibold text-lg tracking-tight md:text-xl"}>
            {taskId ? "Session" : sessionName(session)}
          </h2>
          <SessionBadge session={{ ...session, isPast: Boolean(task && (task.isClosed || !task.isCurrent)) }} />
        </div>
        <SessionControls {...{ project, session, computer, task, wording }} />
      </div>
      {computer && isAgent && hasRun && (
        <SessionViews
          key={id}
          {...{ computer, run }}
          sessionId={id}
          agent={agentName(session)}
          isLive={live}
          isWorking={live && (activity === "working" || session.doing === "working")}
          isMainThing={!task || isActive(state)}
          asks={asksOf(asking)}
          needsTerminal={live ? IN_TERMINAL[activity ?? ""] : undefined}
        />
      )}
      {computer && !isAgent && live && <LiveTerminal key={`${id}:${run}`} sessionId={id} computer={computer} isShell />}
      {session.isTeammates && session.live && (
        <p className="rounded-lg border bg-subtle px-4 py-6 text-center text-muted">
          It runs on a teammate's computer. Only they can see its terminal and conversation, or stop it.
        </p>
      )}
      {computer && <GoneNotice {...{ project, computer, session }} isTaskClosed={Boolean(task?.isClosed)} />}
      {!taskId && state === "stopped" && !session.isTeammates && session.worktreeState !== "gone" && (
        <p className="rounded-lg border bg-subtle px-4 py-10 text-center text-muted">
          {session.endReason ?? "Its terminal has ended. Resume it to go on, or delete it."}
        </p>
      )}
      <p className="flex flex-wrap gap-x-3 gap-y-1 text-muted text-xs">
        <span>{describePlace(session)}</span>
        <code>{session.shortId}</code>
        {session.worktree && <WorktreeMark name={session.worktree} />}
        {session.base && (
          <span>
            Base <code>{session.base}</code>
          </span>
        )}
        {session.folder && <code>{session.folder}</code>}
      </p>
    </section>
  );
}

/** The worktree that a session works in. */
export function WorktreeMark({ name }: { name: string }): ReactNode {
  return (
    <span className="flex max-w-48 items-center gap-1">
      <FolderGit2 role="img" aria-label="Worktree" className="size-3.5" />
      <span className="truncate">{revealHidden(name)}</span>
    </span>
  );
}
