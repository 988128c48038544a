"use client";
/** A modal: centred on a wide screen, a sheet within the thumb's reach on a phone. One that another covers waits unseen. */
import { Dialog as Base } from "@base-ui/react/dialog";
import { clsx } from "clsx";
import { type ReactNode, useEffect, useId, useRef } from "react";
import { createStore, useStore } from "../browser/store.ts";
import { Button } from "./button.tsx";

interface DialogProps {
  open: boolean;
  onClose(): void;
  title: string;
  /** The button that goes ahead. */
  action: ReactNode;
  closeLabel?: string;
  wide?: boolean;
  /** It opens by itself, perhaps while the user types, so no button has the focus that a stray Enter would press. */
  opensItself?: boolean;
  children: ReactNode;
}

export function Dialog({
  open,
  onClose,
  title,
  action,
  closeLabel = "Cancel",
  wide,
  opensItself,
  children,
}: DialogProps): ReactNode {
  const id = useId();
  const popup = useRef<HTMLDivElement>(null);
  const stack = useStore(openDialogs);
  const isCovered = stack.includes(id) && stack.at(-1) !== id;
  useEffect(() => {
    if (!open) return undefined;
    openDialogs.set([...openDialogs.get(), id]);
    return () => openDialogs.set(openDialogs.get().filter((other) => other !== id));
  }, [open, id]);

  return (
    <Base.Root open={open} onOpenChange={() => isCovered || onClose()}>
      <Base.Portal>
        <Base.Backdrop className={clsx("fixed inset-0 z-50 bg-terminal/50", isCovered && "opacity-0")} />
        <Base.Popup
          ref={popup}
          initialFocus={opensItself ? popup : undefined}
          className={clsx(
            "fixed inset-x-0 bottom-0 z-50 mx-auto flex max-h-[88dvh] flex-col rounded-t-xl border bg-surface pb-[env(safe-area-inset-bottom)] shadow-2xl outline-none md:bottom-auto md:rounded-xl",
            wide
              ? "md:top-[4vh] md:max-h-[92vh] md:max-w-[min(72rem,94vw)]"
              : "md:top-[12vh] md:max-h-[76vh] md:max-w-xl",
            isCovered && "opacity-0",
          )}
        >
          <Base.Title className="px-4 pt-4 font-semibold text-lg md:px-5">{title}</Base.Title>
          <div className="space-y-4 overflow-y-auto px-4 pt-3 pb-5 md:px-5">{children}</div>
          <div className="flex flex-wrap justify-end gap-2 border-t px-4 py-3 max-md:*:flex-1 md:px-5">
            <Button onClick={onClose}>{closeLabel}</Button>
            {action}
          </div>
        </Base.Popup>
      </Base.Portal>
    </Base.Root>
  );
}

/** The dialogs that are open in this tab, the topmost last. */
export const openDialogs = createStore<readonly string[]>([]);
