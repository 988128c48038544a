/** Launches Claude Code, connected to Handback for this run only, and reads its own configuration. */
import { join, sep } from "node:path";
import { WHOLE_RESULT_CHARACTERS } from "@handback/protocol/tools/server";
import { z } from "zod";
import { SIGNALS_VARIABLE } from "../../keeper/contract.ts";
import type { Adapter, Connection, Invocation, LaunchContext, RunDetails, UserServer } from "../adapter.ts";
import { INPUT_BOX_RULES, idFieldPattern, REVIEW_TOOL, SERVER_NAME, TOOL_MILLISECONDS } from "../adapter.ts";
import { exemptFromProxy } from "../no-proxy.ts";
import {
  ancestry,
  coveringFolders,
  homeOf,
  nameClash,
  readUserFile,
  serversIn,
  serversOf,
  serverTable,
} from "../user-files.ts";
import { conversation } from "./conversation.ts";
import { claudeHome, modes, settingsFiles } from "./modes.ts";
import { permissionHook, readPermissionHook } from "./permission-hook.ts";
import { ClaudeTranscript, findTranscript } from "./transcript.ts";

const MCP_FILE = "mcp.json";
const SETTINGS_FILE = "settings.json";

/** Tells the keeper the conversation's id, which `/clear` and `/resume` change. */
const START_HOOK = { type: "command", command: `{ cat; echo; } >> "$${SIGNALS_VARIABLE}"` };

const CHILD_VARIABLES = [
  "CLAUDECODE",
  "CLAUDE_(PID|EFFORT|PROJECT_DIR|ENV_FILE|PLUGIN_ROOT|PLUGIN_DATA|AGENT_SDK_.*)",
  "CLAUDE_CODE_(ENTRYPOINT|EXECPATH|SSE_PORT|CHILD_SESSION|SESSION_.*|MESSAGING_.*|REMOTE|REMOTE_.*)",
];

const variableSettings = z.object({ env: z.record(z.string(), z.coerce.string()).catch({}) });

/** A list of exempt hosts in the user's settings would replace the one in the environment, so it is extended too. */
function proxySettings(context: LaunchContext, { mcpUrl }: Connection): object {
  // A folder's own settings have no say before the user trusts it.
  const files = isTrusted(context) ? settingsFiles(context) : [join(claudeHome(context), "settings.json")];
  const tables = files.toReversed().map((file) => readUserFile(file, variableSettings).env);
  return { env: exemptFromProxy(mcpUrl, Object.assign({}, context.environment, ...tables)) };
}

const modelSettings = variableSettings.extend({
  model: z.unknown().optional(),
  apiKeyHelper: z.unknown().optional(),
  awsAuthRefresh: z.unknown().optional(),
  awsCredentialExport: z.unknown().optional(),
});

/** A reviewer reads no settings file, so it is given those of the user's own by which it reaches its model. */
function reviewerSettings(context: LaunchContext, { mcpUrl }: Connection): object {
  const { env, ...rest } = readUserFile(join(claudeHome(context), "settings.json"), modelSettings);
  return { ...rest, env: { ...env, ...exemptFromProxy(mcpUrl, { ...context.environment, ...env }) } };
}

/** In a rule, `C:\Users` is written `/c/Users`. */
function rulePath(path: string): string {
  return path.replaceAll(sep, "/").replace(/^(\w):/, (_, drive: string) => `/${drive.toLowerCase()}`);
}

/** With --add-dir it would ask whether to trust that folder. */
function readRule(folder: string): string {
  return `Read(/${rulePath(folder)}/**)`;
}

/** A reviewer has no tool that writes, and loads no settings, since a hook in the folder's would be the author's code. */
function toolArguments({ isReviewer, privateFolder }: RunDetails): string[] {
  if (!isReviewer) return ["--allowedTools", `mcp__${SERVER_NAME}`];
  return [
    ...["--setting-sources=", "--strict-mcp-config", "--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob"],
    ...["--allowedTools", `mcp__${SERVER_NAME}__${REVIEW_TOOL}`, readRule(privateFolder)],
  ];
}

/** These join the user's own hooks. */
function settingsFile({ context, connection, isReviewer }: RunDetails): string {
  const prompts = connection && { PermissionRequest: [{ hooks: [permissionHook(connection)] }] };
  const hooks = { SessionStart: [{ hooks: [START_HOOK] }], ...prompts };
  return JSON.stringify({
    hooks,
    ...(connection && (isReviewer ? reviewerSettings : proxySettings)(context, connection)),
  });
}

