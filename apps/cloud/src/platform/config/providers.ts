/** The other services that people may sign in with, read from the environment. */
import { isSafeAddress } from "@handback/protocol/link/pairing";

export const PROVIDER_IDS = ["github", "oidc"] as const;
export type ProviderId = (typeof PROVIDER_IDS)[number];

const GITHUB = { url: "https://github.com", apiUrl: "https://api.github.com" };

interface Common {
  /** On its button. */
  name: string;
  /** With no trailing slash. An identity is a subject at one issuer. */
  issuer: string;
  clientId: string;
  clientSecret: string;
}

export type ProviderSettings = Common & ({ id: "github"; apiUrl: string } | { id: "oidc" });

type Read = (name: string) => string | undefined;

function readUrl(read: Read, name: string): string | undefined {
  const value = read(name);
  if (value === undefined) return undefined;
  const url = URL.parse(value);
  if (url && isSafeAddress(url) && url.href === url.origin + url.pathname) return url.href.replace(/\/+$/, "");
  throw new Error(`${name} must be an https address with no query, such as https://id.example.com.`);
}

/** Undefined if none of a provider's variables is set. */
function readClient(read: Read, prefix: string, url?: string): Pick<Common, "clientId" | "clientSecret"> | undefined {
  const [clientId, clientSecret] = [read(`${prefix}_CLIENT_ID`), read(`${prefix}_CLIENT_SECRET`)];
  if (clientId && clientSecret) return { clientId, clientSecret };
  if (!clientId && !clientSecret && !url) return undefined;
  throw new Error(`${prefix}_CLIENT_${clientId ? "SECRET" : "ID"} must be set too, or none of ${prefix}_*.`);
}

function readGithub(read: Read): ProviderSettings | undefined {
  const url = readUrl(read, "HANDBACK_GITHUB_URL");
  const client = readClient(read, "HANDBACK_GITHUB", url);
  const issuer = url ?? GITHUB.url;
  const apiUrl = readUrl(read, "HANDBACK_GITHUB_API_URL") ?? (issuer === GITHUB.url ? GITHUB.apiUrl : `${url}/api/v3`);
  return client && { id: "github", name: "GitHub", issuer, apiUrl, ...client };
}

function readOidc(read: Read): ProviderSettings | undefined {
  const issuer = readUrl(read, "HANDBACK_OIDC_ISSUER");
  const client = readClient(read, "HANDBACK_OIDC", issuer);
  if (!client) return undefined;
  if (!issuer) throw new Error("HANDBACK_OIDC_ISSUER must be set too, or none of HANDBACK_OIDC_*.");
  return { id: "oidc", name: read("HANDBACK_OIDC_NAME") ?? "single sign-on", issuer, ...client };
}

export function parseProviders(read: Read): ProviderSettings[] {
  return [readGithub(read), readOidc(read)].filter((provider) => provider !== undefined);
}
