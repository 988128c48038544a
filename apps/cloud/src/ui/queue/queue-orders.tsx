"use client";
/** The buttons that pause, resume and stop a queue, or take an entry out of it. */
import { ACTIONS, powerOf } from "@handback/protocol/commands/actions";
import type { Action } from "@handback/protocol/commands/order";
import { useRouter } from "next/navigation";
import type { ComponentProps, ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { isTurnedDown, requireDone, useOrder } from "../browser/use-order.ts";
import { useAccess } from "../computers/use-access.ts";
import { WorkButton } from "../kit/action-button.tsx";

interface QueueOrderProps extends Omit<ComponentProps<typeof WorkButton>, "work"> {
  computer: ComputerView;
  action: Extract<Action, { type: "pause_queue" | "resume_queue" | "remove_queued" | "stop_queue" }>;
}

/** An order that halts is kept for an offline computer, and the page says so meanwhile. */
export function QueueOrder({ computer, action, ...looks }: QueueOrderProps): ReactNode {
  const router = useRouter();
  const send = useOrder();
  const access = useAccess(computer, powerOf(action));

  async function work(): Promise<void> {
    const command = await send(computer.id, action, access);
    if (isTurnedDown(command) || !ACTIONS[action.type].lifetime.waitsOffline) requireDone(command);
    // A task's page does not watch the queue's orders.
    if (command.state === "pending") router.refresh();
  }

  return <WorkButton {...looks} work={work} />;
}
