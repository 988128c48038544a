/** Of an agent that has no terminal here, the server knows only when it last called a tool, and through what. */
import type { Session } from "@handback/db/generated/client";
import { isActive, SILENCE_MILLISECONDS } from "@handback/protocol/sessions/vocabulary";
import { computerOf } from "../actor.ts";
import type { Work } from "../context.ts";

/** A call this soon after the last one that was noted writes nothing. */
const NOTED_EVERY_MILLISECONDS = 60_000;

/** The caller holds the session's lock. */
export async function noteCall({ db, actor, now }: Work, session: Session): Promise<void> {
  const heardThrough = actor.kind === "hosted" ? actor.tokenId : computerOf(actor);
  const isNoted =
    session.heardThrough === heardThrough && Number(now) - Number(session.heardAt) < NOTED_EVERY_MILLISECONDS;
  if (session.live || isNoted) return;
  await db.session.updateMany({ where: { id: session.id }, data: { heardAt: now, heardThrough } });
}

/** From when nobody can say that its agent still works, unless it calls first. Of a queued one, its computer says so. */
export function silentFrom({ state, live, heardAt, changedAt, supervision, activityAt }: Session): Date | null {
  if (!isActive(state)) return null;
  if (live) return supervision === "silent" ? activityAt : null;
  return new Date(Math.max(Number(heardAt), Number(changedAt)) + SILENCE_MILLISECONDS);
}

export function isSilent(session: { silentFrom: Date | null }, now: Date): boolean {
  return session.silentFrom ? session.silentFrom <= now : false;
}
