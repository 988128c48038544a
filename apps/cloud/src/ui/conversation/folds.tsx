"use client";
/** Lines that open. Which are open is kept outside them, since the lines are grouped anew whenever steps arrive. */
import type { ConversationEvent } from "@handback/protocol/conversation/events";
import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import { createContext, type ReactNode, use, useState } from "react";
import { Button } from "../kit/button.tsx";

export interface Folds {
  opened: ReadonlySet<string>;
  setOpen(ids: readonly string[], isOpen: boolean): void;
  /** Undefined while there is no channel. */
  loadWhole: ((id: string) => void) | undefined;
}

export const FoldsContext = createContext<Folds>({ opened: new Set(), setOpen: () => {}, loadWhole: undefined });

interface FoldLineProps {
  icon: ReactNode;
  isOpen: boolean;
  onToggle(): void;
  children: ReactNode;
}

export function FoldLine({ icon, isOpen, onToggle, children }: FoldLineProps): ReactNode {
  return (
    <button
      type="button"
      aria-expanded={isOpen}
      onClick={onToggle}
      className="-mx-1.5 flex h-8 w-[calc(100%+0.75rem)] items-center gap-2 rounded-md px-1.5 text-left text-muted text-sm hover:bg-subtle hover:text-ink md:h-7 [&>svg]:size-3.5"
    >
      {icon}
      {children}
      <ChevronRight className={clsx("-ml-1 opacity-60 transition-transform", isOpen && "rotate-90")} />
    </button>
  );
}

/** What it holds is drawn only while it is open. */
export function Fold(props: { id: string; icon: ReactNode; line: ReactNode; children: ReactNode }): ReactNode {
  const { id, icon, line, children } = props;
  const { opened, setOpen } = use(FoldsContext);
  const isOpen = opened.has(id);
  return (
    <div>
      <FoldLine icon={icon} isOpen={isOpen} onToggle={() => setOpen([id], !isOpen)}>
        {line}
      </FoldLine>
      {isOpen && <div className="space-y-2 pt-0.5 pb-2 md:pl-5.5">{children}</div>}
    </div>
  );
}

/** For an event that the computer has cut. The answer is a new event, which is still cut if it is too long for any payload. */
export function ShowAll({ event }: { event: ConversationEvent | undefined }): ReactNode {
  const { loadWhole } = use(FoldsContext);
  const [askedAt, setAskedAt] = useState<number>();
  if (!event?.isCut) return null;
  const size = JSON.stringify(event).length;
  if (askedAt !== undefined && askedAt !== size)
    return <p className="text-muted text-xs">The rest is too long to show.</p>;
  return (
    <Button
      disabled={!loadWhole}
      onClick={() => {
        setAskedAt(size);
        loadWhole?.(event.id);
      }}
    >
      Show all of it
    </Button>
  );
}
