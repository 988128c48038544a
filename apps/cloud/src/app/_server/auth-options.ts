/** next-auth, set up so that its cookie is only a token that names a sign-in stored on the server. */

import { parseInput } from "@handback/protocol/input";
import { isRefusal } from "@handback/protocol/refusal";
import type { NextAuthOptions, User } from "next-auth";
import { decode, encode } from "next-auth/jwt";
import credentialsProvider from "next-auth/providers/credentials";
import { cookiePart } from "../../core/accounts/cookie.ts";
import type { ProviderProfile } from "../../core/accounts/identities.ts";
import { signIn, signInAttempt, signOut } from "../../core/accounts/sign-ins.ts";
import { DATABASE_AWAY } from "../../core/outage.ts";
import type { Services } from "../../core/services.ts";
import { NEEDS_CODE } from "../../ui/account/needs-code.ts";
import { returnPath } from "../../ui/account/return-path.ts";
import { oauthProvider } from "./oauth-providers.ts";
import { returnFromProvider } from "./provider-flow.ts";
import { currentClient, currentPerson } from "./request.ts";
import { COOKIE_SECONDS, keepFreshCode, keepKnownBrowser, ownCookie } from "./sign-in-cookies.ts";

/** The user's `id` carries the cookie's value to `encode`, as `sub`. The browser is shown the message of whatever is thrown. */
async function authorize(services: Services, credentials: object | undefined): Promise<User> {
  try {
    const { token, freshCode, knownBrowser } = await signIn(
      services,
      parseInput(signInAttempt, credentials),
      await currentClient(),
    );
    if (freshCode) await keepFreshCode(freshCode);
    await keepKnownBrowser(knownBrowser);
    return { id: cookiePart(token) };
  } catch (error) {
    const hasCode = credentials && "code" in credentials;
    if (isRefusal(error)) throw new Error(error.code === "needs_code" && !hasCode ? NEEDS_CODE : error.forPeople);
    services.log.error({ err: error }, "could not sign in");
    throw new Error(services.isDatabaseAway() ? DATABASE_AWAY : "The server could not sign you in. Try again.");
  }
}

export function authOptions(services: Services): NextAuthOptions {
  const { url } = services.config;
  return {
    secret: services.keys.derive("next-auth").toString("base64url"),
    pages: { signIn: "/signin", error: "/signin" },
    providers: [
      credentialsProvider({ credentials: {}, authorize: (credentials) => authorize(services, credentials) }),
      ...services.config.providers.map(oauthProvider),
    ],
    session: { strategy: "jwt", maxAge: COOKIE_SECONDS },
    cookies: {
      sessionToken: ownCookie(),
      csrfToken: ownCookie("csrf"),
      callbackUrl: ownCookie("return"),
      state: ownCookie("state"),
      pkceCodeVerifier: ownCookie("pkce"),
      nonce: ownCookie("nonce"),
    },
    // What has a salt is a provider's state, PKCE verifier or nonce, which next-auth seals in its own way.
    jwt: {
      encode: (given) => (given.salt ? encode(given) : (given.token?.sub ?? "")),
      async decode(given) {
        if (given.salt) return decode(given);
        const person = await currentPerson();
        return person && { sub: given.token, name: person.name, email: person.email };
      },
    },
    callbacks: {
      redirect: ({ url: wanted }) => url + returnPath(wanted),
      // Given an address, next-auth goes there and makes no session of its own.
      signIn: async ({ account, profile }) =>
        account?.type === "credentials" || url + (await returnFromProvider(services, profile as ProviderProfile)),
    },
    logger: {
      // The rest of what it passes may hold a profile or tokens.
      error: (code, details) =>
        services.log.warn({ code, err: details instanceof Error ? details : details.error }, "a sign-in failed"),
    },
    events: {
      async signOut() {
        const actor = await currentPerson();
        if (actor) await signOut({ services, actor });
      },
    },
  };
}
