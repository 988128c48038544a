/** Sends a dialog's order and stays with it until the computer has answered, or has gone offline. */
import type { ACTIONS, ActionType, ResultOf } from "@handback/protocol/commands/actions";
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

/** An order that is done has its action's result. Only one that may wait, for the owner or an offline computer, can lack it. */
export type Taken<Type extends ActionType = ActionType> = CommandView & {
  result: ResultOf<Type> | ((typeof ACTIONS)[Type]["lifetime"]["waitsOffline"] extends false ? never : null);
};
type OnTaken<Type extends ActionType> = (command: Taken<Type>) => void;

export interface Dispatcher {
  access: Access | undefined;
  busy: boolean;
  error: string | null;
  /** `onTaken` is called even if the dialog has been closed meanwhile. */
  dispatch<Given extends Action>(action: Given, onTaken: OnTaken<Given["type"]>): void;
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

  function settle<Type extends ActionType>(command: CommandView, onTaken: OnTaken<Type>): void {
    if (isTurnedDown(command)) requireDone(command);
    onTaken(command as Taken<Type>);
  }

  /** Runs outside the attempt, which would hold back every live update until it ended. */
  async function follow<Type extends ActionType>(sent: SentOrder, onTaken: OnTaken<Type>): Promise<void> {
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

  function dispatch<Given extends Action>(action: Given, onTaken: OnTaken<Given["type"]>): void {
    setLateError(null);
    attempt.run(async () => {
      const sent = await send(computer.id, action, access);
      if (isUnderWay(sent)) void follow(sent, onTaken);
      else settle(sent, onTaken);
    });
  }

  return { access, busy: attempt.busy || isFollowing, error: attempt.error ?? lateError, dispatch };
}
