/** All that the relay needs to know of one agent's CLI. An adapter reads the user's configuration and never writes it. */

import type { EventContent } from "@handback/protocol/conversation/events";
import type { FactOf } from "@handback/protocol/link/facts";
import type { PromptAnswer } from "@handback/protocol/sessions/prompts";
import type { Usage } from "@handback/protocol/sessions/usage";
import type { ModelFault } from "@handback/protocol/sessions/vocabulary";
import type { Effort } from "@handback/protocol/tasks/models";
import type { Agent, Program } from "@handback/protocol/tasks/vocabulary";
import type { KeeperPeer } from "../keeper/client.ts";
import type { Obstacle, SideServer, TerminalRules } from "../keeper/contract.ts";
import type { Autonomy } from "./autonomy.ts";

export type Environment = Record<string, string>;

/** The name under which a launched agent knows Handback's MCP server. */
export const SERVER_NAME = "handback";
export const REVIEW_TOOL = "finish_review";
/** Covers a wait for a restarting relay and then for the user's answer, which a CLI's own minute does not. */
export const TOOL_MILLISECONDS = 180_000;
/** What the model is told of a prompt that was denied in the Inbox. */
export const DENIED = "The user denied this. Do not try to do the same in another way.";

/** How the input boxes of all the agents' CLIs look and behave. */
export const INPUT_BOX_RULES: TerminalRules = {
  inputBorder: "──",
  // A shell command, a slash command, a file's name, or a word that quits.
  commandPattern: /^[\s\p{Format}]*[!/@]|^(?:exit|quit|:w?q!?)$/u.source,
  // Enter would pick a completion, or begin a new line.
  openWordPattern: /[@#$/\\:]/u.source,
  placeholderPattern: /\[(?:pasted?|\.\.\.truncated) [^\]]*\]/u.source,
};

/** The `conversationPattern` for hooks that append JSON with the conversation's id in this field. */
export function idFieldPattern(field: string): string {
  return `"${field}": ?"([0-9a-f-]{36})"`;
}

/** Where a program is launched, and with which variables. */
export interface LaunchContext {
  /** A real path. */
  folder: string;
  environment: Environment;
}

export interface UserServer {
  name: string;
  /** The file that defines it. */
  file: string;
}

export interface Connection {
  mcpUrl: string;
  /** Goes in a file or a variable, never in an argument. */
  key: string;
}

export interface RunDetails {
  context: LaunchContext;
  /** Resumed if the CLI has a record of it, and begun otherwise. The keeper tells when the CLI goes by another id. */
  conversationId: string;
  conversationName: string;
  /** Handback's own words. Anyone else's go through the keeper's `send`. */
  firstMessage?: string;
  /** Left out for a session that starts unconnected. */
  connection?: Connection;
  /** Where the invocation's files will be. */
  privateFolder: string;
  /** Holds what people attach, now or later. The agent reads it without a prompt. */
  filesFolder?: string;
  /** From the user's `agents.NAME.args`, with the options for the model and effort that the launch chose. */
  userArguments: string[];
  /** The agent can then read its folder and the private one, call `REVIEW_TOOL`, and do nothing else. */
  isReviewer?: boolean;
}

export interface Invocation {
  args: string[];
  /** Contents by name. */
  files?: Record<string, string>;
  /** Contents by relative path. The program must also work without them. */
  nestedFiles?: Record<string, string>;
  /** Added to the user's environment. */
  variables?: Environment;
  server?: SideServer;
}

export type Tokens = Omit<Usage, "workingMilliseconds">;

export interface Reading extends Pick<FactOf<"environment">, "model" | "servers"> {
  tokens: Tokens;
  /** If the conversation ends in an error from the model's service. */
  fault?: ModelFault | undefined;
  /** All that the CLI recorded of that error, as JSON. It may say when a limit resets. */
  faultText?: string | undefined;
}

export interface Transcript {
  /** The whole conversation so far, reading only what is new. Undefined while there is none. One call at a time. */
  read(): Promise<Reading | undefined>;
}

/** How a CLI's file of JSON rows becomes a conversation's events. */
export interface ConversationFormat {
  /** The file's path. Undefined while there is none. */
  find(transcriptFolder: string, conversationId: string): string | undefined;
  /** It gets one row at a time, in any order. Only the kinds that it knows give events: others hold whole prompts. */
  readRow(row: unknown): EventContent[];
}

/** One call of a CLI's permission hook, or one request of its server. */
export interface HookCall {
  /** A `Prompt` without its id, not yet validated. */
  asked: object;
  reply(answer: PromptAnswer): object;
}

