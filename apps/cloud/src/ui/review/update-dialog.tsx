"use client";
/** Merges a task's base into its branch. */
import { count } from "@handback/protocol/wording";
import type { ReactNode } from "react";
import { OrderDialog } from "../computers/order-dialog.tsx";
import { Notice } from "../kit/notice.tsx";
import { type ShownOrderProps, useShownOrder } from "./use-shown-order.ts";
import { RefName, SendConflictBack } from "./work-summary.tsx";

interface UpdateDialogProps extends ShownOrderProps {
  onUpdated(): void;
  /** Undefined unless there is a conflict, and an agent to send it to. */
  onSendBack: (() => void) | undefined;
}

export function UpdateDialog({ onUpdated, onSendBack, ...props }: UpdateDialogProps): ReactNode {
  const { offer, computer, overview, onClose } = props;
  const { dispatcher, seen, isOutdated } = useShownOrder(props);
  const { shown, target, branch, behind, hasUncommitted } = seen;
  const conflict = overview.mergeObstacle?.conflicts.length ? overview.mergeObstacle.reason : undefined;

  function update(): void {
    const { project, sessionId } = offer;
    if (target) dispatcher.dispatch({ type: "update_from_base", project, sessionId, shown, target }, onUpdated);
  }

  return (
    <OrderDialog
      title="Update from base?"
      label="Update"
      kind="change"
      isHeld={isOutdated || conflict !== undefined}
      {...{ computer, dispatcher, onClose }}
      onSubmit={update}
    >
      <p>
        On {computer.name}, this merges {count(behind, "commit")} of <RefName>{target ?? ""}</RefName> into{" "}
        <RefName>{branch ?? ""}</RefName>.{hasUncommitted && " The uncommitted changes are committed first."}
      </p>
      {isOutdated && <p className="text-muted">The diff has changed. Close this and read it first.</p>}
      {conflict && !dispatcher.error?.includes(conflict) && <Notice tone="warn">{conflict}</Notice>}
      <SendConflictBack onClick={onSendBack} />
    </OrderDialog>
  );
}
