/** What the keeper and its clients say to each other. A keeper may outlive an upgrade, so changes must be additions. */
import type { Prompt, PromptAnswer } from "@handback/protocol/sessions/prompts";

export const KEEPER_VERSION = 2;

/** On the MCP port, for a CLI's permission hook. A session's key can raise a prompt there, and never answer one. */
export const PROMPT_PATH = "/prompt";

/** Set in every launched process, to the id of the command that launched it. */
export const SESSION_VARIABLE = "HANDBACK_SESSION";

/** Names a private file that a program's hooks append lines to: a status as in OSC 7501, or JSON with a session's id. */
export const SIGNALS_VARIABLE = "HANDBACK_SIGNALS";

/** How to read one program's terminal. */
export interface TerminalRules {
  /** What the first row of its input box begins with. Left out for a shell, which draws no box. */
  inputMark?: string;
  /** It would show its model a long paste as quoted material, and not as the user's words. */
  needsShortPastes?: boolean;
  /** It gets a file for signals. */
  hasHooks?: boolean;
  /** For a program whose hooks miss some ends of a turn: words below its input box that show only while it is idle. */
  idleWords?: string;
  /** Its title is its conversation's id, or the start of that. */
  isTitledByConversation?: boolean;
}

export interface Command {
  program: string;
  args: string[];
}

export interface Size {
  columns: number;
  rows: number;
}

export interface SpawnRequest extends Command {
  /** The id of the command that asks. It names the process from then on. */
  id: string;
  folder: string;
  environment: Record<string, string>;
  /** Opens the MCP port to this process for as long as it lives. */
  key: string;
  /** Contents by name, for the process's private folder. */
  files: Record<string, string>;
  /** Added to the program's environment, and not to its setup's. */
  variables?: Record<string, string>;
  /** Runs first, in the same terminal. If it fails, the program never starts. */
  setup?: Command;
  rules?: TerminalRules;
  /** The program will open by asking whether to trust the folder. */
  asksTrust?: boolean;
}

/** Why a message was not submitted. Only `unconfirmed` can leave its text in the terminal. */
export type Obstacle =
  "permission" | "trust" | "dialog" | "half_typed" | "working" | "not_ready" | "unconfirmed" | "ended";

export interface Output {
  /** Oldest first. */
  lines: string[];
  hasOlder: boolean;
  /** The program scrolls by itself, so there are only the lines that it shows, however much came before. */
  isFullScreen: boolean;
}

/** What a program last said of itself through OSC 7501 or its hooks. The keeper adds `blocked` by `trust`. */
export interface ProgramStatus {
  state: string;
  kind?: string;
}

export const EXIT_FORMAT_VERSION = 1;

export interface Exit {
  how: "exited" | "stopped" | "lost";
  exitCode: number;
  lastOutput: string;
  /** The code and the output are the setup's. */
  isOfSetup?: boolean;
  conversationId?: string;
}

export interface McpRequest {
  /** The process whose key the request carried. */
  id: string;
  headers: Record<string, string>;
  body: string;
}

export interface McpResponse {
  status: number;
  headers: Record<string, string>;
  body: string;
}

export interface KeeperMethods {
  /** Makes the caller the relay, and tells it the status of each process. */
  adopt(input: null): { version: number; mcpUrl: string; live: string[] };
  list(input: null): string[];
  /** Does nothing for an id that it has seen before. */
  spawn(request: SpawnRequest): void;
  /** Returns once everything that the process started is gone. */
  stop(input: { id: string }): void;
  /**
   * Submits the text as one message and returns null, or says why not. A program that is working or starting is
   * waited for, for as long as `patienceMilliseconds`. Nothing is typed after the call has ended or been cancelled.
   */
  send(input: { id: string; text: string; patienceMilliseconds?: number }): Obstacle | null;
  /** Null once a first prompt could be sent. It waits a minute at most, and not at all for an answer about trust. */
  awaitReady(input: { id: string; patienceMilliseconds?: number }): Obstacle | null;
  /** Refuses unless that very prompt still waits. Nothing is typed. */
  answerPrompt(input: { id: string; promptId: string; answer: PromptAnswer }): void;
  /** Types Ctrl-C. */
  interrupt(input: { id: string }): void;
  /** The last lines as plain text. */
  read(input: { id: string; lines: number }): Output;
  /**
   * Makes this connection a viewer of one terminal. The methods below then refer to it. With `takesBytes`, output comes
   * as the connection's bytes, in UTF-8. An older keeper calls `output` all the same.
   */
  watch(input: { id: string; size?: Size; takesBytes?: boolean }): void;
  drawn(input: { amount: number }): void;
  type(input: { text: string }): void;
  resize(size: Size): void;
}

/** What the keeper calls on the relay. */
export interface RelayMethods {
  status(input: { id: string; status: ProgramStatus }): void;
  /** The id that resumes what the program now works in. */
  conversation(input: { id: string; conversationId: string }): void;
  /** All of the process's prompts that can be answered now. */
  prompts(input: { id: string; prompts: Prompt[] }): void;
  /** The exit is in its file by now, and stays there until the relay removes it. */
  exited(input: { id: string }): void;
  mcp(request: McpRequest): McpResponse;
}

/** What the keeper calls on a viewer. */
export interface ViewerMethods {
  reset(size: Size): void;
  output(input: { text: string }): void;
  ended(input: null): void;
}
