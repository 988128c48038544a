/** Reads Claude Code's own records of trusted folders and MCP servers. */
import { join, sep } from "node:path";
import { z } from "zod";
import type { LaunchContext, UserServer } from "../adapter.ts";
import { ancestry, coveringFolders, homeOf, readUserFile, serversIn, serversOf, serverTable } from "../user-files.ts";

const project = z.object({ hasTrustDialogAccepted: z.boolean().catch(false), mcpServers: serverTable });
const configuration = z.object({ mcpServers: serverTable, projects: z.record(z.string(), project).catch({}) });

function userFile(context: LaunchContext): string {
  return join(context.environment.CLAUDE_CONFIG_DIR || homeOf(context), ".claude.json");
}

export function transcriptFolder(context: LaunchContext): string {
  return join(context.environment.CLAUDE_CONFIG_DIR || join(homeOf(context), ".claude"), "projects");
}

function projectKeys(folder: string): string[] {
  return coveringFolders(folder).map((path) => path.replaceAll(sep, "/"));
}

export function isTrusted(context: LaunchContext): boolean {
  const { projects } = readUserFile(userFile(context), configuration);
  return projectKeys(context.folder).some((key) => projects[key]?.hasTrustDialogAccepted);
}

export function userServers(context: LaunchContext): UserServer[] {
  const file = userFile(context);
  const { mcpServers, projects } = readUserFile(file, configuration);
  return [
    ...serversOf(file, mcpServers),
    ...projectKeys(context.folder).flatMap((key) => serversOf(file, projects[key]?.mcpServers)),
    ...ancestry(context.folder).flatMap((folder) => serversIn(join(folder, ".mcp.json"))),
  ];
}
