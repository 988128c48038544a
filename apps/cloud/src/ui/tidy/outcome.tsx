"use client";
/** Says under the thumb what was just deleted, restored or moved, and offers to undo a deletion. */
import { X } from "lucide-react";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import type { DeletionView } from "../../core/deletions/kept-deletions.ts";
import { createStore, useStore } from "../browser/store.ts";
import { IconButton } from "../kit/button.tsx";

export interface Outcome {
  text: string;
  deletion?: DeletionView | undefined;
}

/** It belongs to the tab, since what reported it may have left the page together with its tasks. */
const latest = createStore<(Outcome & { path: string }) | null>(null);

export function showOutcome(outcome: Outcome | null): void {
  latest.set(outcome && { ...outcome, path: location.pathname });
}

export function OutcomeToast({ actionsFor }: { actionsFor(deletion: DeletionView): ReactNode }): ReactNode {
  const outcome = useStore(latest);
  if (usePathname() !== outcome?.path) return null;
  return (
    <div
      role="status"
      className="card fixed inset-x-4 bottom-36 z-30 mx-auto flex max-w-md items-center gap-1 border-edge py-1.5 pr-1.5 pl-3 shadow-lg md:bottom-20 md:left-60"
    >
      <div className="flex min-w-0 flex-1 flex-wrap items-center gap-2">
        <p className="mr-auto">{outcome.text}</p>
        {outcome.deletion && actionsFor(outcome.deletion)}
      </div>
      <IconButton label="Close this message" icon={<X />} onClick={() => showOutcome(null)} />
    </div>
  );
}
