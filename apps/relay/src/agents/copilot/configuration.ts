/** Reads Copilot's own records of trusted folders and MCP servers. */
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { z } from "zod";
import type { LaunchContext, UserServer } from "../adapter.ts";
import { ancestry, coveringFolders, homeOf, readUserFile, serversIn } from "../user-files.ts";

const configuration = z.object({ trustedFolders: z.array(z.string()).catch([]) });

export function copilotHome(context: LaunchContext): string {
  return context.environment.COPILOT_HOME || join(homeOf(context), ".copilot");
}

export function isTrusted(context: LaunchContext): boolean {
  const { trustedFolders } = readUserFile(join(copilotHome(context), "config.json"), configuration, parse);
  const covering = [...ancestry(context.folder), ...coveringFolders(context.folder)];
  return covering.some((folder) => trustedFolders.includes(folder));
}

export function userServers(context: LaunchContext): UserServer[] {
  const projectFiles = coveringFolders(context.folder).flatMap((folder) => [
    join(folder, ".mcp.json"),
    join(folder, ".github", "mcp.json"),
  ]);
  return [join(copilotHome(context), "mcp-config.json"), ...projectFiles].flatMap(serversIn);
}
