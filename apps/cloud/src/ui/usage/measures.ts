/** The two things that usage is measured in. */
import { formatDuration, formatTokens, totalTokens, type Usage } from "@handback/protocol/sessions/usage";

export interface Measure {
  name: string;
  of(usage: Usage): number;
  format(amount: number): string;
  /** A round amount for the top of a chart, whose half is round too. */
  ceiling(amount: number): number;
}

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

function roundUp(amount: number): number {
  const power = 10 ** Math.max(Math.ceil(Math.log10(amount)) - 1, 0);
  const step = [2, 4, 6, 8].find((each) => each * power >= amount) ?? 10;
  return step * power;
}

export const MEASURES: readonly Measure[] = [
  { name: "Tokens", of: totalTokens, format: formatTokens, ceiling: roundUp },
  {
    name: "Working time",
    of: (usage) => usage.workingMilliseconds,
    format: (amount) => formatDuration(amount).replace(" h 0 min", " h"),
    ceiling(amount: number): number {
      const unit = amount > HOUR ? HOUR : MINUTE;
      return roundUp(amount / unit) * unit;
    },
  },
];

/** The date is already the reader's, so it is not moved to any zone. */
export function formatDay(date: string, weekday?: "short"): string {
  return new Date(date).toLocaleDateString("en", { timeZone: "UTC", weekday, month: "short", day: "numeric" });
}
