/** How Next builds the dashboard, and the headers on everything that it serves. */
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { LIMITS } from "@handback/protocol/limits";
import type { NextConfig } from "next";

const ROOT = join(process.cwd(), "../..");
const SOURCES = ["apps/cloud/src", "packages/protocol/src"];

// Next salts the ids of actions with this key, and would make a random one, so that a page from one build could not
// call a process from another. It is no secret: a running server encrypts with a key of its own.
process.env.NEXT_SERVER_ACTIONS_ENCRYPTION_KEY ??= Buffer.alloc(32).toString("base64");

/** The same wherever the same source is built. A page that meets another id loads anew. */
function digestSources(): string {
  const files = SOURCES.flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" })
      .filter((name) => /(?<!\.test)\.(tsx?|css)$/.test(name))
      .map((name) => join(folder, name)),
  );
  const digest = createHash("sha256");
  for (const file of ["package-lock.json", ...files.sort()]) digest.update(readFileSync(join(ROOT, file)));
  return digest.digest("hex").slice(0, 20);
}

const SECURITY_HEADERS = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Permissions-Policy": "camera=(), geolocation=(), microphone=(), payment=(), usb=()",
  "Referrer-Policy": "same-origin",
  // Browsers ignore this over plain http, which only loopback uses.
  "Strict-Transport-Security": "max-age=31536000",
  "X-Content-Type-Options": "nosniff",
  "X-Frame-Options": "DENY",
};

const config: NextConfig = {
  agentRules: false,
  generateBuildId: digestSources,
  devIndicators: false,
  poweredByHeader: false,
  images: { unoptimized: true },
  // `npm run check` checks the types, so a first start need not wait for it.
  typescript: { ignoreBuildErrors: true },
  experimental: { agentUpgrade: false, serverActions: { bodySizeLimit: LIMITS.messageBytes } },
  // The build of this package for browsers needs a document, which the worker that colours diffs does not have.
  turbopack: {
    resolveAlias: {
      "decode-named-character-reference": "../../node_modules/decode-named-character-reference/index.js",
    },
  },
  // Browsers ask for this whenever a page has not named its icon yet.
  rewrites: async () => [{ source: "/favicon.ico", destination: "/icon.svg" }],
  headers: async () => [
    { source: "/:path*", headers: Object.entries(SECURITY_HEADERS).map(([key, value]) => ({ key, value })) },
  ],
};

export default config;
