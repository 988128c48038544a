/** Who is making this request, and from where. */

import { cookies, headers } from "next/headers";
import { cache } from "react";
import { signInCookie } from "../../core/accounts/cookie.ts";
import { withFreshCode } from "../../core/accounts/fresh-code.ts";
import { type Client, findSignIn } from "../../core/accounts/sign-ins.ts";
import type { Person } from "../../core/actor.ts";
import { ADDRESS_HEADER, sharedServices } from "../../core/shared-services.ts";
import type { FreshCode } from "../../ui/browser/fresh-code.ts";
import { freshCodeToken } from "./sign-in-cookies.ts";

export const currentPerson = cache(async (): Promise<Person | null> => {
  const jar = await cookies();
  const services = sharedServices();
  const token = jar.get(signInCookie(services.config.url).name)?.value;
  const person = token ? await findSignIn(services, token) : null;
  return person && withFreshCode(services, person, await freshCodeToken());
});

/** Also sees a code that this very request entered. */
export async function currentFreshCode(): Promise<FreshCode | null> {
  const [person, token] = await Promise.all([currentPerson(), freshCodeToken()]);
  const factor = person && withFreshCode(sharedServices(), person, token).factor;
  return token && factor ? { token, ...factor } : null;
}

export async function currentClient(): Promise<Client> {
  const sent = await headers();
  return { address: sent.get(ADDRESS_HEADER) ?? "", userAgent: sent.get("user-agent") ?? "" };
}

/** For an operation that throttles guesses by where they come from. */
export function withAddress<Scope, Input, Value>(
  operation: (scope: Scope, input: Input, address: string) => Promise<Value>,
): (scope: Scope, input: Input) => Promise<Value> {
  return async (scope, input) => operation(scope, input, (await currentClient()).address);
}
