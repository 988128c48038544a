// Signs in by password, without a browser.
import { randomUUID } from "node:crypto";
import type { BrowserContext } from "playwright-core";
import { cookiePart, signInCookie } from "../../apps/cloud/src/core/accounts/cookie.ts";
import { ORIGIN_SECRET } from "../../apps/cloud/src/core/accounts/origin-secret.ts";
import type { System } from "./system.ts";

export interface Account {
  email: string;
  password: string;
}

/**
 * The `Set-Cookie` lines of a new sign-in. There are none if the user has changed the password or added a factor.
 * Without an origin secret among the headers, the cookie works by itself, but not in a browser.
 */
export async function signIn(system: Pick<System, "url">, account: Account, headers = {}): Promise<string[]> {
  const offer = await fetch(`${system.url}/api/auth/csrf`);
  const cookies = offer.headers.getSetCookie().map((line) => line.split(";")[0]);
  const answer = await fetch(`${system.url}/api/auth/callback/credentials`, {
    method: "POST",
    headers: { cookie: cookies.join("; "), origin: system.url, "user-agent": "", ...headers },
    body: new URLSearchParams({ ...account, csrfToken: (await offer.json()).csrfToken, json: "true" }),
    redirect: "manual",
  });
  return answer.ok ? answer.headers.getSetCookie() : [];
}

/** Leaves a browser as signing in would. `openSignIn` is given the browser's origin secret, and returns the token. */
export async function giveSignIn(
  context: BrowserContext,
  url: string,
  openSignIn: (secret: string) => Promise<string>,
) {
  const secret = randomUUID();
  const value = cookiePart(await openSignIn(secret));
  await context.addCookies([{ name: signInCookie(url).name, value, url, httpOnly: true, sameSite: "Lax" }]);
  const page = await context.newPage();
  await page.goto(`${url}/healthz`);
  await page.evaluate(([name, kept]) => localStorage.setItem(name, kept), [ORIGIN_SECRET, secret]);
  await page.close();
}

export function signInBrowser(context: BrowserContext, { url }: Pick<System, "url">, account: Account) {
  return giveSignIn(context, url, async (secret) => {
    const lines = await signIn({ url }, account, { [ORIGIN_SECRET]: secret });
    return /-sign-in=([^;]+)/.exec(lines.join())[1];
  });
}
