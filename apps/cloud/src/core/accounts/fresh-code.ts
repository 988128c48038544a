/** A code counts for 5 minutes, through a token that only the browser holds, so no edited row can stand in for one. */
import { Refusal } from "@handback/protocol/refusal";
import { z } from "zod";
import { type Factor, type Person, requireActor } from "../actor.ts";
import type { AccountContext, AccountWork } from "../context.ts";
import { defineSeal } from "../sealed.ts";
import type { Services } from "../services.ts";
import { checkCode, codeOrTouch, hasSecondFactor } from "./check-code.ts";

export const FRESH_MILLISECONDS = 5 * 60_000;

const FRESH = defineSeal<Factor & { until: number }>("fresh code", FRESH_MILLISECONDS);

type SignedIn = Pick<Person, "userId" | "signInId">;

function ownerOf({ userId, signInId }: SignedIn): string {
  return `${userId} ${signInId}`;
}

export function sealFreshCode(services: Services, person: SignedIn, factor: Factor): string {
  return FRESH.close(services, ownerOf(person), { ...factor, until: services.now().getTime() + FRESH_MILLISECONDS });
}

/** The person with the factor that the token proves, if it is fresh and of this sign-in. For one request only. */
export function withFreshCode(services: Services, person: Person, token: string | undefined): Person {
  return { ...person, factor: (token && FRESH.open(services, ownerOf(person), token)) || undefined };
}

export const enteredCode = z.object({ code: codeOrTouch });

/** Returns the token. */
export async function enterCode(
  ctx: AccountContext,
  { code }: z.output<typeof enteredCode>,
  address: string,
): Promise<string> {
  const person = requireActor(ctx.actor, "person");
  return sealFreshCode(ctx.services, person, await checkCode(ctx.services, person.userId, code, address, "browser"));
}

/** For changes to an account that has a factor. The operator, who holds the server's keys, needs none. */
export async function requireFreshFactor({ actor, db }: AccountWork): Promise<void> {
  const asker = requireActor(actor, "person", "operator");
  if (asker.kind === "operator" || asker.factor || !(await hasSecondFactor(db))) return;
  throw new Refusal("needs_code", "That needs your second factor.");
}
