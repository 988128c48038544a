/** Holds "Add a task" above the tasks. On a phone it lies under the thumb, with New task beside it, until tasks are selected. */
import type { ReactNode } from "react";
import { ButtonLink } from "../kit/link.tsx";

export function AddBar({ newTask, children }: { newTask: string; children: ReactNode }): ReactNode {
  return (
    <div className="thumb-bar max-md:flex max-md:items-start max-md:[main:has([aria-label=Selection])_&]:hidden">
      <div className="min-w-0 flex-1 empty:hidden max-md:max-h-[50dvh] max-md:overflow-y-auto max-md:py-1.5 max-md:*:border-b-0">
        {children}
      </div>
      <div className="ml-auto py-2.5 pr-4 md:hidden">
        <ButtonLink href={newTask} variant="primary">
          New task
        </ButtonLink>
      </div>
    </div>
  );
}
