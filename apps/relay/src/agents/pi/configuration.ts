/** Reads Pi's own records of trusted folders and MCP servers. */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import type { LaunchContext, UserServer } from "../adapter.ts";
import { ancestry, homeOf, readUserFile, serversIn } from "../user-files.ts";

/** Pi asks about trust only where a project has one of these in `.pi`, or has skills. */
const RESOURCES = [
  "settings.json",
  "mcp.json",
  "extensions",
  "skills",
  "prompts",
  "themes",
  "SYSTEM.md",
  "APPEND_SYSTEM.md",
];

const decisions = z.record(z.string(), z.unknown());
const settings = z.object({ defaultProjectTrust: z.string().catch("ask"), sessionDir: z.string().catch("") });

function asPath(context: LaunchContext, setting: string): string {
  return resolve(
    context.folder,
    setting.replace(/^~(?=$|[\\/])/, () => homeOf(context)),
  );
}

function piHome(context: LaunchContext): string {
  return asPath(context, context.environment.PI_CODING_AGENT_DIR || "~/.pi/agent");
}

function userSettings(context: LaunchContext): z.output<typeof settings> {
  return readUserFile(join(piHome(context), "settings.json"), settings);
}

export function transcriptFolder(context: LaunchContext): string {
  const chosen =
    context.environment.PI_CODING_AGENT_SESSION_DIR ||
    readUserFile(join(context.folder, ".pi", "settings.json"), settings).sessionDir ||
    userSettings(context).sessionDir;
  return chosen ? asPath(context, chosen) : join(piHome(context), "sessions");
}

/** A folder that the user has declined is not asked about again either. */
export function isTrusted(context: LaunchContext): boolean {
  const folders = ancestry(context.folder);
  const resources = [
    ...RESOURCES.map((name) => join(context.folder, ".pi", name)),
    ...folders.filter((folder) => folder !== homeOf(context)).map((folder) => join(folder, ".agents", "skills")),
  ];
  if (!resources.some(existsSync) || userSettings(context).defaultProjectTrust !== "ask") return true;
  const decided = readUserFile(join(piHome(context), "trust.json"), decisions);
  return folders.some((folder) => typeof decided[folder] === "boolean");
}

export function userServers(context: LaunchContext): UserServer[] {
  return [join(piHome(context), "mcp.json"), join(context.folder, ".pi", "mcp.json")].flatMap(serversIn);
}
