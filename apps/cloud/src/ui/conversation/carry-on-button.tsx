"use client";
/** Tells an agent whose turn is over to go on by its own judgement. */
import { Play } from "lucide-react";
import type { ReactNode } from "react";
import { useAttempt } from "../browser/use-attempt.ts";
import { requireDone, useOrder } from "../browser/use-order.ts";
import { useAccess } from "../computers/use-access.ts";
import { Button } from "../kit/button.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import type { AgentAt } from "./agent-message-box.tsx";

export function CarryOnButton({ sessionId, computer }: Omit<AgentAt, "agent">): ReactNode {
  const access = useAccess(computer, "steer");
  const send = useOrder();
  const { busy, error, run } = useAttempt();
  const carryOn = async (): Promise<void> =>
    requireDone(await send(computer.id, { type: "carry_on", sessionId }, access));
  return (
    <>
      <Button
        icon={<Play />}
        busy={busy}
        disabled={!computer.online || access?.obstacle !== null}
        onClick={() => run(carryOn)}
      >
        Carry on
      </Button>
      {error && (
        <div className="w-full">
          <ErrorNotice error={error} />
        </div>
      )}
    </>
  );
}
