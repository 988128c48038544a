import { expect, test } from "vitest";
import { needsOriginSecret } from "./origin-secret.ts";

test.each([
  ["http://localhost:7420", true],
  ["http://127.0.0.1:7420", true],
  ["https://[::1]:8443", true],
  ["https://handback.localhost:8443", true],
  ["https://laptop.tail1234.ts.net", true],
  ["https://handback.example.com", false],
  ["https://localhost.example.com", false],
])("whether a server at %s needs the origin secret is %s", (url, needs) => {
  expect(needsOriginSecret(url)).toBe(needs);
});
