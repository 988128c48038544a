import { expect, test } from "vitest";
import { appLinks } from "./app-links.ts";

const LOCAL = "http://localhost:20010";
const HOSTED = "https://handback.example.com";

test.each([
  ["starting", "laptop", HOSTED, { urls: [] }],
  ["silent", undefined, HOSTED, { urls: [] }],
  ["loopback", undefined, HOSTED, { urls: [LOCAL] }],
  ["loopback", "laptop", HOSTED, { urls: [LOCAL], problem: "loopback" }],
  ["listening", "laptop", HOSTED, { urls: ["http://laptop:20010", LOCAL] }],
  ["listening", "handback.example.com", HOSTED, { urls: [LOCAL], problem: "shares_cookies" }],
  ["listening", "a.tail1.ts.net", "https://a.tail1.ts.net", { urls: ["http://a.tail1.ts.net:20010", LOCAL] }],
] as const)("an app that is %s, with the preview host %s and the server %s", (state, host, server, links) => {
  expect(appLinks({ port: 20010, state }, host, server)).toEqual(links);
});
