// The settings of a server that is run as a service: its proxies, log, metrics, limits and shutdown.
import proxyAddress from "proxy-addr";

const LOG_LEVELS = ["debug", "info", "warn", "error"] as const;
export const MEGABYTE = 1024 ** 2;

/** For each workspace: the variable that sets it, its default, and the size of that variable's unit. */
export const QUOTA_SETTINGS = {
  projects: ["HANDBACK_QUOTA_PROJECTS", 1000, 1],
  tasks: ["HANDBACK_QUOTA_TASKS", 100_000, 1],
  text: ["HANDBACK_QUOTA_TEXT_MB", 2048, MEGABYTE],
  images: ["HANDBACK_QUOTA_IMAGES_MB", 20_480, MEGABYTE],
} as const;
export type QuotaKind = keyof typeof QUOTA_SETTINGS;

/** Two failed checks by a proxy that looks every two seconds. */
const DRAIN_SECONDS = 5;
const DATABASE_CONNECTIONS = 20;
const LARGEST = 1_000_000_000;

export interface OperatingConfig {
  /** Addresses, ranges and proxy-addr's names for ranges. Only these are believed about whom they forward for. */
  trustedProxies: string[];
  logLevel?: (typeof LOG_LEVELS)[number];
  metrics?: { host: string; port: number };
  /** How long a server that was told to stop goes on serving while `/readyz` fails. */
  drainSeconds: number;
  databaseConnections: number;
  /** Multiplies every rate limit. */
  rateFactor: number;
  quotas: Record<QuotaKind, number>;
}

type Read = (name: string) => string | undefined;

function parseNumber(read: Read, name: string, least: number, most: number): number | undefined {
  const value = read(name);
  if (value === undefined) return undefined;
  const number = /^\d+$/.test(value) ? Number(value) : -1;
  if (number >= least && number <= most) return number;
  throw new Error(`${name} must be a whole number from ${least} to ${most}, not ${JSON.stringify(value)}.`);
}

function parseProxies(value = ""): string[] {
  const proxies = value.toLowerCase().match(/[^\s,]+/g) ?? [];
  try {
    // proxy-addr would read a count of hops, such as 1, as an address.
    if (proxies.some((proxy) => /^\d+$/.test(proxy))) throw new TypeError("not an address");
    proxyAddress.compile(proxies);
  } catch {
    throw new Error(
      `HANDBACK_TRUSTED_PROXIES must list addresses or ranges, such as loopback or 10.0.0.0/8, not ${JSON.stringify(value)}.`,
    );
  }
  return proxies;
}

function parseLogLevel(value: string | undefined): OperatingConfig["logLevel"] {
  const level = LOG_LEVELS.find((known) => known === value?.toLowerCase());
  if (level || value === undefined) return level;
  throw new Error(`HANDBACK_LOG_LEVEL must be one of ${LOG_LEVELS.join(", ")}, not ${JSON.stringify(value)}.`);
}

export function parseOperatingConfig(read: Read): OperatingConfig {
  const metricsPort = parseNumber(read, "HANDBACK_METRICS_PORT", 1, 65_535);
  const quotas = Object.entries(QUOTA_SETTINGS).map(([kind, [name, usual, unit]]) => [
    kind,
    (parseNumber(read, name, 1, LARGEST) ?? usual) * unit,
  ]);
  return {
    trustedProxies: parseProxies(read("HANDBACK_TRUSTED_PROXIES")),
    logLevel: parseLogLevel(read("HANDBACK_LOG_LEVEL")),
    metrics: metricsPort ? { host: read("HANDBACK_METRICS_HOST") ?? "127.0.0.1", port: metricsPort } : undefined,
    // Without a shared Redis there is no other process to go to.
    drainSeconds: parseNumber(read, "HANDBACK_DRAIN_SECONDS", 0, 600) ?? (read("REDIS_URL") ? DRAIN_SECONDS : 0),
    databaseConnections: parseNumber(read, "HANDBACK_DATABASE_CONNECTIONS", 4, 1000) ?? DATABASE_CONNECTIONS,
    rateFactor: parseNumber(read, "HANDBACK_RATE_FACTOR", 1, 1_000_000) ?? 1,
    quotas: Object.fromEntries(quotas),
  };
}
