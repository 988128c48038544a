"use client";
/** A dialog whose button sends one order to a computer. It says beforehand what stands in the way. */
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { Dispatcher } from "../browser/use-dispatch.ts";
import { Button } from "../kit/button.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { Form } from "../kit/form.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { AccessNotice } from "./access-notice.tsx";
import { LaunchNotice } from "./launch-notice.tsx";
import { OfflineNotice } from "./presence.tsx";

interface OrderDialogProps {
  title: string;
  label: string;
  /** A launch and a stop wait for a computer that is offline. */
  kind: "launch" | "stop" | "change";
  isDanger?: boolean;
  /** Something in the dialog is still missing. */
  isHeld?: boolean;
  computer: ComputerView;
  dispatcher: Dispatcher;
  onSubmit(): void;
  onClose(): void;
  children: ReactNode;
}

export function OrderDialog(props: OrderDialogProps): ReactNode {
  const { kind, computer } = props;
  const { access, busy, error } = props.dispatcher;
  const isReady = !props.isHeld && access?.obstacle === null && (computer.online || kind !== "change");

  function submit(): void {
    if (isReady) props.onSubmit();
  }

  const action = (
    <Button variant={props.isDanger ? "danger" : "primary"} busy={busy} disabled={!isReady} onClick={submit}>
      {props.label}
    </Button>
  );
  return (
    <Dialog open onClose={props.onClose} title={props.title} action={action}>
      <Form busy={busy} onSubmit={submit}>
        {/* A form with several fields is sent by Enter only if it has a button. */}
        <button type="submit" hidden />
        {props.children}
        {kind === "launch" && <LaunchNotice computer={computer} access={access} />}
        {kind === "change" && (
          <>
            <OfflineNotice computer={computer} meaning="It has to be online for this." />
            <AccessNotice computer={computer} access={access} purpose="do this" />
          </>
        )}
        <ErrorNotice error={error} />
      </Form>
    </Dialog>
  );
}
