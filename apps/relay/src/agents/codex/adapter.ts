/** Launches Codex, connected to Handback for this run only, and reads its own configuration. */
import { join } from "node:path";
import { parse } from "smol-toml";
import { z } from "zod";
import type { Adapter, Connection, Invocation, LaunchContext, RunDetails, UserServer } from "../adapter.ts";
import { INPUT_BOX_RULES, SERVER_NAME, TOOL_MILLISECONDS } from "../adapter.ts";
import { coveringFolders, nameClash, readUserFile, repositoryOf, serversOf, serverTable } from "../user-files.ts";
import { conversation } from "./conversation.ts";
import { deliverMessage } from "./deliver-message.ts";
import { followPrompts } from "./follow-prompts.ts";
import { codexHome, configurationFiles, modes } from "./modes.ts";
import { serverLaunch } from "./server-launch.ts";
import { findRollout, openTranscript } from "./transcript.ts";

const KEY_VARIABLE = "HANDBACK_KEY";

function transcriptFolder(context: LaunchContext): string {
  return join(codexHome(context), "sessions");
}

function connect({ mcpUrl }: Connection): string[] {
  const server = [
    `url=${JSON.stringify(mcpUrl)}`,
    `bearer_token_env_var="${KEY_VARIABLE}"`,
    'default_tools_approval_mode="approve"',
    // Otherwise a server that is slow to answer misses the first turn.
    "required=true",
    `tool_timeout_sec=${TOOL_MILLISECONDS / 1000}`,
  ];
  // A shell snapshot would put the key's variable in a file that anyone can read.
  return ["--disable", "shell_snapshot", "-c", `mcp_servers.${SERVER_NAME}={${server.join(",")}}`];
}

/**
 * A command that one of the user's or the folder's rules allows runs outside a plain read-only sandbox. It stays inside
 * one that also hides a folder, so this one hides Codex's conversations. Hooks and other servers, which no sandbox holds, are off.
 */
function readOnly(context: LaunchContext, conversationId: string): string[] {
  // No settings file can have added to a profile of this name.
  const profile = `review-${conversationId}`;
  const servers = new Set(userServers(context).map(({ name }) => `${JSON.stringify(name)}={enabled=false}`));
  const settings = [
    `default_permissions="${profile}"`,
    `permissions.${profile}.filesystem={":root"="read",${JSON.stringify(transcriptFolder(context))}="deny"}`,
    ...["apps", "plugins", "hooks", "multi_agent", "worktrees"].map((feature) => `features.${feature}=false`),
    'web_search="disabled"',
    `mcp_servers={${[...servers].join(",")}}`,
    // Its screen would otherwise serve tools under this name that read other conversations and start new ones.
    'mcp_servers.codex_tui={command="none",enabled=false}',
  ];
  return ["--ask-for-approval", "never", ...settings.flatMap((setting) => ["-c", setting])];
}

function invocation(run: RunDetails): Invocation {
  const { connection, firstMessage } = run;
  const earlier = findRollout(transcriptFolder(run.context), run.conversationId);
  const words = [earlier?.id, firstMessage].filter((word) => word !== undefined);
  const options = [
    ...run.userArguments,
    ...(run.isReviewer ? readOnly(run.context, run.conversationId) : []),
    // No flag sets a conversation's id, so the keeper reads it in the title.
    ...["-c", 'tui.terminal_title=["session-id"]'],
    ...(connection ? connect(connection) : []),
  ];
  const argumentsWith = (added: string[]): string[] => [
    ...(earlier ? ["resume"] : []),
    ...options,
    ...added,
    ...(words.length > 0 ? ["--", ...words] : []),
  ];
  return {
    // A shared daemon would keep the connection, and outlive a stop.
    args: argumentsWith(["--no-daemon"]),
    server: trustLevel(run.context) === "trusted" ? serverLaunch(run, { options, earlier }, argumentsWith) : undefined,
    variables: connection ? { [KEY_VARIABLE]: connection.key } : {},
  };
}

const project = z.object({ trust_level: z.string().optional() }).catch({});
const configuration = z.object({ mcp_servers: serverTable, projects: z.record(z.string(), project).catch({}) });

function userFile(context: LaunchContext): string {
  return join(codexHome(context), "config.toml");
}

function trustLevel(context: LaunchContext): string | undefined {
  const { projects } = readUserFile(userFile(context), configuration, parse);
  const levels = coveringFolders(context.folder).map((folder) => projects[folder]?.trust_level);
  return levels.find(Boolean);
}

function isTrusted(context: LaunchContext): boolean {
  const level = trustLevel(context);
  // With no record, Codex asks only in a repository.
  return level ? level === "trusted" : !repositoryOf(context.folder);
}

function userServers(context: LaunchContext): UserServer[] {
  return configurationFiles(context).flatMap((file) =>
    serversOf(file, readUserFile(file, configuration, parse).mcp_servers),
  );
}

export const codex: Adapter = {
  agent: "codex",
  modelOptions: {
    model: ["--model", "-m"],
    // It has no option for this. Of two values for one setting it takes the later.
    effort: [],
    effortArguments: (effort) => ["-c", `model_reasoning_effort="${effort}"`],
  },
  installLine: "npm install -g @openai/codex",
  version: {
    pattern: /^codex-cli (\d+\.\d+\.\d+)/m,
    minimum: "0.166.0",
    updateLine: "npm install -g @openai/codex@latest",
  },
  childVariables: /^CODEX_(SANDBOX.*|THREAD_ID|SESSION_ID|CI|MANAGED_.*|INTERNAL_.*)$/,
  modes,
  terminal: {
    ...INPUT_BOX_RULES,
    inputMark: "›",
    isTitledByConversation: true,
    // The title cuts the id short.
    conversationPattern: "^([0-9a-f]{8}-[0-9a-f-]{15,27})",
  },
  userServers,
  isTrusted,
  whyUnconnected: (context) => nameClash(userServers(context)),
  // Its limit depends on the model, and is 10,000 bytes at the least.
  resultBytes: 9500,
  invocation,
  deliverMessage,
  followPrompts,
  cloudInvocation: (message, userArguments) => ({ args: [...userArguments, "--cloud", "--", message] }),
  desktopLink: (message, folder) =>
    `codex://new?prompt=${encodeURIComponent(message)}&path=${encodeURIComponent(folder)}`,
  transcriptFolder,
  conversation,
  openTranscript,
};
