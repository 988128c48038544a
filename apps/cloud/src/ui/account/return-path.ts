/** Where to go after signing in. */

export { signInPath } from "../../core/links.ts";

const SOME_ORIGIN = "https://handback.invalid";

/** Where a browser that is back from a provider gives its code, or learns what went wrong. */
export const PROVIDER_PAGE = "/signin/provider";

/** The path, if a browser would stay on this server with it; else the start page. */
export function returnPath(wanted: unknown): string {
  const url = typeof wanted === "string" ? URL.parse(wanted, SOME_ORIGIN) : null;
  return url?.origin === SOME_ORIGIN && !url.pathname.startsWith("//") ? url.pathname + url.search : "/";
}