function mcpFile({ mcpUrl, key }: Connection): string {
  const server = {
    type: "http",
    url: mcpUrl,
    headers: { Authorization: `Bearer ${key}` },
    // Otherwise the tools hide behind tool search.
    alwaysLoad: true,
    timeout: TOOL_MILLISECONDS,
  };
  return JSON.stringify({ mcpServers: { [SERVER_NAME]: server } });
}

function invocation(run: RunDetails): Invocation {
  const { connection, firstMessage, privateFolder, conversationId } = run;
  const hasBegun = findTranscript(transcriptFolder(run.context), conversationId) !== undefined;
  return {
    args: [
      // First, so that a --settings among the user's arguments is the one that counts.
      ...["--settings", join(privateFolder, SETTINGS_FILE)],
      ...run.userArguments,
      ...(connection ? ["--mcp-config", join(privateFolder, MCP_FILE), ...toolArguments(run)] : []),
      ...(run.filesFolder ? ["--allowedTools", readRule(run.filesFolder)] : []),
      ...[hasBegun ? "--resume" : "--session-id", conversationId],
      ...["--name", run.conversationName],
      ...(firstMessage ? ["--", firstMessage] : []),
    ],
    files: { [SETTINGS_FILE]: settingsFile(run), ...(connection && { [MCP_FILE]: mcpFile(connection) }) },
    // Otherwise left-arrow moves the conversation into a daemon that other sessions share, and that a stop would end.
    variables: { CLAUDE_CODE_DISABLE_AGENT_VIEW: "1" },
  };
}

const project = z.object({ hasTrustDialogAccepted: z.boolean().catch(false), mcpServers: serverTable });
const configuration = z.object({ mcpServers: serverTable, projects: z.record(z.string(), project).catch({}) });

function userFile(context: LaunchContext): string {
  return join(context.environment.CLAUDE_CONFIG_DIR || homeOf(context), ".claude.json");
}

function transcriptFolder(context: LaunchContext): string {
  return join(claudeHome(context), "projects");
}

function projectKeys(folder: string): string[] {
  return coveringFolders(folder).map((path) => path.replaceAll(sep, "/"));
}

function isTrusted(context: LaunchContext): boolean {
  const { projects } = readUserFile(userFile(context), configuration);
  return projectKeys(context.folder).some((key) => projects[key]?.hasTrustDialogAccepted);
}

function userServers(context: LaunchContext): UserServer[] {
  const file = userFile(context);
  const { mcpServers, projects } = readUserFile(file, configuration);
  return [
    ...serversOf(file, mcpServers),
    ...projectKeys(context.folder).flatMap((key) => serversOf(file, projects[key]?.mcpServers)),
    ...ancestry(context.folder).flatMap((folder) => serversIn(join(folder, ".mcp.json"))),
  ];
}

export const claude: Adapter = {
  agent: "claude",
  modelOptions: { model: ["--model"], effort: ["--effort"], effortArguments: (effort) => ["--effort", effort] },
  installLine: "npm install -g @anthropic-ai/claude-code",
  version: { pattern: /^(\d+\.\d+\.\d+)\S* \(Claude Code\)/m, minimum: "2.1.296", updateLine: "claude update" },
  childVariables: new RegExp(`^(${CHILD_VARIABLES.join("|")})$`),
  modes,
  terminal: {
    ...INPUT_BOX_RULES,
    inputMark: "❯",
    // It shows its model a paste of 4 lines, or of about 800 characters, as quoted material and not as the user's words.
    needsShortPastes: true,
    takesMessagesMidTurn: true,
    hasHooks: true,
    conversationPattern: idFieldPattern("session_id"),
  },
  readPermissionHook,
  userServers,
  isTrusted,
  whyUnconnected: (context) => nameClash(userServers(context)),
  resultBytes: WHOLE_RESULT_CHARACTERS,
  invocation,
  cloudInvocation: (message, userArguments) => ({ args: [...userArguments, `--cloud=${message}`] }),
  desktopLink: (message, folder) =>
    `claude://code/new?q=${encodeURIComponent(message)}&folder=${encodeURIComponent(folder)}`,
  transcriptFolder,
  conversation,
  openTranscript: (folder, conversationId) => new ClaudeTranscript(folder, conversationId),
};
