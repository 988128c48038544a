import { expect, test } from "vitest";
import { findProxy } from "./proxy.ts";

test.each([
  ["https://handback.corp.example", "", true],
  ["https://handback.corp.example", "other.example, CORP.example", false],
  ["https://handback.corp.example", ".corp.example", false],
  ["https://handback.corp.example", "a *.corp.example:443", false],
  ["https://handback.corp.example", "orp.example,corp.example:8443,", true],
  ["https://handback.corp.example", "*", false],
  ["https://10.1.2.3", "corp.example,::1,10.0.0.0/8", false],
  ["https://10.1.2.3", "2.3,10.2.0.0/16,10.1.2.3/99", true],
  ["https://[fd00::1]:8443", "[fd00::1]:8443", false],
  ["https://[fd00::1]", "fd00::/8", false],
  ["http://localhost:4747", "", false],
])("%s with NO_PROXY=%s goes through the proxy: %s", (url, NO_PROXY, isProxied) => {
  expect(findProxy(new URL(url), { HTTP_PROXY: "proxy:3128", NO_PROXY }) !== undefined).toBe(isProxied);
});

test("the proxy for https comes before the one for http, unless it is empty", () => {
  const nameOf = (variables) => findProxy(new URL("https://handback.example"), variables)?.name;
  expect(nameOf({ http_proxy: "a", HTTPS_PROXY: "b" })).toBe("HTTPS_PROXY");
  expect(nameOf({ http_proxy: "a", HTTPS_PROXY: "" })).toBe("http_proxy");
  expect(nameOf({})).toBeUndefined();
});
