// Reads DATABASE_URL as providers hand it out, and says how to mend it when connecting fails.
import { existsSync } from "node:fs";
import type pg from "pg";
import { unreachable } from "../monitoring/describe-error.ts";

/** The driver reads and writes dates in this zone and style, whatever the database's own are. They come last, and so win. */
const OWN_OPTIONS = "-c timezone=UTC -c datestyle=ISO";

export const NO_POOLER =
  "Handback holds session locks and prepares statements, so use the database's direct address, not its pooler's.";

const MENDS: [RegExp, string][] = [
  [
    /SELF_SIGNED_CERT|UNABLE_TO_VERIFY_LEAF_SIGNATURE|UNABLE_TO_GET_ISSUER_CERT/,
    "Download the certificate of your provider's authority, and add sslrootcert=/path/to/it.pem to the URL's query.",
  ],
  [
    /ERR_TLS_CERT_ALTNAME_INVALID/,
    "Use the host name that the certificate has. If it has none, set sslmode=verify-ca and sslrootcert in the URL's query.",
  ],
  [/no encryption|SSL off|SSL.* required|connection is insecure/i, "Add sslmode=require to the URL's query."],
  [/unsupported startup parameter/i, NO_POOLER],
  [
    /^28P01/,
    "Check the user and the password. In the URL, write a password's % as %25, # as %23, / as %2F and ? as %3F.",
  ],
];

function settleTls(query: URLSearchParams): void {
  // Postgres's own clients take this word for the authorities that the system trusts, which are the driver's default.
  if (query.get("sslrootcert") === "system") {
    query.delete("sslrootcert");
    query.set("sslmode", "verify-full");
  }
  for (const name of ["sslrootcert", "sslcert", "sslkey"]) {
    const file = query.get(name);
    if (file && !existsSync(file)) throw new Error(`DATABASE_URL has ${name}=${file}, but there is no such file.`);
  }
  if (query.has("uselibpqcompat")) return;
  const mode = query.get("sslmode") ?? "";
  if (mode === "verify-ca" && query.has("sslrootcert")) query.set("uselibpqcompat", "true");
  // The driver treats these as verify-full too, but prints a warning, and its next version will check nothing.
  else if (["prefer", "require", "verify-ca"].includes(mode)) query.set("sslmode", "verify-full");
}

/** The driver lets a URL's `options` replace those that it is given, so they are taken out and joined here. */
export function readConnectionUrl(url: string): Required<Pick<pg.PoolConfig, "connectionString" | "options">> {
  // After one bare space or %, the driver would encode the whole URL again, and so spoil what was encoded already.
  const [address = "", ...rest] = url.replace(/ |%(?![\da-f]{2})/gi, encodeURIComponent).split("?");
  const query = new URLSearchParams(rest.join("?"));
  const options = [...query.getAll("options"), OWN_OPTIONS].join(" ");
  query.delete("options");
  settleTls(query);
  return { connectionString: query.size > 0 ? `${address}?${query}` : address, options };
}

export function cannotConnect(url: string, cause: unknown): Error {
  const { code, message } = cause as NodeJS.ErrnoException;
  const mend = MENDS.find(([sign]) => sign.test(`${code} ${message}`))?.[1];
  return unreachable("DATABASE_URL", url, cause, mend);
}
