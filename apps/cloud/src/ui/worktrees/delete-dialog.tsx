"use client";
/** Deletes a worktree, once its computer has said what is uncommitted or unmerged there. */
import { count } from "@handback/protocol/wording";
import { type ReactNode, useState } from "react";
import type { SessionLine } from "../../core/sessions/list-sessions.ts";
import { useDispatch } from "../browser/use-dispatch.ts";
import { OrderDialog } from "../computers/order-dialog.tsx";
import { Checkbox } from "../kit/fields.tsx";
import { subjectOf } from "../sessions/session-words.ts";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import type { ProjectFolder, Worktree } from "./project-folder.ts";
import { useInspection } from "./use-inspection.tsx";

interface DeleteDialogProps {
  folder: ProjectFolder;
  worktree: Worktree;
  /** Its sessions that have a process. */
  running: readonly SessionLine[];
  children?: ReactNode;
  onClose(): void;
}

export function DeleteDialog({
  folder: { project, computer },
  worktree,
  running,
  children,
  onClose,
}: DeleteDialogProps): ReactNode {
  const dispatcher = useDispatch(computer, "steer");
  const inspection = useInspection({ project, computer, worktree: worktree.name }, dispatcher);
  const [keepBranch, setKeepBranch] = useState(false);
  const [stopSessions, setStopSessions] = useState(false);

  function remove(): void {
    dispatcher.dispatch(
      { type: "delete_worktree", project, worktree: worktree.name, keepBranch, stopSessions },
      onClose,
    );
  }

  return (
    <OrderDialog
      title={`Delete the worktree ${revealHidden(worktree.name)}?`}
      label="Delete worktree"
      kind="change"
      isDanger
      isHeld={!inspection.isKnown || (running.length > 0 && !stopSessions)}
      {...{ computer, dispatcher, onClose }}
      onSubmit={remove}
    >
      {children}
      {inspection.findings}
      <div className="empty:hidden">
        {worktree.branch && (
          <Checkbox
            label={`Keep the branch ${revealHidden(worktree.branch)}`}
            value={keepBranch}
            onChange={setKeepBranch}
          />
        )}
        {running.length > 0 && (
          <Checkbox
            label={`Stop ${count(running.length, "running session")}`}
            hint={`It cannot be deleted while these run: ${running.map((session) => subjectOf(session).title).join(", ")}.`}
            value={stopSessions}
            onChange={setStopSessions}
          />
        )}
      </div>
    </OrderDialog>
  );
}
