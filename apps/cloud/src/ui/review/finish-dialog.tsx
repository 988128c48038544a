"use client";
import { type ReactNode, useState } from "react";
import { markTaskDoneAction } from "../../app/_actions/planning.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { useDispatch } from "../browser/use-dispatch.ts";
import { Button } from "../kit/button.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { Checkbox } from "../kit/fields.tsx";
import { ErrorNotice, Explanation, Notice } from "../kit/notice.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import { useInspection } from "../worktrees/use-inspection.tsx";
import type { ReviewOffer } from "./review-offer.ts";

export interface Finishing {
  /** What came of the merge. */
  remark: string;
  pushProblem: string | undefined;
  /** Null if it cannot be removed from here. */
  worktree: string | null;
}

interface FinishDialogProps extends Finishing {
  offer: ReviewOffer;
  computer: ComputerView;
  onRemoved(): void;
  onClose(): void;
}

export function FinishDialog(props: FinishDialogProps): ReactNode {
  const { offer, computer, remark, pushProblem, worktree, onRemoved, onClose } = props;
  const { project, task } = offer;
  const remover = useDispatch(computer, "steer");
  const marker = useAttempt();
  const [isToRemove, setToRemove] = useState(true);
  const [isRemoved, setRemoved] = useState(false);
  const inspection = useInspection({ project, computer, worktree }, remover);
  // A worktree that the computer would refuse to delete stays, and the task is marked done all the same.
  const removes = worktree !== null && isToRemove && !isRemoved && !inspection.hasFailed;

  function markDone(): void {
    marker.run(async () => {
      await unwrap(markTaskDoneAction(project.workspaceId, { task: task.key }));
      onClose();
    });
  }

  function finish(): void {
    if (!removes) return void markDone();
    const action = { type: "delete_worktree", project, worktree, keepBranch: false, stopSessions: true } as const;
    remover.dispatch(action, () => {
      setRemoved(true);
      onRemoved();
      markDone();
    });
  }

  const action = (
    <Button
      variant="primary"
      busy={remover.busy || marker.busy}
      disabled={removes && !inspection.isKnown}
      onClick={finish}
    >
      Mark done
    </Button>
  );
  return (
    <Dialog open onClose={onClose} title={`Mark ${task.key} done?`} closeLabel="Not now" action={action}>
      <p>{revealHidden(remark)}</p>
      {pushProblem && (
        <Notice tone="warn">
          <Explanation text={pushProblem} />
        </Notice>
      )}
      {worktree && !isRemoved && !inspection.hasFailed && (
        <Checkbox
          label={`Remove the worktree ${revealHidden(worktree)} and its branch`}
          hint="This stops what runs there. Whatever is kept of it can be restored from the project's page."
          value={isToRemove}
          onChange={setToRemove}
        />
      )}
      {worktree && isToRemove && !isRemoved && inspection.findings}
      <ErrorNotice error={marker.error ?? remover.error} />
    </Dialog>
  );
}
