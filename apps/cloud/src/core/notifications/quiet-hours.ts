/** The part of each day in which a person gets no notification. What would have come arrives when it ends. */
import { text } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { type AccountContext, changeAccount, readAccount } from "../context.ts";
import { knownZone } from "../usage/days.ts";

const MINUTE = 60_000;

const timeOfDay = z.iso.time({ precision: -1, error: "must be a time such as 22:00" });

const quietHours = z
  .object({
    from: timeOfDay,
    until: timeOfDay,
    timeZone: text(LIMITS.name).refine((zone) => knownZone(zone) === zone, "is not a time zone that this server knows"),
  })
  .refine(({ from, until }) => from !== until, { path: ["until"], error: "must differ from the beginning" });
export type QuietHours = z.output<typeof quietHours>;

/** Null turns them off. */
export const quietHoursChoice = z.object({ hours: quietHours.nullable() });

/** Gives a function that says whether a moment is quiet. It goes by the zone's wall clock, so it follows summer time. */
export function quietTest(hours: QuietHours | null): (at: Date | number) => boolean {
  if (!hours) return () => false;
  const { from, until, timeZone } = hours;
  const clock = new Intl.DateTimeFormat("en-GB", { timeZone, timeStyle: "short", hourCycle: "h23" });
  return (at) => {
    const time = clock.format(at);
    return from < until ? time >= from && time < until : time >= from || time < until;
  };
}

/** When the quiet hours that `now` falls in are over, or null if it falls in none. */
export function quietUntil(hours: QuietHours | null, now: Date): number | null {
  const isQuiet = quietTest(hours);
  if (!isQuiet(now)) return null;
  let end = Math.floor(now.getTime() / MINUTE) * MINUTE;
  while (isQuiet(end)) end += MINUTE;
  return end;
}

export function getQuietHours(ctx: AccountContext): Promise<QuietHours | null> {
  return readAccount(ctx, async ({ db, actor }) => {
    const user = await db.user.findUniqueOrThrow({ where: { id: actor.userId }, select: { quietHours: true } });
    return user.quietHours as QuietHours | null;
  });
}

export function setQuietHours(ctx: AccountContext, { hours }: z.output<typeof quietHoursChoice>): Promise<void> {
  const { userId } = requireActor(ctx.actor, "person");
  return changeAccount(ctx, async ({ db }) => {
    const json = hours && JSON.stringify(hours);
    await db.execute`UPDATE users SET quiet_hours = ${json}::text::jsonb WHERE id = ${userId}::uuid`;
  });
}
