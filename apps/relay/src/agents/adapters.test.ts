// What the adapters make of files as users really save them.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ADAPTERS, AGENT_ADAPTERS } from "./adapters.ts";

const { codex, copilot, pi } = AGENT_ADAPTERS;
const SERVERS = '\uFEFF{"mcpServers": {"other": {}, "handback": {"command": "mine"}}}\r\n';

function makePlace() {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "adapters-")));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const write = (path: string, content: string) => {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), content, { mode: 0o700 });
    return join(home, path);
  };
  write("project/.git/HEAD", "");
  return { home, write, context: { folder: join(home, "project"), environment: { HOME: home } } };
}

test.each([
  ["claude", "project/.mcp.json", SERVERS],
  ["codex", ".codex/config.toml", '\uFEFF# mine\r\n[mcp_servers."handback"]\r\ncommand = "mine"\r\n'],
  ["codex", "project/.codex/config.toml", 'mcp_servers = { handback = { command = "mine" } }'],
  ["copilot", ".copilot/mcp-config.json", SERVERS],
  ["copilot", "project/.github/mcp.json", SERVERS],
  ["pi", ".pi/agent/mcp.json", SERVERS],
  ["pi", "project/.pi/mcp.json", SERVERS],
] as const)("%s is not connected over a server of the same name in %s", (agent, path, content) => {
  const { write, context } = makePlace();
  write(path, "{ broken");
  expect(AGENT_ADAPTERS[agent].whyUnconnected(context)).toBeUndefined();
  const file = write(path, content);
  expect(AGENT_ADAPTERS[agent].whyUnconnected(context)).toContain(`${file} defines`);
});

test("Copilot's record of trust may have comments", () => {
  const { write, context } = makePlace();
  expect(copilot.isTrusted(context)).toBe(false);
  write(".copilot/config.json", `// Managed.\n{"trustedFolders": [${JSON.stringify(context.folder)}]}`);
  expect(copilot.isTrusted(context)).toBe(true);
});

test("a worktree has its repository's trust, and Codex asks nothing outside a repository", () => {
  const { home, write, context } = makePlace();
  write("linked/.git", `gitdir: ${context.folder}/.git/worktrees/linked\n`);
  const linked = { ...context, folder: join(home, "linked") };
  expect([codex.isTrusted(linked), copilot.isTrusted(linked)]).toEqual([false, false]);
  expect(codex.isTrusted({ ...context, folder: join(home, "plain") })).toBe(true);
  write(".codex/config.toml", `[projects.'${context.folder}']\ntrust_level = "trusted"`);
  write(".copilot/config.json", JSON.stringify({ trustedFolders: [context.folder] }));
  expect([codex.isTrusted(linked), copilot.isTrusted(linked)]).toEqual([true, true]);
});

test("Pi asks about trust only for a project with resources and no decision", () => {
  const { home, write, context } = makePlace();
  write(".agents/skills/mine/SKILL.md", "");
  expect(pi.isTrusted(context)).toBe(true);
  write("project/.pi/settings.json", "{}");
  expect(pi.isTrusted(context)).toBe(false);
  write(".pi/agent/trust.json", JSON.stringify({ [home]: false }));
  expect(pi.isTrusted(context)).toBe(true);
});

test("Codex's app and cloud get the message as one value", () => {
  const message = "--a & b=c\n#d";
  const link = new URL(codex.desktopLink?.(message, "/a b") ?? "");
  expect(Object.fromEntries(link.searchParams)).toEqual({ prompt: message, path: "/a b" });
  expect(codex.cloudInvocation?.(message, ["--env", "mine"]).args).toEqual(["--env", "mine", "--cloud", "--", message]);
});

test("a CLI's marks on its children are dropped, and the user's settings for it are not", () => {
  const isDropped = (name: string) => ADAPTERS.some(({ childVariables }) => childVariables.test(name));
  const marks = ["CODEX_THREAD_ID", "CODEX_SANDBOX", "COPILOT_CLI", "PI_CODING_AGENT", "PI_SESSION_ID"];
  const settings = ["CODEX_HOME", "CODEX_API_KEY", "COPILOT_HOME", "COPILOT_MODEL", "PI_CODING_AGENT_DIR"];
  expect([...marks, ...settings].filter(isDropped)).toEqual(marks);
});

test.each([".copilot/extensions", "project/.github/extensions"])("Copilot's extensions in %s stay off", (folder) => {
  const { write, home, context } = makePlace();
  const environment = { ...context.environment, COPILOT_CLI_ENABLED_FEATURE_FLAGS: "MINE" };
  const run = { context: { ...context, environment }, conversationId: "", privateFolder: home, userArguments: [] };
  expect(copilot.invocation(run).variables).toEqual({ COPILOT_CLI_ENABLED_FEATURE_FLAGS: "MINE,EXTENSIONS" });
  expect(copilot.invocation({ ...run, isReviewer: true }).variables).toBeUndefined();
  write(`${folder}/other/extension.mjs`, "");
  expect(copilot.invocation(run).variables).toEqual({});
  expect(copilot.findFolderHooks(context)).toBe(folder.startsWith("project") ? join(home, folder) : undefined);
});
