// The MCP conformance suite's scenarios that need none of its own sample tools.
/** @module-tag services */
import { once } from "node:events";
import { createServer, request, type Server } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { REPOSITORY_ROOT, requireService } from "../../infra/test-programs.mjs";
import { startTestCloud, type TestCloud } from "../support/cloud.ts";
import { startProgram } from "../support/program.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { connectByOauth } from "./flow.ts";

const SUITE = join(REPOSITORY_ROOT, "node_modules/@modelcontextprotocol/conformance/dist/index.js");
const ON_BOTH = ["tools-list", "dns-rebinding-protection"];
const SCENARIOS = {
  // On this version server-sse-multiple-streams checks nothing of a server that keeps no sessions.
  "2025-11-25": [...ON_BOTH, "server-initialize", "ping"],
  "2026-07-28": [...ON_BOTH, "server-sse-multiple-streams", "http-header-validation"],
};

let cloud: TestCloud;
let proxy: Server;

beforeAll(async () => {
  cloud = await startTestCloud();
  const { access_token } = await connectByOauth(cloud, await cloud.addUser());
  // The suite cannot send a token, so this adds one and changes nothing else.
  proxy = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${access_token}` };
    const onward = request(`${cloud.url}/api/mcp`, { method: incoming.method, headers }, (answer) => {
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    });
    incoming.pipe(onward).on("error", () => outgoing.destroy());
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
});
afterAll(async () => {
  proxy.close().closeAllConnections();
  await cloud.close();
});

test.each(Object.entries(SCENARIOS).flatMap(([version, names]) => names.map((name) => [name, version])))(
  "%s passes on %s",
  async (scenario, version) => {
    const url = `http://localhost:${proxy.address().port}/api/mcp`;
    const words = [SUITE, "server", "--url", url, "--scenario", scenario, "--spec-version", version];
    const { stdout, stderr } = await startProgram(requireService("node"), words, {
      cwd: makeScratchFolder("conformance"),
      env: {},
    }).finished;
    expect(stdout + stderr).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed/);
  },
);
