"use client";
/** After a merge: marks the task done, and removes its worktree. */
import { describeDeletion } from "@handback/protocol/worktrees/wording";
import { type ReactNode, useState } from "react";
import { markTaskDoneAction } from "../../app/_actions/planning.ts";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { useUserId } from "../browser/account.tsx";
import { leaveNote } from "../browser/notes.tsx";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { useDispatch } from "../browser/use-dispatch.ts";
import { Button } from "../kit/button.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { Checkbox } from "../kit/fields.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import type { ReviewOffer } from "./review-offer.ts";

export interface Finishing {
  /** What came of the merge. */
  remark: string;
  /** Null if it cannot be removed from here. */
  worktree: string | null;
}

interface FinishDialogProps extends Finishing {
  offer: ReviewOffer;
  computer: ComputerView;
  onRemoved(): void;
  onClose(): void;
}

export function FinishDialog({ offer, computer, remark, worktree, onRemoved, onClose }: FinishDialogProps): ReactNode {
  const { project, task } = offer;
  const userId = useUserId();
  const remover = useDispatch(computer, "steer");
  const marker = useAttempt();
  const [isToRemove, setToRemove] = useState(true);
  const [isRemoved, setRemoved] = useState(false);

  function markDone(): void {
    marker.run(async () => {
      await unwrap(markTaskDoneAction(project.workspaceId, { task: task.key }));
      onClose();
    });
  }

  function finish(): void {
    if (!worktree || !isToRemove || isRemoved) return void markDone();
    const action = { type: "delete_worktree", project, worktree, keepBranch: false, stopSessions: true } as const;
    remover.dispatch(action, ({ id, result }) => {
      const text = describeDeletion(worktree, result);
      if (result.saved) leaveNote(userId, offer.notesTopic, { id, tone: "neutral", text });
      setRemoved(true);
      onRemoved();
      markDone();
    });
  }

  const action = (
    <Button variant="primary" busy={remover.busy || marker.busy} onClick={finish}>
      Mark done
    </Button>
  );
  return (
    <Dialog open onClose={onClose} title={`Mark ${task.key} done?`} closeLabel="Not now" action={action}>
      <p>{revealHidden(remark)}</p>
      {worktree && !isRemoved && (
        <Checkbox
          label={`Remove the worktree ${revealHidden(worktree)} and its branch`}
          hint="This stops what runs there, and deletes the files that git ignores. Anything unmerged is saved first."
          value={isToRemove}
          onChange={setToRemove}
        />
      )}
      <ErrorNotice error={marker.error ?? remover.error} />
    </Dialog>
  );
}
