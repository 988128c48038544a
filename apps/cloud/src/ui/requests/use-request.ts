/** The two answers to a request. */
import { powerOf } from "@handback/protocol/commands/actions";
import { decideAllowance } from "@handback/protocol/trust/decide";
import { useState } from "react";
import type { RequestView } from "../../core/commands/requests.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { isTurnedDown, requireDone, useOrder } from "../browser/use-order.ts";
import type { Access } from "../computers/access.ts";
import { useAccess } from "../computers/use-access.ts";
import { turnedDown } from "./turned-down.ts";

interface Answering {
  /** As it was first shown, which is what Allow signs. */
  shown: RequestView;
  access: Access | undefined;
  underWay: "allow" | "deny" | null;
  error: string | null;
  answer(type: "allow" | "deny"): void;
}

export function useRequest(request: RequestView, computer: ComputerView | undefined): Answering {
  const [shown] = useState(request);
  const { id: requestId, computerId, action } = shown;
  const access = useAccess(computer, powerOf(action), decideAllowance);
  const send = useOrder();
  const [chosen, setChosen] = useState<Answering["underWay"]>(null);
  const { busy, error, run } = useAttempt();

  function answer(type: "allow" | "deny"): void {
    if (busy) return;
    setChosen(type);
    turnedDown.set(null);
    run(async () => {
      const command = await (type === "allow"
        ? send(computerId, { type, requestId, action }, access)
        : send(computerId, { type, requestId }));
      // After a want of proof the request still waits, and its card says what is missing.
      if (isTurnedDown(command) && command.reason && !command.needs) {
        const title = `${type === "allow" ? "Allow" : "Deny"} did not work`;
        turnedDown.set({ requestId, title, reason: command.reason });
      }
      requireDone(command);
    });
  }

  return { shown, access, underWay: busy ? chosen : null, error, answer };
}
