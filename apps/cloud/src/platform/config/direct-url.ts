// How a program on this machine reaches the server without its proxy, which may not be up.
import { isIPv6 } from "node:net";
import { isLoopback } from "@handback/protocol/link/pairing";
import type { Config } from "./config.ts";

const LOOPBACK_OF: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

/** The public address is kept where it is direct already, or where the server does not listen on loopback. */
export function directUrl({ url, host, port }: Pick<Config, "url" | "host" | "port">): string {
  const address = LOOPBACK_OF[host] ?? host;
  const direct = URL.parse(`http://${isIPv6(address) ? `[${address}]` : address}:${port}`);
  return url.startsWith("https:") && direct && isLoopback(direct) ? direct.origin : url;
}
