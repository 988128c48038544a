/** Keeps a CLI's calls to Handback, and the key in them, away from any proxy that the user has set. */
import type { Environment } from "./adapter.ts";

/**
 * The user's list of exempt hosts, with the host of Handback's tools added. Programs differ in which spelling of the
 * variable they prefer, so both are set, and one that the user left unset begins as a copy of the other.
 */
export function exemptFromProxy(mcpUrl: string, { NO_PROXY, no_proxy }: Partial<Environment>): Environment {
  const { hostname } = new URL(mcpUrl);
  // Some programs take `*` only as the whole list, and some do not take it for an address at all.
  const extend = (list: string = ""): string =>
    list.trim() === "*" ? "*" : [list, hostname].filter(Boolean).join(",");
  return { NO_PROXY: extend(NO_PROXY || no_proxy), no_proxy: extend(no_proxy || NO_PROXY) };
}
