/** Codex's sandbox, and who approves what goes beyond it. It records a change of either at once. */
import { join } from "node:path";
import { parse } from "smol-toml";
import { z } from "zod";
import type { LaunchContext, ModeReader } from "../adapter.ts";
import { type Autonomy, anyOf, exactly, UNKNOWN } from "../autonomy.ts";
import { lastRecordedMode, lookUp, optionValues } from "../read-modes.ts";
import { coveringFolders, homeOf, readUserFile } from "../user-files.ts";
import { findRollout } from "./transcript.ts";

const SANDBOXES: Record<string, Autonomy> = {
  "read-only": exactly("asks"),
  "workspace-write": exactly("sandboxed"),
  "danger-full-access": exactly("anything"),
};

export function codexHome(context: LaunchContext): string {
  return context.environment.CODEX_HOME || join(homeOf(context), ".codex");
}

/** The user's file first. */
export function configurationFiles(context: LaunchContext): string[] {
  const projectFiles = coveringFolders(context.folder).map((folder) => join(folder, ".codex", "config.toml"));
  return [...new Set([join(codexHome(context), "config.toml"), ...projectFiles])];
}

function combine(sandbox: Autonomy, reviewer: unknown = "user", policy?: unknown): Autonomy {
  const reviewed = reviewer === "user" || sandbox.least === "anything" ? sandbox : exactly("reviewed");
  const most = anyOf(sandbox, reviewed).most;
  // Under this policy it asks before most commands, whatever its sandbox allows.
  return { least: policy === "untrusted" ? "asks" : reviewed.least, most };
}

function predict(context: LaunchContext, userArguments: string[]): Autonomy {
  if (userArguments.some((word) => /^--(yolo|dangerously-bypass-approvals)/.test(word))) return exactly("anything");
  const table = z.record(z.string(), z.unknown());
  const files = ["/etc/codex/config.toml", ...configurationFiles(context)].map((file) =>
    readUserFile(file, table, parse),
  );
  const overrides = optionValues(userArguments, "-c", "--config").map((pair) => pair.replace(/["'\s]/g, "").split("="));
  function valuesOf(key: string, ...options: string[]): unknown[] {
    const overridden = overrides.flatMap(([name, value]) => (name === key ? [value] : []));
    const given = [...optionValues(userArguments, ...options), ...overridden];
    return given.length > 0 ? given : files.flatMap((file) => file[key] ?? []);
  }
  // A profile's rules can allow anything, and are not read here.
  if ([...valuesOf("profile", "-p", "--profile"), ...valuesOf("default_permissions")].length > 0) return UNKNOWN;
  const sandboxes = valuesOf("sandbox_mode", "-s", "--sandbox").map((name) => lookUp(SANDBOXES, String(name)));
  // The default is read-only in a folder that is not trusted.
  const sandbox = sandboxes.length > 0 ? anyOf(...sandboxes) : anyOf(exactly("asks"), exactly("sandboxed"));
  const reviewers = userArguments.includes("--approve-for-me") ? ["auto_review"] : valuesOf("approvals_reviewer");
  const policy = valuesOf("approval_policy", "-a", "--ask-for-approval").find((name) => name === "untrusted");
  return combine(
    sandbox,
    reviewers.find((name) => name !== "user"),
    policy,
  );
}

const fileSystem = z.object({ type: z.string(), entries: z.array(z.object({ access: z.string() })).default([]) });
const profile = z.object({ type: z.string(), file_system: fileSystem.optional() }).transform((given) => {
  if (given.type === "disabled") return exactly("anything");
  if (given.file_system?.type !== "restricted") return UNKNOWN;
  return exactly(given.file_system.entries.some(({ access }) => access === "write") ? "sandboxed" : "asks");
});
const settings = z
  .object({ approval_policy: z.unknown(), approvals_reviewer: z.string().optional(), permission_profile: profile })
  .transform((given) => combine(given.permission_profile, given.approvals_reviewer, given.approval_policy));
const row = z.union([
  z.object({ type: z.literal("turn_context"), payload: settings }).transform(({ payload }) => payload),
  z.object({ payload: z.object({ thread_settings: settings }) }).transform(({ payload }) => payload.thread_settings),
]);

export const modes: ModeReader = {
  predict,
  readRecord: (folder, id) => lastRecordedMode(findRollout(folder, id)?.file, '"approval_policy"', row),
};
