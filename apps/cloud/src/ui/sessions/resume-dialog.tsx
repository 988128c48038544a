"use client";
/** Starts a stopped or failed session again. One on a task is sent the task's text as it is shown here. */
import type { ProjectIdentity } from "@handback/protocol/commands/order";
import type { Brief } from "@handback/protocol/tasks/brief";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { SessionView } from "../../core/sessions/view-session.ts";
import { useDispatch } from "../browser/use-dispatch.ts";
import { OrderDialog } from "../computers/order-dialog.tsx";
import { ShownText, useShownText, type Wording } from "../tasks/shown-text.tsx";
import { agentName, sessionName } from "./session-words.ts";

interface ResumeDialogProps {
  project: ProjectIdentity;
  session: SessionView;
  computer: ComputerView;
  onClose(): void;
}

interface TaskPart {
  task?: Brief;
  isHeld?: boolean;
  children?: ReactNode;
}

export function ResumeDialog(props: ResumeDialogProps & TaskPart): ReactNode {
  const { project, session, computer, onClose, task = null, isHeld, children } = props;
  const dispatcher = useDispatch(computer, "relaunch");

  function resume(): void {
    dispatcher.dispatch({ type: "resume", project, sessionId: session.id, task }, onClose);
  }

  return (
    <OrderDialog
      title={`Resume ${task?.key ?? sessionName(session)}`}
      label="Resume"
      kind="launch"
      {...{ computer, dispatcher, onClose, isHeld }}
      onSubmit={resume}
    >
      <p>
        {session.agent === "shell" ? "A new shell starts" : `${agentName(session)} goes on with its conversation`} in{" "}
        <code className="text-xs">{session.folder}</code>.
      </p>
      {children}
    </OrderDialog>
  );
}

export function ResumeTaskDialog({ wording, ...props }: ResumeDialogProps & { wording: Wording }): ReactNode {
  const shown = useShownText(wording);
  return (
    <ResumeDialog {...props} task={shown.task} isHeld={shown.isOutdated}>
      <ShownText workspaceId={props.project.workspaceId} shown={shown} title="What the agent will read" />
    </ResumeDialog>
  );
}
