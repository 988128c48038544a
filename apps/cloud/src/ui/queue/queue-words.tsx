"use client";
/** An entry's state in words, with any time in the reader's zone. */
import type { AgentPause, EntryStatus } from "@handback/protocol/queue/state";
import { describeEntry, describePause, needsApproval } from "@handback/protocol/queue/wording";
import { ListOrdered } from "lucide-react";
import type { ReactNode } from "react";
import type { QueueMark } from "../../core/queue/queue-marks.ts";
import { Badge } from "../kit/badge.tsx";
import { useFormatTime } from "./use-format-time.ts";

export function EntryWords({ entry }: { entry: EntryStatus }): ReactNode {
  return describeEntry(entry, useFormatTime());
}

export function PauseWords({ pause }: { pause: AgentPause }): ReactNode {
  return describePause(pause, useFormatTime());
}

/** For a task's row or card. Once the task has a session, that session's own badge says more. */
export function QueuedMark({ mark }: { mark: QueueMark }): ReactNode {
  if (mark.state === "failed_start") return <Badge tone="bad">Could not start</Badge>;
  if (mark.state !== "waiting") return null;
  if (needsApproval(mark)) return <Badge tone="warn">Needs a new approval</Badge>;
  return (
    <span className="flex min-w-0 max-w-80 items-center gap-1">
      <ListOrdered className="size-3 text-accent" />
      <span className="truncate">
        {mark.isTeammates ? (
          "Queued by a teammate"
        ) : (
          <>
            Queued · <EntryWords entry={mark} />
          </>
        )}
      </span>
    </span>
  );
}
