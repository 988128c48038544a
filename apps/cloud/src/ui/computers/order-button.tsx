"use client";
/** Sends an order that steers, at one press. What the browser lacks for that is said only after the press. */
import type { Action } from "@handback/protocol/commands/order";
import { type ReactNode, useState } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { useDispatch } from "../browser/use-dispatch.ts";
import { Button } from "../kit/button.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { AccessNotice } from "./access-notice.tsx";

interface OrderButtonProps {
  computer: ComputerView;
  action: Action;
  label: string;
  /** As `AccessNotice` takes it. */
  purpose: string;
  icon?: ReactNode;
}

export function OrderButton({ computer, action, label, purpose, icon }: OrderButtonProps): ReactNode {
  const { access, busy, error, dispatch } = useDispatch(computer, "steer");
  const [isPressed, setPressed] = useState(false);

  function send(): void {
    setPressed(true);
    if (access?.obstacle === null) dispatch(action, () => setPressed(false));
  }

  return (
    <>
      <Button icon={icon} busy={busy} disabled={!access} onClick={send}>
        {label}
      </Button>
      <div className="w-full empty:hidden">
        {isPressed && <AccessNotice {...{ computer, access, purpose }} />}
        <ErrorNotice error={error} />
      </div>
    </>
  );
}
