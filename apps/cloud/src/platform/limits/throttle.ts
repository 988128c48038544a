/** Counts guesses in Postgres, so that the count holds across processes and restarts. */
import { createHmac } from "node:crypto";
import { Refusal } from "@handback/protocol/refusal";
import { count } from "@handback/protocol/wording";
import type { Pool } from "pg";
import { RateLimiterPostgres } from "rate-limiter-flexible";
import { addressGroup } from "../network/client-address.ts";
import type { Keys } from "../secrets/keys.ts";

export const WINDOW_SECONDS = 15 * 60;

/** Wrong guesses in a window. An address gets more, because an office or a proxy shares one. */
export const ALLOWED = { account: 10, address: 50 };
/** Six digits are far easier to guess than a password. */
export const ALLOWED_CODES = { ...ALLOWED, account: 5 };

type Subject = "password" | "code" | "pairing" | "sign-up";

/** A guess counts against each that is given. */
export interface Guesser {
  /** An account, or one of the separate allowances that an account has. */
  account?: string;
  address?: string;
}

export interface Throttle {
  /** Runs a check that gives null for a wrong guess. It is counted first, so parallel tries gain nothing. */
  guess<Result>(subject: Subject, guesser: Guesser, check: () => Promise<Result | null>): Promise<Result | null>;
}

export function createThrottle(pool: Pool, keys: Keys): Throttle {
  const secret = keys.derive("throttle");
  const counter = new RateLimiterPostgres({
    storeClient: pool,
    storeType: "pool",
    tableName: "throttles",
    tableCreated: true,
    points: 1,
    duration: WINDOW_SECONDS,
  });

  async function spend(subject: Subject, scope: keyof typeof ALLOWED, who: string): Promise<string> {
    const key = createHmac("sha256", secret).update(`${subject} ${scope} ${who}`).digest("base64url");
    const { consumedPoints, msBeforeNext } = await counter.penalty(key);
    if (consumedPoints <= (subject === "code" ? ALLOWED_CODES : ALLOWED)[scope]) return key;
    const wait = count(Math.ceil(msBeforeNext / 60_000), "minute");
    throw new Refusal("throttled", `Too many wrong tries. Try again in ${wait}.`);
  }

  return {
    async guess(subject, { account, address }, check) {
      const spent: string[] = [];
      if (address !== undefined) spent.push(await spend(subject, "address", addressGroup(address)));
      if (account !== undefined) spent.push(await spend(subject, "account", account));
      const result = await check();
      if (result !== null) await Promise.all(spent.map((key) => counter.reward(key)));
      return result;
    },
  };
}
