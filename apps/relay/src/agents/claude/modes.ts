/** Claude Code's permission modes. Shift+Tab shows in its status line at once, and in its transcript only at the next prompt. */
import { join, resolve } from "node:path";
import { z } from "zod";
import type { LaunchContext, ModeReader } from "../adapter.ts";
import { type Autonomy, anyOf, exactly } from "../autonomy.ts";
import { lastRecordedMode, lookUp, optionValues } from "../read-modes.ts";
import { parseRow } from "../row-transcript.ts";
import { coveringFolders, homeOf, readUserFile } from "../user-files.ts";
import { findTranscript } from "./transcript.ts";

/** Auto mode where the account and the model have it, and manual mode otherwise. */
const AUTO_IF_AVAILABLE: Autonomy = { least: "asks", most: "reviewed" };

const MODES: Record<string, Autonomy> = {
  default: exactly("asks"),
  manual: exactly("asks"),
  dontAsk: exactly("asks"),
  // Auto mode may approve its commands while it plans.
  plan: AUTO_IF_AVAILABLE,
  acceptEdits: exactly("edits"),
  auto: exactly("reviewed"),
  bypassPermissions: exactly("anything"),
};

const STATUS_WORDS: Record<string, string> = {
  "manual mode": "manual",
  "don't ask": "dontAsk",
  "plan mode": "plan",
  "accept edits": "acceptEdits",
  "auto mode": "auto",
  "bypass permissions": "bypassPermissions",
};

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "/Library/Application Support/ClaudeCode",
  win32: "C:\\Program Files\\ClaudeCode",
};

const settings = z.object({ permissions: z.object({ defaultMode: z.string().optional() }).optional() });
const prompt = z.object({ permissionMode: z.string() }).transform((row) => lookUp(MODES, row.permissionMode));

export function claudeHome(context: LaunchContext): string {
  return context.environment.CLAUDE_CONFIG_DIR || join(homeOf(context), ".claude");
}

/** An earlier file overrides a later one. */
export function settingsFiles(context: LaunchContext): string[] {
  return [
    join(MANAGED_FOLDERS[process.platform] ?? "/etc/claude-code", "managed-settings.json"),
    ...coveringFolders(context.folder).flatMap((folder) =>
      ["settings.local.json", "settings.json"].map((name) => join(folder, ".claude", name)),
    ),
    join(claudeHome(context), "settings.json"),
  ];
}

function configuredModes(context: LaunchContext, userArguments: string[]): string[] {
  const given = optionValues(userArguments, "--settings").map(
    (value) => parseRow(value, settings) ?? readUserFile(resolve(context.folder, value), settings),
  );
  const all = [...given, ...settingsFiles(context).map((file) => readUserFile(file, settings))];
  return all.flatMap(({ permissions }) => permissions?.defaultMode ?? []);
}

/** Where settings disagree, any of them may count: Claude Code ignores some modes in some files. */
function predict(context: LaunchContext, userArguments: string[]): Autonomy {
  if (userArguments.includes("--dangerously-skip-permissions")) return exactly("anything");
  const chosen = optionValues(userArguments, "--permission-mode");
  const names = chosen.length > 0 ? chosen : configuredModes(context, userArguments);
  const skipsFiles = chosen.length === 0 && userArguments.some((word) => /^--(setting-sources|restricted)/.test(word));
  const possible = names.length === 0 || skipsFiles ? [...names, "auto"] : names;
  return anyOf(...possible.map((name) => (name === "auto" ? AUTO_IF_AVAILABLE : lookUp(MODES, name))));
}

export const modes: ModeReader = {
  predict,
  readStatusLine(text) {
    const [, words] = [...text.matchAll(/^ *(?:⏵⏵|⏸) (.+?) on\b/gm)].at(-1) ?? [];
    return words === undefined ? undefined : lookUp(MODES, STATUS_WORDS[words] ?? "");
  },
  readRecord(folder, conversationId) {
    const base = findTranscript(folder, conversationId);
    return lastRecordedMode(base && `${base}.jsonl`, '"permissionMode"', prompt);
  },
};
