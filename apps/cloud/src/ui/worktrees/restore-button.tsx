"use client";
/** Brings a deleted worktree back. */
import type { DeletedWorktree } from "@handback/protocol/link/description";
import { describeKept } from "@handback/protocol/worktrees/wording";
import { ArchiveRestore } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useDispatch } from "../browser/use-dispatch.ts";
import { OrderDialog } from "../computers/order-dialog.tsx";
import { Button } from "../kit/button.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import type { ProjectFolder } from "./project-folder.ts";

interface RestoreProps {
  folder: ProjectFolder;
  deleted: DeletedWorktree;
}

function RestoreDialog({ folder, deleted, onClose }: RestoreProps & { onClose(): void }): ReactNode {
  const { project, computer } = folder;
  const dispatcher = useDispatch(computer, "steer");
  return (
    <OrderDialog
      title={`Restore the worktree ${revealHidden(deleted.name)}?`}
      label="Restore worktree"
      kind="change"
      {...{ computer, dispatcher, onClose }}
      onSubmit={() => dispatcher.dispatch({ type: "restore_worktree", project, deleted: deleted.id }, onClose)}
    >
      <p>
        {computer.name} has kept: {describeKept(deleted).toLowerCase()}.
      </p>
      <p className="text-muted">Nothing is overwritten. If its name or its branch has been taken, it gets another.</p>
    </OrderDialog>
  );
}

export function RestoreButton(props: RestoreProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button icon={<ArchiveRestore />} onClick={() => setOpen(true)}>
        Restore
      </Button>
      {isOpen && <RestoreDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
