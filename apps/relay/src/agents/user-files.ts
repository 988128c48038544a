/** What the adapters share in reading a CLI's own files. */
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { type LaunchContext, SERVER_NAME, type UserServer } from "./adapter.ts";

export const serverTable = z.record(z.string(), z.unknown()).catch({});

/** A file that is missing or unreadable says nothing. Complaining of it is left to its CLI. */
export function readUserFile<Value>(
  file: string,
  schema: z.ZodType<Value>,
  parse: (text: string) => unknown = JSON.parse,
): Value {
  try {
    return schema.parse(parse(readFileSync(file, "utf8").replace(/^\uFEFF/, "")));
  } catch {
    return schema.parse({});
  }
}

export function homeOf({ environment }: LaunchContext): string {
  return environment.HOME || homedir();
}

/** The folder and its parents, nearest first. */
export function ancestry(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...ancestry(dirname(folder))];
}

/** The repository that a linked worktree belongs to. */
function mainRepository(root: string): string[] {
  try {
    const [, repository] = /^gitdir: (.+)\/\.git\/worktrees\//.exec(readFileSync(join(root, ".git"), "utf8")) ?? [];
    return repository ? [resolve(root, repository)] : [];
  } catch {
    return [];
  }
}

export function repositoryOf(folder: string): string | undefined {
  return ancestry(folder).find((parent) => existsSync(join(parent, ".git")));
}

/** The folder and its parents, but none above its repository. For a linked worktree, the repository comes last. */
export function coveringFolders(folder: string): string[] {
  const parents = ancestry(folder);
  const root = repositoryOf(folder);
  return root ? [...parents.slice(0, parents.indexOf(root) + 1), ...mainRepository(root)] : parents;
}

export function serversOf(file: string, table: object = {}): UserServer[] {
  return Object.keys(table).map((name) => ({ name, file }));
}

/** Those of a file in the form of `.mcp.json`. */
export function serversIn(file: string): UserServer[] {
  return serversOf(file, readUserFile(file, z.object({ mcpServers: serverTable })).mcpServers);
}

/** The user's own MCP server that has the name which a session needs. */
export function findClash(servers: UserServer[]): UserServer | undefined {
  return servers.find(({ name }) => name === SERVER_NAME);
}

export function nameClash(servers: UserServer[]): string | undefined {
  const clash = findClash(servers);
  if (!clash) return undefined;
  return (
    `${clash.file} defines an MCP server named "${SERVER_NAME}", which is the name that a session needs for its ` +
    `own tools. Rename that one, for instance to "${SERVER_NAME}-cloud", and start again.`
  );
}
