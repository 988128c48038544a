"use client";
/** How long ago something happened, with the exact local time on hover, and how long something still lasts. */
import type { ReactNode } from "react";
import { useNow } from "../browser/account.tsx";
import { useHydrated } from "../browser/use-hydrated.ts";

const MINUTES_IN = { y: 525_600, mo: 43_800, d: 1440, h: 60, m: 1 };

function ago(milliseconds: number): string {
  const minutes = milliseconds / 60_000;
  const unit = Object.entries(MINUTES_IN).find(([, length]) => minutes >= length);
  return unit ? `${Math.floor(minutes / unit[1])}${unit[0]} ago` : "just now";
}

export function TimeAgo({ at, className }: { at: Date; className?: string }): ReactNode {
  const now = useNow();
  // The server does not know the reader's time zone.
  const exact = useHydrated() ? at.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" }) : undefined;
  return (
    <time dateTime={at.toISOString()} title={exact} className={`whitespace-nowrap tabular-nums ${className ?? ""}`}>
      {ago(now - at.getTime())}
    </time>
  );
}

export function minutesLeft(until: number, now: number): string {
  return `${Math.max(1, Math.round((until - now) / 60_000))} min`;
}
