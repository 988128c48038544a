/** A share of a whole as a thin bar. The figures stand beside it in words. */
import { clsx } from "clsx";
import type { ReactNode } from "react";
import { TONE_TEXT, type Tone } from "./badge.tsx";

export function Gauge({
  share,
  tone = "accent",
  className,
}: {
  share: number;
  tone?: Tone;
  className: string;
}): ReactNode {
  return (
    <span aria-hidden className={clsx("block h-1 shrink-0 overflow-hidden rounded-full bg-line", className)}>
      <span
        className={clsx("block h-full rounded-full bg-current", TONE_TEXT[tone])}
        style={{ width: `${Math.min(share || 0, 1) * 100}%` }}
      />
    </span>
  );
}
