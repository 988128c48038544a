"use client";
/** What can be done about deleted tasks: restore them, delete them for good, or remove the worktrees that they left. */
import { count } from "@handback/protocol/wording";
import { type ReactNode, useState } from "react";
import { eraseDeletionAction, restoreTasksAction } from "../../app/_actions/tidying.ts";
import type { DeletionView } from "../../core/deletions/kept-deletions.ts";
import { unwrap } from "../browser/result.ts";
import { WorkButton } from "../kit/action-button.tsx";
import { Button } from "../kit/button.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import { DeleteDialog } from "../worktrees/delete-dialog.tsx";
import type { ProjectFolder, Worktree } from "../worktrees/project-folder.ts";
import { showOutcome } from "./outcome.tsx";

/** The project's sidebar lists the rest. */
const WORKTREES_OFFERED = 3;

interface DeletionActionsProps {
  workspaceId: string;
  deletion: DeletionView;
  /** The reader's own. */
  folders: readonly ProjectFolder[];
  restoreLabel?: string;
  mayErase?: boolean;
}

function RemoveWorktree({ folder, worktree }: { folder: ProjectFolder; worktree: Worktree }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button variant="quiet" className="max-w-full" onClick={() => setOpen(true)}>
        <span className="truncate">Delete worktree {revealHidden(worktree.name)}…</span>
      </Button>
      {isOpen && <DeleteDialog {...{ folder, worktree }} running={[]} onClose={() => setOpen(false)} />}
    </>
  );
}

export function DeletionActions(props: DeletionActionsProps): ReactNode {
  const { workspaceId, deletion, folders, restoreLabel = "Restore", mayErase } = props;
  const choice = { deletionId: deletion.id };
  const left = deletion.worktrees.flatMap(({ computerId, name }) => {
    const folder = folders.find(({ computer }) => computer.id === computerId);
    const worktree = folder?.repository?.worktrees.find((one) => one.name === name);
    return folder && worktree ? { folder, worktree } : [];
  });

  async function restore(): Promise<void> {
    const { keys, lostLinks } = await unwrap(restoreTasksAction(workspaceId, choice));
    const lost = `Restored ${keys} without ${count(lostLinks, "link")} to other tasks, which have changed since. Check what waits for what.`;
    showOutcome(lostLinks > 0 ? { text: lost } : null);
  }

  return (
    <>
      <WorkButton label={restoreLabel} work={restore} />
      {left.slice(0, WORKTREES_OFFERED).map((one) => (
        <RemoveWorktree key={`${one.folder.computer.id} ${one.worktree.name}`} {...one} />
      ))}
      {mayErase && (
        <WorkButton
          label="Delete for good"
          variant="quiet"
          confirm={{ title: `Delete ${deletion.keys} for good?`, text: "This cannot be undone.", variant: "danger" }}
          work={() => unwrap(eraseDeletionAction(workspaceId, choice)).then(() => showOutcome(null))}
        />
      )}
    </>
  );
}
