/** Who is making this request, and from where. */

import { cookies, headers } from "next/headers";
import { cache } from "react";
import { joinToken, signInCookie } from "../../core/accounts/cookie.ts";
import { withFreshCode } from "../../core/accounts/fresh-code.ts";
import { ORIGIN_SECRET } from "../../core/accounts/origin-secret.ts";
import { type Client, findSignIn, whySignedOut } from "../../core/accounts/sign-ins.ts";
import type { Person } from "../../core/actor.ts";
import { ADDRESS_HEADER, sharedServices } from "../../core/shared-services.ts";
import type { FreshCode } from "../../ui/browser/fresh-code.ts";
import { freshCodeToken, knownBrowserCookie } from "./sign-in-cookies.ts";

/** Empty where the server needs none, and for a client that is no browser. */
export async function currentOriginSecret(): Promise<string> {
  return (await headers()).get(ORIGIN_SECRET) ?? "";
}

async function currentToken(): Promise<string | undefined> {
  const jar = await cookies();
  const { url } = sharedServices().config;
  return joinToken(url, jar.get(signInCookie(url).name)?.value, await currentOriginSecret());
}

export const currentPerson = cache(async (): Promise<Person | null> => {
  const token = await currentToken();
  const services = sharedServices();
  const person = token ? await findSignIn(services, token) : null;
  return person && withFreshCode(services, person, await freshCodeToken());
});

/** Why this browser's sign-in was ended, if that was done from elsewhere. */
export async function signedOutReason(): Promise<string | null> {
  const token = await currentToken();
  return token ? whySignedOut(sharedServices(), token) : null;
}

/** Also sees a code that this very request entered. */
export async function currentFreshCode(): Promise<FreshCode | null> {
  const [person, token] = await Promise.all([currentPerson(), freshCodeToken()]);
  const factor = person && withFreshCode(sharedServices(), person, token).factor;
  return token && factor ? { token, ...factor } : null;
}

export async function currentClient(): Promise<Client> {
  const sent = await headers();
  return {
    address: sent.get(ADDRESS_HEADER) ?? "",
    userAgent: sent.get("user-agent") ?? "",
    originSecret: await currentOriginSecret(),
    knownBrowser: await knownBrowserCookie(),
  };
}

/** For an operation that throttles guesses by where they come from. */
export function withAddress<Scope, Input, Value>(
  operation: (scope: Scope, input: Input, address: string) => Promise<Value>,
): (scope: Scope, input: Input) => Promise<Value> {
  return async (scope, input) => operation(scope, input, (await currentClient()).address);
}
