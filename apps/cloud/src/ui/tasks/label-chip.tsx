import type { ReactNode } from "react";
import { revealHidden } from "./reveal-hidden.ts";

/** Colour is for states, so a label has none. */
export function LabelChip({ label }: { label: string }): ReactNode {
  return (
    <span className="block max-w-32 truncate rounded-sm bg-hover px-1.5 text-ink text-xs/5">{revealHidden(label)}</span>
  );
}
