/** Launches GitHub Copilot CLI, connected to Handback for this run only, and reads its own configuration. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { z } from "zod";
import { SIGNALS_VARIABLE } from "../../keeper/contract.ts";
import type { Adapter, Connection, Invocation, LaunchContext, RunDetails, UserServer } from "../adapter.ts";
import { INPUT_BOX_RULES, idFieldPattern, REVIEW_TOOL, SERVER_NAME, TOOL_MILLISECONDS } from "../adapter.ts";
import { deliverToExtension } from "../extension-messages.ts";
import { ancestry, coveringFolders, nameClash, readUserFile, serversIn } from "../user-files.ts";
import { conversation } from "./conversation.ts";
import { extensionLaunch, PLUGIN_NAME, PROJECT_EXTENSIONS } from "./extension.ts";
import { copilotHome, modes } from "./modes.ts";
import { readPermissionHook } from "./permissions.ts";
import { findEvents, openTranscript } from "./transcript.ts";

/** Not a name under which a plugin's own servers are looked for, since the folder is also the plugin's. */
const MCP_FILE = "connection.json";

/** A hook that tells the keeper what Copilot is doing, and decides nothing. */
function signal(status: string, matcher?: string): object {
  return {
    type: "command",
    matcher,
    bash: `echo ${status} >> "$${SIGNALS_VARIABLE}"`,
    powershell: `Add-Content -LiteralPath $env:${SIGNALS_VARIABLE} -Value '${status}'`,
  };
}

const passOnInput = {
  type: "command",
  bash: `{ cat; echo; } >> "$${SIGNALS_VARIABLE}"`,
  powershell: `Add-Content -LiteralPath $env:${SIGNALS_VARIABLE} -Value ([Console]::In.ReadToEnd())`,
};

const hooks = {
  sessionStart: [passOnInput],
  userPromptSubmitted: [signal("state=working")],
  agentStop: [signal("state=idle")],
  notification: [
    signal("state=blocked:kind=permission", "permission_prompt"),
    signal("state=blocked:kind=question", "elicitation_dialog"),
  ],
};

const PLUGIN_FILES: Record<string, string> = {
  "plugin.json": JSON.stringify({ name: PLUGIN_NAME }),
  "hooks.json": JSON.stringify({ version: 1, hooks }),
};

function transcriptFolder(context: LaunchContext): string {
  return join(copilotHome(context), "session-state");
}

function mcpFile({ mcpUrl, key }: Connection): string {
  const headers = { Authorization: `Bearer ${key}` };
  const server = { type: "http", url: mcpUrl, headers, tools: ["*"], timeout: TOOL_MILLISECONDS };
  return JSON.stringify({ mcpServers: { [SERVER_NAME]: server } });
}

/** It gets no shell, since even `git diff` can write a file. */
function readOnly({ privateFolder }: RunDetails): string[] {
  const tools = `--available-tools=view,grep,glob,${SERVER_NAME}-${REVIEW_TOOL}`;
  return [tools, "--disable-builtin-mcps", "--no-custom-instructions", "--add-dir", privateFolder];
}

function invocation(run: RunDetails): Invocation {
  const { connection, firstMessage, privateFolder, conversationId } = run;
  const hasBegun = findEvents(transcriptFolder(run.context), conversationId) !== undefined;
  const extension = extensionLaunch(run);
  return {
    ...extension,
    args: [
      ...run.userArguments,
      ...(run.isReviewer ? readOnly(run) : []),
      ...(connection
        ? ["--additional-mcp-config", `@${join(privateFolder, MCP_FILE)}`, `--allow-tool=${SERVER_NAME}`]
        : []),
      ...(run.filesFolder ? ["--add-dir", run.filesFolder] : []),
      ...extension.args,
      ...["--plugin-dir", privateFolder],
      ...["--session-id", conversationId],
      ...(hasBegun ? [] : [`--name=${run.conversationName}`]),
      ...(firstMessage ? [`--interactive=${firstMessage}`] : []),
    ],
    files: { ...PLUGIN_FILES, ...(connection && { [MCP_FILE]: mcpFile(connection) }) },
  };
}

const configuration = z.object({ trustedFolders: z.array(z.string()).catch([]) });

function isTrusted(context: LaunchContext): boolean {
  const { trustedFolders } = readUserFile(join(copilotHome(context), "config.json"), configuration, parse);
  const covering = [...ancestry(context.folder), ...coveringFolders(context.folder)];
  return covering.some((folder) => trustedFolders.includes(folder));
}

function userServers(context: LaunchContext): UserServer[] {
  const projectFiles = coveringFolders(context.folder).flatMap((folder) => [
    join(folder, ".mcp.json"),
    join(folder, ".github", "mcp.json"),
  ]);
  return [join(copilotHome(context), "mcp-config.json"), ...projectFiles].flatMap(serversIn);
}

const HOOK_SETTINGS = [".claude", ".github/copilot"].flatMap((folder) => [
  `${folder}/settings.json`,
  `${folder}/settings.local.json`,
]);
const hookSettings = z.object({ hooks: z.record(z.string(), z.unknown()).catch({}) });

function findFolderHooks(context: LaunchContext): string | undefined {
  const hasHooks = (file: string): boolean => Object.keys(readUserFile(file, hookSettings, parse).hooks).length > 0;
  return coveringFolders(context.folder)
    .flatMap((folder) => [
      ...[join(folder, ".github", "hooks"), join(folder, PROJECT_EXTENSIONS)].filter(existsSync),
      ...HOOK_SETTINGS.map((name) => join(folder, name)).filter(hasHooks),
    ])
    .at(0);
}

export const copilot: Adapter = {
  agent: "copilot",
  modelOptions: {
    model: ["--model"],
    effort: ["--reasoning-effort", "--effort"],
    effortArguments: (effort) => ["--reasoning-effort", effort],
  },
  findFolderHooks,
  installLine: "npm install -g @github/copilot",
  version: { pattern: /^GitHub Copilot CLI (\d+\.\d+\.\d+)/m, minimum: "1.0.51", updateLine: "copilot update" },
  childVariables: /^COPILOT_(CLI|CLI_BINARY_VERSION|AGENT_SESSION_ID|LOADER_PID|RUN_APP|PLUGIN_.*|PROJECT_DIR)$/,
  modes,
  terminal: {
    ...INPUT_BOX_RULES,
    inputMark: "❯",
    hasHooks: true,
    endsOwnPrompts: true,
    secondEscapeWords: "esc again to interrupt",
    idleWords: "/ commands",
    conversationPattern: idFieldPattern("sessionId"),
  },
  userServers,
  isTrusted,
  whyUnconnected: (context) => nameClash(userServers(context)),
  // Above 20 KB it gives its model a preview and the name of a file.
  resultBytes: 19_000,
  invocation,
  deliverMessage: deliverToExtension,
  readPermissionHook,
  transcriptFolder,
  conversation,
  openTranscript,
};
