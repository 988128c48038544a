import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeScratchFolder } from "../../../../../tests/support/scratch.ts";
import { codex } from "./adapter.ts";

const CONVERSATION = "01a2d757-102f-7cb0-b828-59be78e3a266";

function serverFor(
  userArguments: string[],
  { settings = "", trust = "trusted", isResumed = false, movedFrom = "", ...rest } = {},
) {
  const home = makeScratchFolder();
  mkdirSync(join(home, ".codex/sessions"), { recursive: true });
  writeFileSync(join(home, ".codex/config.toml"), `${settings}\n[projects."${home}"]\ntrust_level = "${trust}"`);
  const rollout = join(home, `.codex/sessions/rollout-day-${CONVERSATION}.jsonl`);
  if (isResumed) writeFileSync(rollout, JSON.stringify({ payload: { cwd: `${home}${movedFrom}` } }));
  const context = { folder: home, environment: { HOME: home } };
  const run = { context, conversationId: CONVERSATION, conversationName: "", privateFolder: home, userArguments };
  return codex.invocation({ ...run, ...rest }).server;
}

test("the server gets the user's settings, and the screen gets all their arguments", () => {
  const given = ["-m", "small", "-ca=1", "-c=b=2", "--config=c=3", "--enable", "d", "-s", "read-only"];
  const { args, screenArgs } = serverFor(given);
  expect(args.slice(3, 11)).toEqual(["--config", "a=1", "--config", "b=2", "--config", "c=3", "--enable", "d"]);
  expect(screenArgs.slice(0, given.length)).toEqual(given);
  expect(serverFor(["-m", "small"], { isResumed: true })).toBeDefined();
});

test.each([
  ["a folder that is not trusted", [], { trust: "untrusted" }],
  ["a profile of permissions", [], { settings: 'default_permissions = "mine"' }],
  ["a reviewer", [], { isReviewer: true }],
  ["an option that a connected screen refuses", ["--add-dir", "/data"], {}],
  ["a profile of settings", ["-p", "work"], {}],
  ["an override of its sandbox", ["-c", 'sandbox_workspace_write.writable_roots=["/data"]'], {}],
  ["a conversation that began in another folder", [], { isResumed: true, movedFrom: "/old" }],
  ["a sandbox given when resuming", ["-s", "read-only"], { isResumed: true }],
])("Codex runs without a server for %s", (_, userArguments, situation) => {
  expect(serverFor(userArguments, situation)).toBeUndefined();
});
