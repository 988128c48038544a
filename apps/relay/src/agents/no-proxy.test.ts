import { expect, test } from "vitest";
import { exemptFromProxy } from "./no-proxy.ts";

test.each([
  [{}, "127.0.0.1", "127.0.0.1"],
  [{ NO_PROXY: ".corp" }, ".corp,127.0.0.1", ".corp,127.0.0.1"],
  [{ NO_PROXY: "upper", no_proxy: "lower" }, "upper,127.0.0.1", "lower,127.0.0.1"],
  [{ no_proxy: "*" }, "*", "*"],
])("the user's %j keeps its meaning", (given, NO_PROXY, no_proxy) => {
  expect(exemptFromProxy("http://127.0.0.1:4000/mcp", given)).toEqual({ NO_PROXY, no_proxy });
});
