"use client";
/** Asks before a session is interrupted, stopped or deleted, and has its computer do it. */
import type { Action } from "@handback/protocol/commands/order";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { SessionView } from "../../core/sessions/view-session.ts";
import { useDispatch } from "../browser/use-dispatch.ts";
import { OrderDialog } from "../computers/order-dialog.tsx";
import { SESSION_ACTIONS } from "./session-actions.ts";
import { sessionName } from "./session-words.ts";

interface HaltDialogProps {
  halt: "interrupt" | "stop" | "delete";
  session: SessionView;
  computer: ComputerView;
  onDone(): void;
  onClose(): void;
}

function describeHalt({ halt, session, computer }: HaltDialogProps): { action: Action; text: string } {
  const { id: sessionId, run } = session;
  if (halt === "interrupt")
    return {
      action: { type: "interrupt", sessionId },
      text: "This cuts short what it is doing, as Ctrl-C does in a terminal. It keeps running, with its files and conversation.",
    };
  if (halt === "stop") {
    const when = computer.online ? `on ${computer.name}` : `once ${computer.name} is online again`;
    const kept = session.agent === "shell" ? "Its files are kept." : "Its files and conversation are kept.";
    return { action: { type: "stop", sessionId, run }, text: `This ends its process ${when}. ${kept}` };
  }
  const ends = session.live ? "This ends its process and removes the session." : "This removes the session.";
  const kept = session.taskId ? "Its files and reports are kept." : "Its files are kept.";
  return { action: { type: "delete_session", sessionId }, text: `${ends} It cannot be resumed. ${kept}` };
}

export function HaltDialog(props: HaltDialogProps): ReactNode {
  const { halt, session, computer, onDone, onClose } = props;
  const { action, text } = describeHalt(props);
  const { label } = SESSION_ACTIONS[halt];
  const dispatcher = useDispatch(computer, halt === "stop" ? "stop" : "steer");
  return (
    <OrderDialog
      title={halt === "delete" ? `Delete the session ${sessionName(session)}?` : `${label} ${sessionName(session)}?`}
      label={label}
      kind={halt === "stop" ? "stop" : "change"}
      isDanger={halt !== "interrupt"}
      {...{ computer, dispatcher, onClose }}
      onSubmit={() => dispatcher.dispatch(action, onDone)}
    >
      <p className="text-muted">{text}</p>
    </OrderDialog>
  );
}
