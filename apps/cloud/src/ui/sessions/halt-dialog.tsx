"use client";
/** Asks before a session is interrupted, stopped or deleted, and has its computer do it. */
import type { Action } from "@handback/protocol/commands/order";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { SessionView } from "../../core/sessions/view-session.ts";
import { useDispatch } from "../browser/use-dispatch.ts";
import { OrderDialog } from "../computers/order-dialog.tsx";
import { sessionName } from "./session-words.ts";

export type Halt = "Interrupt" | "Stop" | "Delete";

interface HaltDialogProps {
  halt: Halt;
  session: SessionView;
  computer: ComputerView;
  onDone(): void;
  onClose(): void;
}

function describeHalt({ halt, session, computer }: HaltDialogProps): { action: Action; text: string } {
  const { id: sessionId, run } = session;
  const stays = "What it has changed in the folder stays.";
  if (halt === "Interrupt")
    return {
      action: { type: "interrupt", sessionId },
      text: "This cuts short what it is doing, as Ctrl-C does in a terminal.",
    };
  if (halt === "Stop") {
    const when = computer.online ? `on ${computer.name}` : `once ${computer.name} is online again`;
    return { action: { type: "stop", sessionId, run }, text: `This ends its process ${when}. ${stays}` };
  }
  const ends = session.live ? "This ends its process and removes the session." : "This removes the session.";
  const reports = session.taskId ? " So do its reports." : "";
  return { action: { type: "delete_session", sessionId }, text: `${ends} It cannot be resumed. ${stays}${reports}` };
}

export function HaltDialog(props: HaltDialogProps): ReactNode {
  const { halt, session, computer, onDone, onClose } = props;
  const { action, text } = describeHalt(props);
  const dispatcher = useDispatch(computer, halt === "Stop" ? "stop" : "steer");
  return (
    <OrderDialog
      title={halt === "Delete" ? `Delete the session ${sessionName(session)}?` : `${halt} ${sessionName(session)}?`}
      label={halt}
      kind={halt === "Stop" ? "stop" : "change"}
      isDanger={halt !== "Interrupt"}
      {...{ computer, dispatcher, onClose }}
      onSubmit={() => dispatcher.dispatch(action, onDone)}
    >
      <p className="text-muted">{text}</p>
    </OrderDialog>
  );
}
