"use client";
/** The task's text in a launch's dialog. What is signed is what was read: a live update does not replace it unasked. */
import type { Brief } from "@handback/protocol/tasks/brief";
import { type ReactNode, useState } from "react";
import { Button } from "../kit/button.tsx";
import { Notice } from "../kit/notice.tsx";
import { TimeAgo } from "../kit/time-ago.tsx";
import { ExactText } from "./exact-text.tsx";
import { revealHidden } from "./reveal-hidden.ts";

export interface Wording {
  task: Brief;
  editedBy: string;
  editedAt: Date;
}

interface Shown extends Wording {
  isOutdated: boolean;
  update(): void;
}

export function useShownText(current: Wording): Shown {
  const [shown, setShown] = useState(current);
  return {
    ...shown,
    isOutdated: JSON.stringify(shown.task) !== JSON.stringify(current.task),
    update: () => setShown(current),
  };
}

export function LastEdited({ editedBy, editedAt }: Omit<Wording, "task">): ReactNode {
  return (
    <p className="text-muted text-xs">
      Last edited by {revealHidden(editedBy)}, <TimeAgo at={editedAt} />
    </p>
  );
}

interface ShownTextProps {
  workspaceId: string;
  shown: Shown;
  title: string;
}

export function ShownText({ workspaceId, shown, title }: ShownTextProps): ReactNode {
  return (
    <>
      {shown.isOutdated && (
        <Notice tone="warn" title="The task changed while this was open">
          <Button onClick={shown.update}>Show it as it is now</Button>
        </Notice>
      )}
      <div className="space-y-1.5">
        <div className="flex flex-wrap items-baseline justify-between gap-x-3">
          <h3 className="font-medium">{title}</h3>
          <LastEdited editedBy={shown.editedBy} editedAt={shown.editedAt} />
        </div>
        <ExactText workspaceId={workspaceId} task={shown.task} />
      </div>
    </>
  );
}
