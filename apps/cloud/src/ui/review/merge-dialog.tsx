"use client";
/** Merges what the diff showed. */
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { OrderDialog } from "../computers/order-dialog.tsx";
import { Button } from "../kit/button.tsx";
import { Notice } from "../kit/notice.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import { type ShownOrderProps, useShownOrder } from "./use-shown-order.ts";
import { RefName, WorkSummary } from "./work-summary.tsx";

interface MergeDialogProps extends ShownOrderProps {
  onMerged(remark: string): void;
  /** Undefined unless there is a conflict, and an agent to send it to. */
  onSendBack: (() => void) | undefined;
}

export function MergeDialog({ onMerged, onSendBack, ...props }: MergeDialogProps): ReactNode {
  const { offer, computer, overview, onClose } = props;
  const { dispatcher, seen, isOutdated } = useShownOrder(props);
  const { shown, target, branch } = seen;
  const obstacle = overview.mergeObstacle;

  function merge(): void {
    if (!target) return;
    const { project, sessionId } = offer;
    dispatcher.dispatch({ type: "merge", project, sessionId, shown, target }, ({ result }) =>
      onMerged(`Merged ${shortId(result.commit)} into ${target}. ${result.remark}`.trim()),
    );
  }

  return (
    <OrderDialog
      title={target ? `Merge into ${revealHidden(target)}?` : "Merge"}
      label="Merge"
      kind="change"
      isHeld={isOutdated || !target || obstacle !== null}
      {...{ computer, dispatcher, onClose }}
      onSubmit={merge}
    >
      {target && (
        <p>
          On {computer.name}, from <RefName>{branch ?? "a detached HEAD"}</RefName> into <RefName>{target}</RefName>.
          Nothing is pushed.
        </p>
      )}
      <WorkSummary overview={seen} isOutdated={isOutdated} />
      {obstacle && !dispatcher.busy && (
        <Notice tone="warn">
          {!dispatcher.error?.includes(obstacle.reason) && <p>{obstacle.reason}</p>}
          <Button onClick={props.onRefresh}>Check again</Button>
        </Notice>
      )}
      {onSendBack && (
        <Button icon={<Undo2 />} onClick={onSendBack}>
          Send the conflict back
        </Button>
      )}
    </OrderDialog>
  );
}
