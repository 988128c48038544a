// The server's settings, read once from the environment.
import { resolveHome } from "@handback/protocol/home";
import { isSafeAddress } from "@handback/protocol/link/pairing";
import { type MailSettings, parseMailSettings } from "./mail.ts";
import { type OperatingConfig, parseOperatingConfig } from "./operating.ts";
import { type ProviderSettings, parseProviders } from "./providers.ts";
import { parseS3Url, type S3Location } from "./s3-location.ts";

const DEFAULT_HOST = "127.0.0.1";
const DEFAULT_PORT = 4747;
/** Relays know the public key that the secret gives, so a short one could be guessed offline. */
const MIN_SECRET_LENGTH = 32;

export interface Config extends OperatingConfig {
  home: string;
  host: string;
  port: number;
  /** The origin that people and relays use, with no trailing slash. */
  url: string;
  signup: "invite" | "open";
  mail?: MailSettings;
  providers: ProviderSettings[];
  secret?: string;
  databaseUrl?: string;
  redisUrl?: string;
  s3?: S3Location;
}

type Environment = Record<string, string | undefined>;

/** A blank value counts as unset. Errors name the variable, and never repeat a value that may hold a password. */
export function parseConfig(env: Environment): Config {
  const read = (name: string): string | undefined => env[name]?.trim() || undefined;
  const port = parsePort(read("PORT"));
  const url = parseOrigin(read("HANDBACK_URL") ?? `http://localhost:${port}`);
  const s3Url = read("S3_URL");
  return {
    ...parseOperatingConfig(read),
    s3: s3Url ? parseS3Url(s3Url) : undefined,
    home: resolveHome(env),
    host: read("HOST")?.replace(/^\[(.*)\]$/, "$1") ?? DEFAULT_HOST,
    port,
    url,
    mail: parseMailSettings(read, url),
    providers: parseProviders(read),
    signup: parseSignup(read("HANDBACK_SIGNUP")),
    secret: parseSecret(read("HANDBACK_SECRET")),
    databaseUrl: parseServiceUrl("DATABASE_URL", read("DATABASE_URL"), ["postgresql", "postgres"]),
    redisUrl: parseServiceUrl("REDIS_URL", read("REDIS_URL"), ["redis", "rediss"]),
  };
}

function parsePort(value: string | undefined): number {
  if (value === undefined) return DEFAULT_PORT;
  const port = /^\d+$/.test(value) ? Number(value) : 0;
  if (port < 1 || port > 65_535)
    throw new Error(`PORT must be a number from 1 to 65535, not ${JSON.stringify(value)}.`);
  return port;
}

function parseOrigin(value: string): string {
  const url = URL.parse(value);
  if (!url || !["http:", "https:"].includes(url.protocol) || url.href !== `${url.origin}/`) {
    throw new Error("HANDBACK_URL must be an address with no path, such as https://handback.example.com.");
  }
  if (!isSafeAddress(url)) {
    throw new Error(`HANDBACK_URL must use https, because ${url.hostname} is not a loopback address.`);
  }
  return url.origin;
}

function parseSignup(value = "invite"): Config["signup"] {
  const signup = value.toLowerCase();
  if (signup === "invite" || signup === "open") return signup;
  throw new Error(`HANDBACK_SIGNUP must be invite or open, not ${JSON.stringify(value)}.`);
}

function parseSecret(value: string | undefined): string | undefined {
  if (value === undefined || value.length >= MIN_SECRET_LENGTH) return value;
  throw new Error(`HANDBACK_SECRET needs at least ${MIN_SECRET_LENGTH} characters. Make one: openssl rand -hex 32`);
}

/** A bare / ? or # after digits leaves a valid URL, whose host and port are the user and the start of the password. */
function hasSoundPassword(url: URL): boolean {
  if (!url.username && [url.pathname, url.hash, ...url.searchParams.keys()].join().includes("@")) return false;
  try {
    decodeURIComponent(url.password.replace(/%(?![\da-f]{2})/gi, ""));
    return true;
  } catch {
    return false;
  }
}

function parseServiceUrl(name: string, value: string | undefined, schemes: string[]): string | undefined {
  if (value === undefined) return undefined;
  // Postgres lets a URL name a user and no host, with the socket in its query.
  const url = URL.parse(value.replace("@/", "@localhost/"));
  if (url && schemes.includes(url.protocol.slice(0, -1)) && hasSoundPassword(url))
    return value.replace(/^\w+:/, url.protocol);
  throw new Error(
    `${name} must look like ${schemes[0]}://USER:PASSWORD@HOST:PORT, with any / ? # % or @ in the password percent-encoded.`,
  );
}
