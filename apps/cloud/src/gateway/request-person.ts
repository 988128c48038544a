import type { IncomingMessage } from "node:http";
import { parse as parseCookies } from "cookie";
import { joinToken, signInCookie } from "../core/accounts/cookie.ts";
import { ORIGIN_SECRET } from "../core/accounts/origin-secret.ts";
import { findSignIn } from "../core/accounts/sign-ins.ts";
import type { Person } from "../core/actor.ts";
import type { Services } from "../core/services.ts";

/** Who is signed in, for a request that does not go through Next. */
export async function requestPerson(services: Services, { headers }: IncomingMessage): Promise<Person | null> {
  const { url } = services.config;
  // As in Next, the last cookie of a name counts. One that another port has set for a longer path comes before ours.
  const cookies = parseCookies((headers.cookie ?? "").split(";").reverse().join(";"));
  const token = joinToken(url, cookies[signInCookie(url).name], headers[ORIGIN_SECRET]?.toString());
  return token ? findSignIn(services, token) : null;
}
