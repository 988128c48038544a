"use client";
/** When the row that had the focus is dealt with, the next one takes it. */
import { type ReactNode, useLayoutEffect, useRef } from "react";
import { indexOfRow, rowLinks } from "../palette/rows.ts";

export function PassFocus({ children }: { children: ReactNode }): ReactNode {
  const last = useRef<{ element: Element; index: number }>(null);

  useLayoutEffect(() => {
    if (!last.current || last.current.element.isConnected) return;
    const links = rowLinks();
    // Its link and never a button, so that a second Enter answers nothing.
    const next = links[last.current.index] ?? links.at(-1);
    if (document.activeElement === document.body) next?.focus({ preventScroll: true });
    last.current = null;
  });

  return (
    <div
      onFocusCapture={({ target }) => {
        const index = indexOfRow(rowLinks(), target);
        if (index >= 0) last.current = { element: target, index };
      }}
    >
      {children}
    </div>
  );
}
