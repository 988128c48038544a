"use client";
/** On a wide screen, keeps a column in view beside a longer one. One that is taller than the window scrolls to its end first. */
import type { ReactNode } from "react";

function measure(column: HTMLDivElement): () => void {
  const observer = new ResizeObserver(() => column.style.setProperty("--height", `${column.offsetHeight}px`));
  observer.observe(column);
  return () => observer.disconnect();
}

export function FollowScroll({ className, children }: { className: string; children: ReactNode }): ReactNode {
  return (
    <div
      ref={measure}
      className={`xl:sticky xl:[overflow-anchor:none] xl:top-[min(4rem,100dvh-var(--height)-1rem)] ${className}`}
    >
      {children}
    </div>
  );
}
