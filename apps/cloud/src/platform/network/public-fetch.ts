/** Fetches from, or posts to, an address that a user chose, which therefore must not lead into the server's own network. */
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { get, request as send } from "node:https";
import { Refusal } from "@handback/protocol/refusal";
import ipaddr from "ipaddr.js";

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

export interface Posting {
  headers: OutgoingHttpHeaders;
  body: Buffer;
}

export interface Network {
  resolve(hostname: string): Promise<string[]>;
  /** Connects to `address` without looking the name up again, and follows no redirect. */
  get(url: URL, address: string, signal: AbortSignal): Promise<{ status: number; body: AsyncIterable<Uint8Array> }>;
  /** Connects in the same way, and gives the status. */
  post(url: URL, address: string, posting: Posting, signal: AbortSignal): Promise<number>;
}

export interface FetchLimits {
  bytes: number;
  milliseconds: number;
}

export const INTERNET: Network = {
  async resolve(hostname) {
    // IPv4 first, since many servers have no route for IPv6.
    const found = await lookup(hostname, { all: true });
    return found.sort((one, other) => one.family - other.family).map(({ address }) => address);
  },
  async get(url, address, signal) {
    const headers = { host: url.host, accept: "application/json", "user-agent": "Handback" };
    const request = get(url, { hostname: address, servername: url.hostname, headers, agent: false, signal });
    // After the response has begun, its body reports the same error.
    request.on("error", () => {});
    const [body] = (await once(request, "response")) as [IncomingMessage];
    return { status: body.statusCode ?? 0, body };
  },
  async post(url, address, posting, signal) {
    const headers = { ...posting.headers, host: url.host, "user-agent": "Handback" };
    const options = { method: "POST", hostname: address, servername: url.hostname, headers, agent: false, signal };
    const request = send(url, options).on("error", () => {});
    const [response] = (await once(request.end(posting.body), "response")) as [IncomingMessage];
    response.destroy();
    return response.statusCode ?? 0;
  },
};

function isPublic(address: string): boolean {
  const parsed = ipaddr.process(address);
  return parsed.range() === "unicast" && (parsed instanceof ipaddr.IPv4 || parsed.match(GLOBAL_IPV6));
}

export function isNamedHttps(url: URL): boolean {
  return url.protocol === "https:" && !ipaddr.isValid(url.hostname) && !url.hostname.startsWith("[");
}

async function publicAddressOf(url: URL, network: Network): Promise<string | null> {
  if (!isNamedHttps(url)) return null;
  const addresses = await network.resolve(url.hostname);
  return addresses[0] && addresses.every(isPublic) ? addresses[0] : null;
}

/** Null if it is out of reach. A private name and one that does not exist are alike, so nobody can map the network. */
async function atPublicAddress<Value>(
  url: URL,
  milliseconds: number,
  network: Network,
  use: (address: string, signal: AbortSignal) => Promise<Value>,
): Promise<Value | null> {
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), milliseconds);
  try {
    const late = once(stop.signal, "abort").then(() => null);
    const used = publicAddressOf(url, network).then((address) => (address ? use(address, stop.signal) : null));
    return await Promise.race([used, late]);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    return null;
  } finally {
    clearTimeout(timer);
    stop.abort();
  }
}

function outOfReach(name: string): Refusal {
  return new Refusal("unavailable", `${name} could not be reached by name, over https, at a public address.`);
}

export async function fetchPublicText(url: URL, limits: FetchLimits, network: Network): Promise<string> {
  const text = await atPublicAddress(url, limits.milliseconds, network, async (address, signal) => {
    const { status, body } = await network.get(url, address, signal);
    if (status !== 200) throw new Refusal("unavailable", `${url.href} answered with status ${status}, not 200.`);
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of body) {
      size += chunk.length;
      if (size > limits.bytes) throw new Refusal("invalid_input", `${url.href} is larger than ${limits.bytes} bytes.`);
      chunks.push(chunk);
    }
    return new TextDecoder().decode(Buffer.concat(chunks));
  });
  if (text === null) throw outOfReach(url.href);
  return text;
}

/** Gives the status. A refusal names only the host, since the rest of such an address is a secret. */
export async function postPublic(url: URL, posting: Posting, milliseconds: number, network: Network): Promise<number> {
  const status = await atPublicAddress(url, milliseconds, network, (address, signal) =>
    network.post(url, address, posting, signal),
  );
  if (status === null) throw outOfReach(url.host);
  return status;
}
