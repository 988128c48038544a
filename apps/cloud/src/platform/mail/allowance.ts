/** Keeps anyone from flooding a mailbox through this server. Counted in Postgres, so it holds across processes. */
import { createHmac } from "node:crypto";
import { domainToASCII } from "node:url";
import { Refusal } from "@handback/protocol/refusal";
import { count } from "@handback/protocol/wording";
import type { Pool } from "pg";
import { RateLimiterPostgres } from "rate-limiter-flexible";
import { addressGroup } from "../network/client-address.ts";
import type { Keys } from "../secrets/keys.ts";
import type { QueuedMail } from "./mail.ts";

/** A recipient's share is for each kind of mail, so that invitations cannot crowd out a reset. An office shares an asker's. */
export const MAILS_AN_HOUR = { recipient: 3, asker: 50 };

/** Many hosts put all these spellings into one mailbox. */
function mailboxOf(address: string): string {
  const [name = "", domain = ""] = address.toLowerCase().split("@");
  return `${name.replace(/\+.*|\./g, "")}@${domainToASCII(domain).replace(/\.$/, "")}`;
}

export function createAllowance(pool: Pool, keys: Keys): (queued: QueuedMail, asker: string) => Promise<void> {
  const secret = keys.derive("mail allowance");
  const counter = new RateLimiterPostgres({
    storeClient: pool,
    storeType: "pool",
    tableName: "throttles",
    tableCreated: true,
    // The throttle on guesses clears the table that both use.
    clearExpiredByTimeout: false,
    points: 1,
    duration: 60 * 60,
  });

  async function spend(scope: keyof typeof MAILS_AN_HOUR, who: string, problem: string): Promise<void> {
    const key = createHmac("sha256", secret).update(`${scope} ${who}`).digest("base64url");
    const { consumedPoints, msBeforeNext } = await counter.penalty(key);
    if (consumedPoints <= MAILS_AN_HOUR[scope]) return;
    throw new Refusal("throttled", `${problem} Try again in ${count(Math.ceil(msBeforeNext / 60_000), "minute")}.`);
  }

  return async ({ kind, to }, asker) => {
    await spend("asker", addressGroup(asker), "You have asked for too many mails.");
    await spend("recipient", `${kind} ${mailboxOf(to)}`, "Several such mails were just asked for that address.");
  };
}
