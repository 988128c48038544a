import type { FormatTime } from "@handback/protocol/queue/wording";
import { useNow } from "../browser/account.tsx";
import { useHydrated } from "../browser/use-hydrated.ts";

/** Writes a time in the reader's zone, with its date unless that is today. The server does not know the zone, and says UTC. */
export function useFormatTime(): FormatTime {
  const now = useNow();
  const isHydrated = useHydrated();
  return (milliseconds) => {
    const at = new Date(milliseconds);
    if (!isHydrated) return `${at.toISOString().slice(11, 16)} UTC`;
    const time = at.toLocaleTimeString(undefined, { timeStyle: "short" });
    if (at.toDateString() === new Date(now).toDateString()) return time;
    return `${time} on ${at.toLocaleDateString("en", { weekday: "short", month: "short", day: "numeric" })}`;
  };
}
