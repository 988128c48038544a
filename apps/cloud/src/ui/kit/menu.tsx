"use client";
/** The less common things to do, behind one button. */
import { Menu as Base } from "@base-ui/react/menu";
import { clsx } from "clsx";
import { Ellipsis } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "./button.tsx";

export interface MenuItem {
  label: string;
  /** A line under the label that says what it does. */
  hint?: string;
  icon: ReactNode;
  isDanger?: boolean;
  onClick(): void;
}

export function Menu({ label, items }: { label: string; items: readonly MenuItem[] }): ReactNode {
  if (items.length === 0) return null;
  return (
    <Base.Root modal={false}>
      <Base.Trigger render={<IconButton label={label} icon={<Ellipsis />} />} />
      <Base.Portal>
        <Base.Positioner align="end" sideOffset={4} className="z-40">
          <Base.Popup className="card min-w-40 max-w-(--available-width) border-edge p-1 shadow-lg outline-none">
            {items.map((item) => (
              <Base.Item
                key={item.label}
                onClick={item.onClick}
                aria-label={item.label}
                aria-description={item.hint}
                className={clsx(
                  "flex min-h-11 cursor-pointer select-none items-center gap-2.5 rounded-md px-2.5 py-1 outline-none data-highlighted:bg-hover md:min-h-7.5",
                  item.isDanger ? "text-bad" : "[&>svg]:text-muted",
                )}
              >
                {item.icon}
                <span>
                  {item.label}
                  {item.hint && <span className="block text-muted text-xs">{item.hint}</span>}
                </span>
              </Base.Item>
            ))}
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}
