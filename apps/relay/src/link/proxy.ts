/** Which proxy the relay's requests go through, by the variables that curl and npm read, and the tunnel through it. */
import type { ClientRequest } from "node:http";
import { BlockList, isIP, type Socket } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import { isLoopback } from "@handback/protocol/link/pairing";
import { Agent } from "agent-base";
import { HttpsProxyAgent } from "https-proxy-agent";
import { messageOf } from "../printable.ts";

/** Shorter than the waits of those who use a tunnel, so that a silent proxy is what they name. */
const TUNNEL_MILLISECONDS = 10_000;
/** In the order in which they count. A server that is not on this computer always has an https address. */
const PROXY_VARIABLES = ["https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"];
const EXEMPTION_VARIABLES = ["no_proxy", "NO_PROXY"];

type Variables = Record<string, string | undefined>;

let variablesInUse: Variables = process.env;

/** For a service, whose own environment lacks what the user has set. */
export function useProxyOf(variables: Variables): void {
  variablesInUse = variables;
}

/** None unless one of them names a proxy. */
export function proxyVariablesIn(variables: Variables): Record<string, string> | undefined {
  if (!PROXY_VARIABLES.some((name) => variables[name])) return undefined;
  const names = [...PROXY_VARIABLES, ...EXEMPTION_VARIABLES];
  return Object.fromEntries(names.flatMap((name) => (variables[name] ? [[name, variables[name]]] : [])));
}

function isInRange(address: string, range: string): boolean {
  const [network = "", bits] = range.split("/");
  const family = isIP(address) === 6 ? "ipv6" : "ipv4";
  const list = new BlockList();
  try {
    if (bits) list.addSubnet(network, Number(bits), family);
    else list.addAddress(network, family);
  } catch {
    // The entry is a name, or an address of the other family.
  }
  return list.check(address, family);
}

/** An entry is `*`, a name that covers the names beneath it, an address or a range. It may end in a port. */
function exempts(entry: string, url: URL): boolean {
  const bare = (host: string): string => host.replace(/^\*?\.|[[\]]|\.$/g, "");
  const [, named = entry, port] = /^([^:]+|\[.+\]):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || "443")) return false;
  const host = bare(url.hostname);
  return named === "*" || (isIP(host) ? isInRange(host, bare(named)) : `.${host}`.endsWith(`.${bare(named)}`));
}

/** The variable that names the proxy for an address, and its value. Undefined for a direct connection. */
export function findProxy(url: URL, variables: Variables): { name: string; value: string } | undefined {
  const firstSet = (names: string[]): { name: string; value: string } | undefined =>
    names.map((name) => ({ name, value: variables[name]?.trim() ?? "" })).find(({ value }) => value);
  const entries =
    firstSet(EXEMPTION_VARIABLES)
      ?.value.toLowerCase()
      .match(/[^\s,]+/g) ?? [];
  return isLoopback(url) || entries.some((entry) => exempts(entry, url)) ? undefined : firstSet(PROXY_VARIABLES);
}

/** Undefined for what is not an HTTP proxy's address. A bare `@` after the host is a password that was cut short. */
function parseProxy(value: string): URL | undefined {
  const url = URL.parse(value.includes("://") ? value : `http://${value}`);
  return url && /^https?:$/.test(url.protocol) && !`${url.pathname}${url.search}${url.hash}`.includes("@")
    ? url
    : undefined;
}

type ConnectOptions = Parameters<HttpsProxyAgent<string>["connect"]>[1];

/** The library is given the address without its password, since it prints the address under `DEBUG`. */
async function openTunnel(proxy: URL, request: ClientRequest, options: ConnectOptions): Promise<Socket> {
  const credentials = Buffer.from(percentDecode(`${proxy.username}:${proxy.password}`)).toString("base64");
  const headers = proxy.username || proxy.password ? { "Proxy-Authorization": `Basic ${credentials}` } : {};
  const silence = new AbortController();
  const deadline = setTimeout(() => silence.abort(), TUNNEL_MILLISECONDS);
  let status: number | undefined;
  request.once("proxyConnect", ({ statusCode }: { statusCode: number }) => {
    status = statusCode;
  });
  try {
    const socket = await new HttpsProxyAgent(proxy.origin, { headers, signal: silence.signal }).connect(
      request,
      options,
    );
    if (status === 200) return socket;
  } catch (error) {
    if (!status) throw silence.signal.aborted ? new Error("it did not answer in time") : error;
  } finally {
    clearTimeout(deadline);
  }
  throw new Error(
    `it answered HTTP ${status}${status === 407 ? ", so it wants a user and password that it knows" : ""}`,
  );
}

/** Says in each failure that the proxy is at fault. */
class NamedProxyAgent extends Agent {
  constructor(
    private readonly name: string,
    private readonly value: string,
  ) {
    super();
  }

  override async connect(request: ClientRequest, options: ConnectOptions): Promise<Socket> {
    const proxy = parseProxy(this.value);
    // The value may hold a password, so it is never quoted.
    if (!proxy) throw new Error(`${this.name} is not the address of an HTTP proxy, such as http://proxy:3128`);
    return openTunnel(proxy, request, options).catch((error: unknown) => {
      throw new Error(`The proxy ${proxy.host}, from ${this.name}, failed: ${messageOf(error)}`);
    });
  }
}

/** For every request to the server. Undefined for a direct connection. */
export function agentFor(url: URL): Agent | undefined {
  const proxy = findProxy(url, variablesInUse);
  return proxy && new NamedProxyAgent(proxy.name, proxy.value);
}
