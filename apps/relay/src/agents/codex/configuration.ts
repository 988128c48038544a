/** Reads Codex's own records of trusted folders and MCP servers. */
import { join } from "node:path";
import { parse } from "smol-toml";
import { z } from "zod";
import type { LaunchContext, UserServer } from "../adapter.ts";
import { coveringFolders, homeOf, readUserFile, repositoryOf, serversOf, serverTable } from "../user-files.ts";

const project = z.object({ trust_level: z.string().optional() }).catch({});
const configuration = z.object({ mcp_servers: serverTable, projects: z.record(z.string(), project).catch({}) });

export function codexHome(context: LaunchContext): string {
  return context.environment.CODEX_HOME || join(homeOf(context), ".codex");
}

function userFile(context: LaunchContext): string {
  return join(codexHome(context), "config.toml");
}

export function isTrusted(context: LaunchContext): boolean {
  const { projects } = readUserFile(userFile(context), configuration, parse);
  const levels = coveringFolders(context.folder).map((folder) => projects[folder]?.trust_level);
  const level = levels.find(Boolean);
  // With no record, Codex asks only in a repository.
  return level ? level === "trusted" : !repositoryOf(context.folder);
}

export function userServers(context: LaunchContext): UserServer[] {
  const projectFiles = coveringFolders(context.folder).map((folder) => join(folder, ".codex", "config.toml"));
  const files = new Set([userFile(context), ...projectFiles]);
  return [...files].flatMap((file) => serversOf(file, readUserFile(file, configuration, parse).mcp_servers));
}
