"use client";
/** Deletes a worktree, once its computer has said what is uncommitted or unmerged there. */
import { count } from "@handback/protocol/wording";
import { describeDeletion, describeInspection } from "@handback/protocol/worktrees/wording";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import type { SessionLine } from "../../core/sessions/list-sessions.ts";
import { useUserId } from "../browser/account.tsx";
import { leaveNote } from "../browser/notes.tsx";
import { useDispatch } from "../browser/use-dispatch.ts";
import { OrderDialog } from "../computers/order-dialog.tsx";
import { Button } from "../kit/button.tsx";
import { Checkbox } from "../kit/fields.tsx";
import { ErrorNotice } from "../kit/notice.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { subjectOf } from "../sessions/session-words.ts";
import { Verbatim } from "../tasks/exact-text.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import type { ProjectFolder, Worktree } from "./project-folder.ts";

interface DeleteDialogProps {
  folder: ProjectFolder;
  worktree: Worktree;
  /** Its sessions that have a process. */
  running: readonly SessionLine[];
  onClose(): void;
}

export function DeleteDialog({
  folder: { project, computer },
  worktree,
  running,
  onClose,
}: DeleteDialogProps): ReactNode {
  const userId = useUserId();
  const inspector = useDispatch(computer, "view");
  const dispatcher = useDispatch(computer, "steer");
  const [findings, setFindings] = useState<string | null>(null);
  const [keepBranch, setKeepBranch] = useState(false);
  const [stopSessions, setStopSessions] = useState(false);
  const target = { project, worktree: worktree.name };

  function inspect(): void {
    inspector.dispatch({ type: "inspect_worktree", ...target }, ({ result }) =>
      setFindings(describeInspection(result)),
    );
  }

  function remove(): void {
    dispatcher.dispatch({ type: "delete_worktree", ...target, keepBranch, stopSessions }, ({ id, result }) => {
      leaveNote(userId, project.id, { id, tone: "good", text: describeDeletion(worktree.name, result) });
      onClose();
    });
  }

  const mayInspect = computer.online && dispatcher.access?.obstacle === null;
  const inspectAtOnce = useEffectEvent(inspect);
  useEffect(() => {
    if (mayInspect) inspectAtOnce();
  }, [mayInspect]);

  return (
    <OrderDialog
      title={`Delete the worktree ${revealHidden(worktree.name)}?`}
      label="Delete worktree"
      kind="change"
      isDanger
      isHeld={findings === null || (running.length > 0 && !stopSessions)}
      {...{ computer, dispatcher, onClose }}
      onSubmit={remove}
    >
      {findings !== null && <Verbatim text={findings} />}
      <ErrorNotice error={inspector.error} />
      {findings === null && inspector.busy && (
        <p role="status" className="flex items-center gap-2 text-muted">
          <Spinner />
          Looking for uncommitted and unmerged work…
        </p>
      )}
      {findings === null && !inspector.busy && mayInspect && <Button onClick={inspect}>Look for unsaved work</Button>}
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
