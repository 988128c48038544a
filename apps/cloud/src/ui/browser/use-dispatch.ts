/** Sends a dialog's order and stays with it until the computer has answered, or has gone offline. */
import type { Action } from "@handback/protocol/commands/order";
import type { Power } from "@handback/protocol/trust/decide";
import { useState } from "react";
import type { OrderAnswer } from "../../core/commands/send-order.ts";
import type { CommandView } from "../../core/commands/view-command.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import type { Access } from "../computers/access.ts";
import { useAccess } from "../computers/use-access.ts";
import { explain, useAttempt } from "./use-attempt.ts";
import { isTurnedDown, requireDone, type SentOrder, useOrder } from "./use-order.ts";

/** The order is done, waits to be allowed, or is pending for a computer that is offline. */
type OnTaken = (command: CommandView) => void;

export interface Dispatcher {
  access: Access | undefined;
  busy: boolean;
  error: string | null;
  /** `onTaken` is called even if the dialog has been closed meanwhile. */
  dispatch(action: Action, onTaken: OnTaken): void;
}

function isUnderWay({ state, isKept }: OrderAnswer): boolean {
  return state === "pending" && !isKept;
}

export function useDispatch(computer: ComputerView, power: Power): Dispatcher {
  const access = useAccess(computer, power);
  const send = useOrder();
  const attempt = useAttempt();
  const [isFollowing, setFollowing] = useState(false);
  const [lateError, setLateError] = useState<string | null>(null);

  function settle(command: CommandView, onTaken: OnTaken): void {
    if (isTurnedDown(command)) requireDone(command);
    onTaken(command);
  }

  /** Runs outside the attempt, which would hold back every live update until it ended. */
  async function follow(sent: SentOrder, onTaken: OnTaken): Promise<void> {
    setFollowing(true);
    try {
      let command: OrderAnswer = sent;
      while (isUnderWay(command)) command = await sent.askAgain();
      settle(command, onTaken);
    } catch (problem) {
      setLateError(explain(problem));
    }
    setFollowing(false);
  }

  function dispatch(action: Action, onTaken: OnTaken): void {
    setLateError(null);
    attempt.run(async () => {
      const sent = await send(computer.id, action, access);
      if (isUnderWay(sent)) void follow(sent, onTaken);
      else settle(sent, onTaken);
    });
  }

  return { access, busy: attempt.busy || isFollowing, error: attempt.error ?? lateError, dispatch };
}
