/** The cookies that hold a sign-in, and the token for the code that was last entered. */
import { cookies } from "next/headers";
import { cookiePart, signInCookie } from "../../core/accounts/cookie.ts";
import { FRESH_MILLISECONDS } from "../../core/accounts/fresh-code.ts";
import type { SignedIn } from "../../core/accounts/sign-ins.ts";
import { sharedServices } from "../../core/shared-services.ts";

/** Browsers keep a cookie for 400 days at most. The server ends a sign-in sooner, once it lies idle. */
export const COOKIE_SECONDS = 400 * 24 * 60 * 60;

interface Cookie {
  name: string;
  options: { httpOnly: true; sameSite: "lax"; path: "/"; secure: boolean };
}

export function ownCookie(purpose?: string): Cookie {
  const { name, secure } = signInCookie(sharedServices().config.url, purpose);
  return { name, options: { httpOnly: true, sameSite: "lax", path: "/", secure } };
}

export async function keepSignIn({ token, freshCode, knownBrowser }: SignedIn): Promise<void> {
  const { name, options } = ownCookie();
  (await cookies()).set(name, cookiePart(token), { ...options, maxAge: COOKIE_SECONDS });
  if (freshCode) await keepFreshCode(freshCode);
  await keepKnownBrowser(knownBrowser);
}

/** This cookie stays after signing out. */
export async function keepKnownBrowser(value: string): Promise<void> {
  const { name, options } = ownCookie("browser");
  (await cookies()).set(name, value, { ...options, maxAge: COOKIE_SECONDS });
}

export async function knownBrowserCookie(): Promise<string | undefined> {
  return (await cookies()).get(ownCookie("browser").name)?.value;
}

/** The cookie in which a browser holds the token for the code that was last entered in it. */
function cookie(): { name: string; secure: boolean } {
  return signInCookie(sharedServices().config.url, "fresh-code");
}

export async function keepFreshCode(token: string): Promise<void> {
  const options = { httpOnly: true, sameSite: "lax", path: "/", maxAge: FRESH_MILLISECONDS / 1000 } as const;
  (await cookies()).set({ ...cookie(), ...options, value: token });
}

export async function freshCodeToken(): Promise<string | undefined> {
  return (await cookies()).get(cookie().name)?.value;
}
