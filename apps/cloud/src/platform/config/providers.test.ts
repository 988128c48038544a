import { expect, test } from "vitest";
import { parseConfig } from "./config.ts";

const GITHUB = { HANDBACK_GITHUB_CLIENT_ID: "id", HANDBACK_GITHUB_CLIENT_SECRET: "secret" };
const OIDC = { HANDBACK_OIDC_CLIENT_ID: "id", HANDBACK_OIDC_CLIENT_SECRET: "secret" };

test.each([
  [{}, []],
  [GITHUB, [{ issuer: "https://github.com", apiUrl: "https://api.github.com" }]],
  [{ ...GITHUB, HANDBACK_GITHUB_URL: "https://Git.example.com/" }, [{ apiUrl: "https://git.example.com/api/v3" }]],
  [{ ...OIDC, HANDBACK_OIDC_ISSUER: "https://id.example.com/realm/ " }, [{ issuer: "https://id.example.com/realm" }]],
])("%o", (env, providers) => {
  expect(parseConfig(env).providers).toMatchObject(providers);
});

test.each([
  [{ HANDBACK_GITHUB_CLIENT_ID: "id" }, "HANDBACK_GITHUB_CLIENT_SECRET must be set"],
  [{ HANDBACK_OIDC_ISSUER: "https://id.example.com" }, "HANDBACK_OIDC_CLIENT_ID must be set"],
  [OIDC, "HANDBACK_OIDC_ISSUER must be set"],
  [{ ...OIDC, HANDBACK_OIDC_ISSUER: "http://id.example.com" }, "HANDBACK_OIDC_ISSUER must be an https address"],
])("%o is refused", (env, message) => {
  expect(() => parseConfig(env)).toThrow(message);
});
