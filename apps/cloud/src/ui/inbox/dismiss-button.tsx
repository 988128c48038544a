"use client";
/** Puts an item away, or brings it back. */
import { Undo2, X } from "lucide-react";
import type { ReactNode } from "react";
import { setDismissedAction } from "../../app/_actions/inbox.ts";
import { unwrap } from "../browser/result.ts";
import { useAttempt } from "../browser/use-attempt.ts";
import { IconButton } from "../kit/button.tsx";

interface DismissButtonProps {
  workspaceId: string;
  itemKey: string;
  name: string;
  isDismissed: boolean;
}

export function DismissButton({ workspaceId, itemKey, name, isDismissed }: DismissButtonProps): ReactNode {
  const { busy, error, run } = useAttempt();
  return (
    <div className="flex flex-col items-end">
      <IconButton
        label={`${isDismissed ? "Bring back" : "Dismiss"} ${name}`}
        icon={isDismissed ? <Undo2 /> : <X />}
        busy={busy}
        onClick={() => run(() => unwrap(setDismissedAction(workspaceId, { key: itemKey, dismissed: !isDismissed })))}
      />
      {error && (
        <p role="alert" className="max-w-40 text-right text-bad text-xs">
          {error}
        </p>
      )}
    </div>
  );
}