/** A prompt that a CLI shows in its terminal and lets another program answer. */
export interface OpenPrompt extends Pick<HookCall, "asked"> {
  answer(answer: PromptAnswer): Promise<void>;
}

export interface PromptWatch {
  privateFolder: string;
  /** Takes all the open prompts at each change. A prompt is the same object for as long as it is open. */
  show(prompts: OpenPrompt[]): void;
  onFault(error: unknown): void;
  signal: AbortSignal;
}

/**
 * For a CLI that can drop a message that it has taken. `held` says that the model has yet to get it, and the route must be
 * asked again until it says `read`.
 */
export type DeliveryOutcome = Obstacle | "no_route" | "held" | "read" | null;

/** One try at giving a running CLI a message without keys. */
export interface MessageDelivery {
  /** The keeper's id of the process. */
  id: string;
  messageId: string;
  /** As its sender wrote it, so it may begin with `!` or `/`. */
  text: string;
  keeper: KeeperPeer;
  privateFolder: string;
  conversationId: string;
  signal: AbortSignal;
}

/** A mode that a CLI wrote in its record of a conversation, and when by this computer's clock. */
export interface RecordedMode {
  autonomy: Autonomy;
  at: number;
}

/** Tells how much a program may do without asking a person. */
export interface ModeReader {
  /** For a launch there, from the user's arguments and the CLI's own settings. */
  predict(context: LaunchContext, userArguments: string[]): Autonomy;
  /** From the text under the input box, for a CLI that shows its mode there. */
  readStatusLine?(text: string): Autonomy | undefined;
  /** The last mode in the CLI's record of the conversation. */
  readRecord?(transcriptFolder: string, conversationId: string): Promise<RecordedMode | undefined>;
}

/** Whatever a session can run: an agent's CLI or the user's shell. */
export interface ProgramAdapter {
  /** For an agent, also the program's usual name. */
  agent: Program;
  modes: ModeReader;
  /** How the keeper reads its terminal. */
  terminal: TerminalRules;
  /** Whether it would start there without asking the user to trust the folder. */
  isTrusted(context: LaunchContext): boolean;
  /** Why it cannot be connected to Handback there, and how to mend that. Undefined if it can. */
  whyUnconnected(context: LaunchContext): string | undefined;
  /** The longest result of a tool that its model gets whole. A longer one is given in parts. */
  resultBytes: number;
  invocation(run: RunDetails): Invocation;
  /**
   * For a CLI that has a safe way to take a message without keys, idle or mid-turn. Null says that the CLI has taken this
   * `messageId`, now or at an earlier try by any relay. An obstacle says that it has not and will not, unless it is asked
   * again. After `no_route` the keeper types the message. If it throws, it is asked again, and nothing is typed.
   */
  deliverMessage?(delivery: MessageDelivery): Promise<DeliveryOutcome>;
  /** For a CLI that tells other programs of its prompts. It is called when a dialog opens, and lasts until `signal` fires. */
  followPrompts?(watch: PromptWatch): Promise<void>;
  /** For a CLI whose permission hook calls the keeper. Undefined for a prompt that only the terminal can answer. */
  readPermissionHook?(body: string): HookCall | undefined;
}

/** The names of the options that only choose a model or its effort. A reviewer gets no others of the user's arguments. */
export interface ModelOptions {
  provider?: string[];
  /** A launch uses the first. */
  model: [string, ...string[]];
  effort: string[];
  effortArguments(effort: Effort): string[];
}

export interface Adapter extends ProgramAdapter {
  agent: Agent;
  modelOptions: ModelOptions;
  /** For a CLI that cannot be told to ignore a folder's hooks: a file there that has some. */
  findFolderHooks?(context: LaunchContext): string | undefined;
  /** A line that installs the CLI. */
  installLine: string;
  version: {
    /** Finds it in what `--version` prints. */
    pattern: RegExp;
    /** The oldest that takes Handback's arguments and tells its status. */
    minimum: string;
    updateLine: string;
  };
  /** Matches the variables that the CLI sets for its children, and none that a user sets for the CLI. */
  childVariables: RegExp;
  /** The MCP servers that the user has given the CLI there. */
  userServers(context: LaunchContext): UserServer[];
  /** Starts a session in the vendor's cloud, if there is one. */
  cloudInvocation?(message: string, userArguments: string[]): Invocation;
  /** Opens the desktop app, if there is one, in that folder with the message ready to send. */
  desktopLink?(message: string, folder: string): string;
  transcriptFolder(context: LaunchContext): string;
  openTranscript(transcriptFolder: string, conversationId: string): Transcript;
  conversation: ConversationFormat;
}
