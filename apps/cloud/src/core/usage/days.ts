/** Calendar days in a time zone. */
import { combineUsage, type Usage } from "@handback/protocol/sessions/usage";

const DAY_MILLISECONDS = 24 * 60 * 60_000;

export interface Day {
  /** Such as 2027-01-31. */
  date: string;
  start: Date;
}

/** The zone itself, or UTC if there is none by that name. */
export function knownZone(timeZone: string | undefined): string {
  try {
    new Intl.DateTimeFormat("en", { timeZone });
    return timeZone ?? "UTC";
  } catch {
    return "UTC";
  }
}

/** The last so many days, oldest first and ending with today. A day on which clocks change is as long as it really is. */
export function lastDays(amount: number, now: Date, timeZone: string): Day[] {
  // Swedish writes a date as ISO 8601 does.
  const dateAt = new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short" }).format;
  const today = Date.parse(dateAt(now));
  return Array.from({ length: amount }, (_, index) => {
    const midnight = today - (amount - 1 - index) * DAY_MILLISECONDS;
    const date = new Date(midnight).toISOString().slice(0, 10);
    // No zone is a whole day from UTC, so the day's first slice is between these.
    let before = (midnight - DAY_MILLISECONDS) / SLICE_MILLISECONDS;
    let within = (midnight + DAY_MILLISECONDS) / SLICE_MILLISECONDS;
    while (within - before > 1) {
      const middle = Math.floor((before + within) / 2);
      if (dateAt(middle * SLICE_MILLISECONDS) < date) before = middle;
      else within = middle;
    }
    return { date, start: new Date(within * SLICE_MILLISECONDS) };
  });
}

/** Every time zone's day begins on a quarter of an hour, so no slice lies in two days. */
export const SLICE_MILLISECONDS = 15 * 60_000;
/** Bounds the rows that one report writes. No agent works longer than this without a pause. */
const LONGEST_STRETCH_MILLISECONDS = 24 * 60 * 60_000;

export type Slice = Usage & { at: Date };

/** A relay reports when its agent pauses, so what was gained is spread over the working time that led up to `end`. */
export function spreadUsage(gained: Usage, end: Date): Slice[] {
  const length = Math.min(Math.max(gained.workingMilliseconds, 1), LONGEST_STRETCH_MILLISECONDS);
  const start = end.getTime() - length;
  const usedBy = (time: number): Usage => {
    const share = Math.min(Math.max((time - start) / length, 0), 1);
    return combineUsage(gained, gained, (amount) => Math.round(amount * share));
  };
  const slices: Slice[] = [];
  const first = Math.floor(start / SLICE_MILLISECONDS) * SLICE_MILLISECONDS;
  for (let at = first; at < end.getTime(); at += SLICE_MILLISECONDS) {
    const used = combineUsage(usedBy(at + SLICE_MILLISECONDS), usedBy(at), (after, before) => after - before);
    slices.push({ ...used, at: new Date(at) });
  }
  return slices;
}
