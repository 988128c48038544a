/** A task's running app and a shell in its folder, for the owner of the computer that has the work. */
import { isClosed } from "@handback/protocol/tasks/vocabulary";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { identityOf } from "../../core/projects/find-project.ts";
import type { SessionView } from "../../core/sessions/view-session.ts";
import type { FullTask } from "../../core/tasks/get-task.ts";
import { AppStatus } from "./app-status.tsx";
import { TryButtons } from "./try-buttons.tsx";

interface TryItProps {
  task: FullTask;
  session: SessionView | undefined;
  computer: ComputerView | undefined;
  /** The reader's, newest first. Each computer has at most one. */
  apps: SessionView[];
  serverUrl: string;
}

export function TryIt({ task, session, computer, apps, serverUrl }: TryItProps): ReactNode {
  if (!session || !computer || session.place === "cloud" || session.worktreeState === "gone") return null;
  const app = apps.find(({ computerId }) => computerId === computer.id);
  const isOpen = !isClosed(task.status);
  return (
    <section aria-label="Try it" className="space-y-3">
      <TryButtons
        {...{ computer, isOpen }}
        project={identityOf(task.project)}
        taskKey={task.key}
        session={{ id: session.id, worktree: session.worktree }}
        running={app?.live ? { sessionId: app.id, run: app.run } : undefined}
      />
      {app && (isOpen || app.live) && <AppStatus {...{ app, computer, serverUrl }} />}
    </section>
  );
}
