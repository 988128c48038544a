/**
 * Remembers the public keys that this browser has linked. Safari deletes what scripts have stored after seven days of use
 * without a visit, but keeps a cookie that the server has set. The cookie grants nothing: it lets a page tell that a key was lost.
 */
import { cookies } from "next/headers";
import { COOKIE_SECONDS, ownCookie } from "./sign-in-cookies.ts";

/** A computer drops a key that is unused for 30 days, and in that time Safari can lose four. */
const MOST_KEYS = 5;
/** A P-256 key in base64url. */
const PUBLIC_KEY = /\b[\w-]{122}(?![\w-])/g;

export async function linkedKeys(): Promise<string[]> {
  const value = (await cookies()).get(ownCookie("linked").name)?.value;
  return value?.match(PUBLIC_KEY)?.slice(0, MOST_KEYS) ?? [];
}

export async function keepLinkedKey(publicKey: string): Promise<void> {
  const { name, options } = ownCookie("linked");
  const keys = [...new Set([publicKey, ...(await linkedKeys())])].slice(0, MOST_KEYS);
  (await cookies()).set(name, keys.join("."), { ...options, maxAge: COOKIE_SECONDS });
}
