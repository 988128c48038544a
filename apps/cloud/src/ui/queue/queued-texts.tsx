/** All that an approval holds of each task, in the queue's order. */
import type { QueuedTask } from "@handback/protocol/commands/order";
import { describeModel } from "@handback/protocol/tasks/models";
import { describeBase } from "@handback/protocol/tasks/starting-point";
import { DOER_NAMES } from "@handback/protocol/tasks/vocabulary";
import type { ReactNode } from "react";
import { ExactText } from "../tasks/exact-text.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";

function describeLaunch({ start, met }: QueuedTask): string {
  const unmet = start.buildsOn.filter((key) => !met.includes(key));
  const base = describeBase(start);
  const parts = [
    DOER_NAMES[start.agent],
    describeModel(start),
    base && `base: ${base}`,
    unmet.length > 0 && `after ${unmet.join(", ")}`,
    met.length > 0 && `builds on ${met.join(", ")} as it stands`,
  ];
  return revealHidden(parts.filter(Boolean).join(" · "));
}

interface QueuedTextsProps {
  entries: readonly QueuedTask[];
  /** What stands under a task's text. */
  under?(entry: QueuedTask): ReactNode;
}

export function QueuedTexts({ entries, under }: QueuedTextsProps): ReactNode {
  return (
    <ol aria-label="Tasks in order" className="space-y-4">
      {entries.map((entry, index) => (
        <li key={entry.start.task.id} className="space-y-1.5">
          <p className="flex items-baseline gap-2 text-xs">
            <span className="min-w-5 shrink-0 rounded-full bg-hover text-center font-medium tabular-nums leading-5">
              {index + 1}
            </span>
            {describeLaunch(entry)}
          </p>
          <ExactText workspaceId={entry.start.project.workspaceId} task={entry.start.task} />
          {under?.(entry)}
        </li>
      ))}
    </ol>
  );
}
