"use client";
/** Changes the name that a worktree is shown by. */
import type { ReactNode } from "react";
import { useDispatch } from "../browser/use-dispatch.ts";
import { useDraft } from "../browser/use-draft.ts";
import { OrderDialog } from "../computers/order-dialog.tsx";
import { TextField, VERBATIM } from "../kit/fields.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import type { ProjectFolder } from "./project-folder.ts";

interface RenameDialogProps {
  folder: ProjectFolder;
  worktree: string;
  onClose(): void;
}

export function RenameDialog({ folder: { project, computer }, worktree, onClose }: RenameDialogProps): ReactNode {
  const draft = useDraft(`rename-worktree:${project.id}:${computer.id}:${worktree}`, { name: worktree });
  const name = draft.values.name.trim();
  const dispatcher = useDispatch(computer, "steer");

  function close(): void {
    draft.reset();
    onClose();
  }

  return (
    <OrderDialog
      title={`Rename ${revealHidden(worktree)}`}
      label="Rename"
      kind="change"
      isHeld={!name}
      {...{ computer, dispatcher }}
      onClose={close}
      onSubmit={() => dispatcher.dispatch({ type: "rename_worktree", project, worktree, name }, close)}
    >
      <TextField label="Name" hint="Its folder and its branch keep theirs." {...VERBATIM} {...draft.bind("name")} />
    </OrderDialog>
  );
}
