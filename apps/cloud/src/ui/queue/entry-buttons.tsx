/** What can be done to one entry, on the queue's page and on its task's. */
import type { EntryStatus } from "@handback/protocol/queue/state";
import { needsApproval } from "@handback/protocol/queue/wording";
import type { ReactNode } from "react";
import type { ComputerView } from "../../core/computers/list-computers.ts";
import { QueueButton } from "./open-dialog.tsx";
import { QueueOrder } from "./queue-orders.tsx";

interface EntryButtonsProps {
  entry: EntryStatus;
  entryId: string;
  task: string;
  /** No agent has the task, and it is neither in review nor closed. */
  isQueueable: boolean;
  computer: ComputerView;
}

export function EntryButtons({ entry, entryId, task, isQueueable, computer }: EntryButtonsProps): ReactNode {
  const { state, need } = entry;
  const hasFailed = state === "failed_start" || need === "stopped";
  const mayReturn = isQueueable && (hasFailed || state === "expired" || state === "removed");
  return (
    <>
      {(needsApproval(entry) || mayReturn) && (
        <QueueButton query={{ add: task, on: computer.id }}>{mayReturn ? "Queue again" : "Approve again"}</QueueButton>
      )}
      {(state === "waiting" || hasFailed) && (
        <QueueOrder
          computer={computer}
          action={{ type: "remove_queued", entryIds: [entryId] }}
          label="Remove"
          variant="quiet"
        />
      )}
    </>
  );
}
