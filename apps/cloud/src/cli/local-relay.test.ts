import { expect, test } from "vitest";
import { parseConfig } from "../platform/config/config.ts";
import { relayEnvironment } from "./local-relay.ts";

test("the relay gets the user's environment and the home, but none of the server's settings", () => {
  const user = { PATH: "/usr/bin", HOME: "/home/owner", ANTHROPIC_API_KEY: "made-up" };
  const server = [
    "DATABASE_URL",
    "REDIS_URL",
    "HANDBACK_SECRET",
    "PGPASSWORD",
    "SMTP_URL",
    "HANDBACK_GITHUB_CLIENT_SECRET",
    "HANDBACK_OIDC_CLIENT_SECRET",
    "PORT",
    "npm_config_prefix",
  ];
  const env = { ...user, ...Object.fromEntries(server.map((name) => [name, "withheld"])) };
  expect(relayEnvironment(parseConfig({ HANDBACK_HOME: "/data" }), env)).toEqual({ ...user, HANDBACK_HOME: "/data" });
});
