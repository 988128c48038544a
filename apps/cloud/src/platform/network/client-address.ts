/** Where a request comes from: the nearest address on its way that is not one of the operator's proxies. */
import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import proxyAddress from "proxy-addr";
import type { Config } from "../config/config.ts";

const UNKNOWN = "unknown";
const addresses = new WeakMap<IncomingMessage, string>();

/** Gives what the server calls on each request as it arrives. */
export function createAddressReader({ trustedProxies }: Config): (request: IncomingMessage) => void {
  const isTrusted = proxyAddress.compile(trustedProxies);
  return (request) => {
    const hops = proxyAddress.all(request, isTrusted).map((hop) =>
      // Some proxies add the client's port.
      (hop ?? "").replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2").replace(/^::ffff:(?=\d+\.)|%.*/gi, ""),
    );
    addresses.set(request, hops.findLast((hop) => isIP(hop)) ?? UNKNOWN);
  };
}

export function clientAddress(request: IncomingMessage): string {
  return addresses.get(request) ?? UNKNOWN;
}

/** What an address is throttled as. One IPv6 subscriber has a whole /64 to choose from. */
export function addressGroup(address: string): string {
  if (!ipaddr.isValid(address)) return address;
  const parsed = ipaddr.process(address);
  if (!(parsed instanceof ipaddr.IPv6)) return parsed.toString();
  return `${new ipaddr.IPv6([...parsed.parts.slice(0, 4), 0, 0, 0, 0])}/64`;
}
