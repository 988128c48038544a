/** How an agent on this computer asks the owner: a launch waits by itself, and anything else holds the agent's call. */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { ACTIONS, canWait } from "@handback/protocol/commands/actions";
import type { RequestedAction } from "@handback/protocol/commands/order";
import { Refusal } from "@handback/protocol/refusal";
import type { Clock } from "../link/cloud-clock.ts";
import type { CloudLink } from "../link/cloud-link.ts";
import type { Identity } from "./ledger.ts";
import type { Requests } from "./requests.ts";

export type AskParts = { requests: Requests; clock: Clock; link: Pick<CloudLink, "call"> };

const CONFIRM_MILLISECONDS = 60_000;
/** A link that has died unnoticed must not hold the call up. */
const SERVER_MILLISECONDS = 5000;

function unconfirmed(why: string): Refusal {
  const mend = "Ask them in your conversation to do it, or to open the dashboard before you try again.";
  return new Refusal("needs_confirmation", `needs_confirmation: This needs the user's yes, and ${why}. ${mend}`);
}

/** Returns once a launch waits, or once anything else was allowed and done: then with who allowed it. */
export async function askOwner(
  { requests, clock, link }: AskParts,
  action: RequestedAction,
  name: string,
  signal: AbortSignal,
): Promise<Identity | undefined> {
  const askedBy = { name, proof: "agent_here" } as const;
  if (canWait(action)) {
    const expiresAt = clock.now() + ACTIONS[action.type].lifetime.milliseconds;
    await requests.holdLaunch({ id: randomUUID(), expiresAt, action, askedBy });
    return undefined;
  }
  const isWatched =
    requests.watchers > 0 ||
    (await Promise.race([
      link.call("is_watched", {}).catch(() => false),
      sleep(SERVER_MILLISECONDS, false, { ref: false }),
    ]));
  if (!isWatched) throw unconfirmed("they have nothing open in which to give it");
  const expiresAt = clock.now() + CONFIRM_MILLISECONDS;
  const {
    state,
    reason = "It did not work.",
    allowedBy,
  } = await requests.holdCall({ expiresAt, action, askedBy }, signal);
  if (state === "denied") throw new Refusal("declined", "declined: The user said no. Do not ask again.");
  if (state === "expired") throw unconfirmed("none came in time");
  if (state !== "done") throw new Refusal("conflict", reason);
  return allowedBy;
}
