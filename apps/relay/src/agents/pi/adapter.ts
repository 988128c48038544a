/** Launches Pi, connected to Handback by an extension for this run only, and reads its own configuration. */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import type { Adapter, Invocation, LaunchContext, RunDetails, UserServer } from "../adapter.ts";
import { INPUT_BOX_RULES, idFieldPattern, REVIEW_TOOL, SERVER_NAME } from "../adapter.ts";
import { NEVER_ASKS } from "../autonomy.ts";
import { deliverToExtension } from "../extension-messages.ts";
import { ancestry, homeOf, nameClash, readUserFile, serversIn } from "../user-files.ts";
import { conversation } from "./conversation.ts";
import { EXTENSION_FILE, extensionFiles } from "./extension.ts";
import { openTranscript } from "./transcript.ts";

const INSTALL_LINE = "npm install -g @earendil-works/pi-coding-agent";

/** The folder's own extensions and instructions are the author's work, so they are not loaded. */
const READ_ONLY = [
  "--tools",
  `read,grep,find,ls,mcp__${SERVER_NAME}__${REVIEW_TOOL}`,
  "--no-approve",
  "--no-context-files",
];

function invocation(run: RunDetails): Invocation {
  const { firstMessage, privateFolder } = run;
  return {
    args: [
      ...run.userArguments,
      ...(run.isReviewer ? READ_ONLY : []),
      ...["-e", join(privateFolder, EXTENSION_FILE)],
      ...["--session-id", run.conversationId],
      ...["--name", run.conversationName],
      ...(firstMessage ? ["--", firstMessage] : []),
    ],
    files: extensionFiles(run),
  };
}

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

function transcriptFolder(context: LaunchContext): string {
  const chosen =
    context.environment.PI_CODING_AGENT_SESSION_DIR ||
    readUserFile(join(context.folder, ".pi", "settings.json"), settings).sessionDir ||
    userSettings(context).sessionDir;
  return chosen ? asPath(context, chosen) : join(piHome(context), "sessions");
}

/** A folder that the user has declined is not asked about again either. */
function isTrusted(context: LaunchContext): boolean {
  const folders = ancestry(context.folder);
  const resources = [
    ...RESOURCES.map((name) => join(context.folder, ".pi", name)),
    ...folders.filter((folder) => folder !== homeOf(context)).map((folder) => join(folder, ".agents", "skills")),
  ];
  if (!resources.some(existsSync) || userSettings(context).defaultProjectTrust !== "ask") return true;
  const decided = readUserFile(join(piHome(context), "trust.json"), decisions);
  return folders.some((folder) => typeof decided[folder] === "boolean");
}

function userServers(context: LaunchContext): UserServer[] {
  return [join(piHome(context), "mcp.json"), join(context.folder, ".pi", "mcp.json")].flatMap(serversIn);
}

export const pi: Adapter = {
  agent: "pi",
  modelOptions: {
    provider: ["--provider"],
    model: ["--model"],
    effort: ["--thinking"],
    effortArguments: (effort) => ["--thinking", effort],
  },
  installLine: INSTALL_LINE,
  version: { pattern: /^(\d+\.\d+\.\d+)$/m, minimum: "1.1.0", updateLine: `${INSTALL_LINE}@latest` },
  childVariables: /^PI_(CODING_AGENT|SESSION_ID|SESSION_FILE|PROVIDER|MODEL|REASONING_LEVEL)$/,
  modes: { predict: () => NEVER_ASKS },
  terminal: {
    ...INPUT_BOX_RULES,
    inputMark: "",
    hasHooks: true,
    isInterruptedByEscape: true,
    conversationPattern: idFieldPattern("sessionId"),
  },
  userServers,
  isTrusted,
  whyUnconnected: (context) => nameClash(userServers(context)),
  // Above 20 KB it removes the middle.
  resultBytes: 19_000,
  invocation,
  deliverMessage: deliverToExtension,
  transcriptFolder,
  conversation,
  openTranscript,
};
