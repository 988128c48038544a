/**
 * Whose allowance a wrong password counts against. Strangers share the account's. A browser that has signed in before
 * holds a cookie that gives it one of its own, so that nobody else's guesses lock it out. The cookie signs nobody in.
 */
import { hash, randomUUID } from "node:crypto";
import type { User } from "@handback/db/generated/client";
import type { Guesser } from "../../platform/limits/throttle.ts";
import { addressGroup } from "../../platform/network/client-address.ts";
import { defineSeal } from "../sealed.ts";
import type { Services } from "../services.ts";

/** That one browser is known to. More would make the cookie, which goes with every request, large. */
const ACCOUNTS = 3;
/** Time for the operator to pass a new password on, and for its owner to use it. */
export const AFTER_RESET_MILLISECONDS = 60 * 60_000;

interface Visit {
  userId: string;
  id: string;
  /** Which password the account had then. */
  passwordMark: string;
}

const VISITS = defineSeal<Visit[]>("known browser");

type Account = Pick<User, "id" | "passwordHash">;

function markOf({ passwordHash }: Account): string {
  return hash("sha256", passwordHash ?? "", "base64url").slice(0, 12);
}

function visitsIn(services: Services, cookie: string | undefined): Visit[] {
  return (cookie && VISITS.open(services, "", cookie)) || [];
}

export function findVisit(services: Services, cookie: string | undefined, userId: string): Visit | undefined {
  return visitsIn(services, cookie).find((visit) => visit.userId === userId);
}

/** The cookie's next value, for a browser that has just signed in. */
export function rememberBrowser(services: Services, cookie: string | undefined, user: Account): string {
  const others = visitsIn(services, cookie).filter(({ userId }) => userId !== user.id);
  const visit = { userId: user.id, id: randomUUID(), passwordMark: markOf(user) };
  return VISITS.close(services, "", [visit, ...others].slice(0, ACCOUNTS));
}

export interface Asker {
  address: string;
  /** The cookie that `rememberBrowser` made. */
  knownBrowser?: string | undefined;
  /** Set for someone who is signed in to that account. */
  signInId?: string;
}

export function passwordGuesser(services: Services, email: string, user: User | null, asker: Asker): Guesser {
  const { address, knownBrowser, signInId } = asker;
  if (!user) return { account: `stranger ${email}`, address };
  if (signInId) return { account: `sign-in ${signInId}` };
  // A new password starts the count again.
  const mark = markOf(user);
  const visit = findVisit(services, knownBrowser, user.id);
  if (visit?.passwordMark === mark) return { account: `browser ${visit.id}` };
  // Whoever knew an earlier password may have collected many cookies, so those share one allowance.
  if (visit) return { account: `earlier browsers ${user.id} ${mark}` };
  // A reset by mail signs its browser in. After the operator's, the owner may have only a browser that is not known.
  if (user.passwordResetAt && services.now().getTime() - user.passwordResetAt.getTime() < AFTER_RESET_MILLISECONDS)
    return { account: `network ${user.id} ${mark} ${addressGroup(address)}` };
  return { account: `strangers ${user.id} ${mark}`, address };
}
