"use client";
/** How many tasks are selected, and what can be done to them all. On a phone it lies under the thumb. */
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Button, IconButton } from "../kit/button.tsx";
import { usePageKeys } from "../palette/keys.ts";
import { useSelection } from "./selection.tsx";

interface SelectionBarProps {
  /** Keys of the shown tasks that an agent could begin now. */
  ready: string[];
  /** The actions. Each reads the selection for itself. */
  children: ReactNode;
}

export function SelectionBar({ ready, children }: SelectionBarProps): ReactNode {
  const { isSelecting, keys, mark, end } = useSelection();
  usePageKeys({ Escape: () => isSelecting && end() });
  if (!isSelecting) return null;
  return (
    <>
      {/* The last rows can be scrolled clear of the bar. */}
      <div className="h-16 shrink-0" />
      <section
        aria-label="Selection"
        className="fixed inset-x-0 bottom-[calc(3.5rem+env(safe-area-inset-bottom))] z-20 flex items-center gap-2 border-t bg-surface py-2.5 pr-4 pl-1.5 md:bottom-5 md:left-56 md:mx-auto md:w-fit md:rounded-xl md:border md:border-edge md:p-2 md:shadow-lg"
      >
        <IconButton label="Stop selecting" icon={<X />} onClick={end} />
        <p role="status" className="-ml-1 mr-auto whitespace-nowrap font-medium tabular-nums md:min-w-24">
          {keys.length > 0 ? `${keys.length} selected` : "Select tasks"}
        </p>
        {ready.length > 0 && (
          <Button
            variant="quiet"
            aria-disabled={ready.every((key) => keys.includes(key))}
            className="aria-disabled:opacity-50"
            onClick={() => mark(ready, true)}
          >
            All ready
          </Button>
        )}
        {children}
      </section>
    </>
  );
}
