"use client";
/** Asks before a session is closed or its task is moved to review. The server does both, so no computer is needed. */
import type { ReactNode } from "react";
import { closeSessionAction, markSessionFinishedAction } from "../../app/_actions/sessions.ts";
import type { SessionView } from "../../core/sessions/view-session.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { Button } from "../kit/button.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { SESSION_ACTIONS } from "./session-actions.ts";

interface SettleDialogProps {
  action: "review" | "close";
  session: SessionView;
  /** No later session has taken its task over. */
  isCurrent: boolean;
  onClose(): void;
}

function describeEffect({ action, session, isCurrent }: SettleDialogProps): string {
  const runsOn = session.isTeammates && session.live && "Its agent runs on until your teammate stops it.";
  if (action === "review") {
    const freed = "Tasks that wait for this one may then go ahead.";
    return `The work goes to review as it is, without a report. Its files are kept. ${freed} ${runsOn || ""}`;
  }
  const process = runsOn || (session.live ? "Its process ends." : "");
  const task = isCurrent ? "A task in progress goes back to To do." : "Its task stays as it is.";
  return `This gives the session up, so it cannot be resumed. Its files and history are kept. ${task} ${process}`;
}

export function SettleDialog(props: SettleDialogProps): ReactNode {
  const { action, session, onClose } = props;
  const { busy, error, run } = useAttempt();
  const isClosing = action === "close";

  async function settle(): Promise<void> {
    const send = isClosing ? closeSessionAction : markSessionFinishedAction;
    await unwrap<unknown>(send(session.workspaceId, { session: session.id }));
    onClose();
  }

  const goAhead = (
    <Button variant={isClosing ? "danger" : "primary"} busy={busy} onClick={() => run(settle)}>
      {SESSION_ACTIONS[action].label}
    </Button>
  );
  const closing = `Close ${session.isTeammates ? "your teammate's" : "this"} session?`;
  return (
    <Dialog open onClose={onClose} title={isClosing ? closing : "Move the task to review?"} action={goAhead}>
      <p className="text-muted">{describeEffect(props)}</p>
      <ErrorNotice error={error} />
    </Dialog>
  );
}
