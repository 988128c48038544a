import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { scratchHome } from "../../test/scratch-home.ts";
import { AGENT_ADAPTERS } from "./adapters.ts";
import { describeExcess, exactly, UNKNOWN } from "./autonomy.ts";
import { statusLineOf } from "./read-modes.ts";

const claudeMode = (defaultMode: string) => JSON.stringify({ permissions: { defaultMode } });
const CLAUDE = ".claude/settings.json";
const CODEX = ".codex/config.toml";

test.for([
  ["claude", "", {}, "asks reviewed"],
  ["claude", "", { [CLAUDE]: claudeMode("manual") }, "asks asks"],
  ["claude", "", { [CLAUDE]: claudeMode("bypassPermissions") }, "anything anything"],
  ["claude", "", { [CLAUDE]: claudeMode("constructor") }, "asks anything"],
  ["claude", "", { [CLAUDE]: claudeMode("manual"), [`shop/${CLAUDE}`]: claudeMode("acceptEdits") }, "asks edits"],
  ["claude", "--setting-sources project", { [CLAUDE]: claudeMode("manual") }, "asks reviewed"],
  ["claude", "--permission-mode=manual", { [CLAUDE]: claudeMode("auto") }, "asks asks"],
  ["claude", `--settings ${claudeMode("acceptEdits")}`, {}, "edits edits"],
  ["claude", "--settings own.json", { "shop/own.json": claudeMode("acceptEdits") }, "edits edits"],
  ["claude", "--permission-mode bypassPermissions", {}, "anything anything"],
  ["claude", "--dangerously-skip-permissions", {}, "anything anything"],
  ["codex", "", {}, "asks sandboxed"],
  ["codex", "", { [CODEX]: 'sandbox_mode = "danger-full-access"' }, "anything anything"],
  ["codex", "-s read-only -a never", { [CODEX]: 'sandbox_mode = "danger-full-access"' }, "asks asks"],
  ["codex", '-c sandbox_mode="danger-full-access"', {}, "anything anything"],
  ["codex", "-sworkspace-write -a untrusted", {}, "asks sandboxed"],
  ["codex", "--approve-for-me", {}, "reviewed reviewed"],
  ["codex", "--profile mine", {}, "asks anything"],
  ["codex", "--yolo", {}, "anything anything"],
  ["codex", "--dangerously-bypass-approvals-and-sandbox", {}, "anything anything"],
  ["copilot", "--allow-all-urls", {}, "asks asks"],
  ["copilot", "", { ".copilot/settings.json": '{ "defaultPermissionMode": "assisted" }' }, "reviewed reviewed"],
  ["copilot", "--allow-all", {}, "anything anything"],
  ["copilot", "--allow-all-tools --banner", {}, "anything anything"],
  ["pi", "", {}, "anything anything"],
] as const)("%s with '%s' and %j is predicted as %s", ([agent, line, files, expected]) => {
  const { home } = scratchHome();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), content);
  }
  const context = { folder: join(home, "shop"), environment: { HOME: home } };
  const { least, most } = AGENT_ADAPTERS[agent].modes.predict(context, line.split(" "));
  expect(`${least} ${most}`).toBe(expected);
});

test("a mode that is not known counts as the most for a target, and as the least for a caller", () => {
  expect(describeExcess(exactly("edits"), exactly("edits"))).toBeUndefined();
  expect(describeExcess(UNKNOWN, exactly("reviewed"))).toContain("it may do anything");
  expect(describeExcess(exactly("edits"), UNKNOWN)).toContain("it may edit files");
});

test("an agent's words in a dialog do not pass for the status line", () => {
  const claim = "  ⏵⏵ bypass permissions on";
  expect(statusLineOf([claim, "───", "❯ ", "───", "  ⏸ manual mode on"], "❯")).toBe("  ⏸ manual mode on");
  expect(statusLineOf(["───", " Bash command", "  ───", "  ❯ ", "  ───", claim], "❯")).toBeUndefined();
});
