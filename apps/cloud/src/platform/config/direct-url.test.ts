import { expect, test } from "vitest";
import { directUrl } from "./direct-url.ts";

test.each([
  ["https://handback.example.com", "127.0.0.1", "http://127.0.0.1:4747"],
  ["https://handback.example.com", "0.0.0.0", "http://127.0.0.1:4747"],
  ["https://handback.example.com", "::", "http://[::1]:4747"],
  ["https://handback.example.com", "192.0.2.1", "https://handback.example.com"],
  ["http://localhost:4747", "127.0.0.1", "http://localhost:4747"],
])("a server for %s that listens on %s is reached at %s", (url, host, direct) => {
  expect(directUrl({ url, host, port: 4747 })).toBe(direct);
});
