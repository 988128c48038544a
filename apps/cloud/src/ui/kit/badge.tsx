/** A state in a word or two, beside a dot of its colour. */
import { clsx } from "clsx";
import type { ReactNode } from "react";

export function Badge({ tone, pulse, children }: { tone: Tone; pulse?: boolean; children: ReactNode }): ReactNode {
  return (
    <span className="inline-flex h-5.5 max-w-full shrink-0 items-center gap-1.5 whitespace-nowrap rounded-full border px-2 font-normal text-ink text-xs">
      <span
        className={clsx(
          "size-1.5 shrink-0 rounded-full bg-current",
          TONE_TEXT[tone],
          pulse && "motion-safe:animate-pulse",
        )}
      />
      <span className="truncate">{children}</span>
    </span>
  );
}

/** The states that colour stands for. */
export const TONE_TEXT = {
  neutral: "text-muted",
  accent: "text-accent",
  good: "text-good",
  warn: "text-warn",
  bad: "text-bad",
};
export type Tone = keyof typeof TONE_TEXT;
