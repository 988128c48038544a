"use client";
/** Runs or stops a task's app, and opens a shell in its folder, each with one press. */
import type { ProjectIdentity } from "@handback/protocol/commands/order";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { DEFAULT_WORKTREE } from "@handback/protocol/worktrees/vocabulary";
import { CircleStop, Play, SquareTerminal } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { type Dispatcher, type Taken, useDispatch } from "../browser/use-dispatch.ts";
import { LaunchNotice } from "../computers/launch-notice.tsx";
import { Button } from "../kit/button.tsx";
import { CopyLine } from "../kit/copy-line.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { pathsIn } from "../paths.ts";

interface TryButtonsProps {
  project: ProjectIdentity;
  computer: ComputerView;
  taskKey: string;
  session: { id: string; worktree: string | null };
  /** The app's run, while it has a process. */
  running: { sessionId: string; run: number } | undefined;
  isOpen: boolean;
}

export function TryButtons({ project, computer, taskKey, session, running, isOpen }: TryButtonsProps): ReactNode {
  const router = useRouter();
  const [app, shell, stop] = [
    useDispatch(computer, "relaunch"),
    useDispatch(computer, "relaunch"),
    useDispatch(computer, "stop"),
  ];
  const [shown, setShown] = useState<"launch" | "setting" | null>(null);
  const hasRunLine = computer.description?.folders.find(({ projectId }) => projectId === project.id)?.hasRunLine;
  const place = { project, beside: session.id };

  function launch({ access, dispatch }: Dispatcher, action: Parameters<Dispatcher["dispatch"]>[0]): void {
    setShown(access?.obstacle ? "launch" : null);
    if (access?.obstacle) return;
    dispatch(action, ({ state, sessionId }: Taken) => {
      if (state !== "done") setShown("launch");
      else if (action.type === "new_session" && sessionId)
        router.push(pathsIn(project.workspaceId).session(shortId(sessionId)));
    });
  }

  function runApp(): void {
    if (hasRunLine) launch(app, { type: "run_app", ...place, taskKey });
    else setShown("setting");
  }

  function openShell(): void {
    const worktree = session.worktree ?? DEFAULT_WORKTREE;
    launch(shell, { type: "new_session", ...place, worktree, agent: "shell", label: `Shell for ${taskKey}` });
  }

  const isHeld = !computer.online || !app.access;
  return (
    <>
      <div className="flex flex-wrap gap-2">
        {running && (
          <Button
            icon={<CircleStop />}
            busy={stop.busy}
            onClick={() => stop.dispatch({ type: "stop", ...running }, () => setShown(null))}
          >
            Stop the app
          </Button>
        )}
        {!running && isOpen && (
          <Button icon={<Play />} busy={app.busy} disabled={isHeld} onClick={runApp}>
            Run the app
          </Button>
        )}
        <Button icon={<SquareTerminal />} busy={shell.busy} disabled={isHeld} onClick={openShell}>
          Open a shell here
        </Button>
      </div>
      {shown === "launch" && !running && <LaunchNotice computer={computer} access={app.access} />}
      {shown === "setting" && !hasRunLine && (
        <>
          <p className="text-muted">
            First tell {computer.name} which line starts the app on $PORT. It will run the agent's code as you, with no
            prompt.
          </p>
          <CopyLine
            text={`${computer.description?.program ?? "handback"} project set ${project.key} run 'npm run dev'`}
          />
        </>
      )}
      <ErrorNotice error={app.error ?? shell.error ?? stop.error} />
    </>
  );
}
