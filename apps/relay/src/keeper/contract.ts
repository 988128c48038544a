/**
 * The calls between the keeper and its clients. A keeper outlives an upgrade and then serves the new relay, so a change
 * may add a field or a call, but must not rename one or give it another meaning.
 */
import type { Prompt, PromptAnswer } from "@handback/protocol/sessions/prompts";

/** A relay refuses a keeper with a higher version, which may make calls that the relay does not know. */
export const KEEPER_VERSION = 3;

/** On the MCP port, for a CLI's permission hook. A session's key can raise a prompt there, and never answer one. */
export const PROMPT_PATH = "/prompt";

/** Set in every launched process, to the id of the command that launched it. */
export const SESSION_VARIABLE = "HANDBACK_SESSION";

/** Names a private file that a program's hooks append lines to: a status as in OSC 7501, or a conversation's id. */
export const SIGNALS_VARIABLE = "HANDBACK_SIGNALS";

/** All that the keeper knows of a program, from its adapter. Patterns are regular expressions, used with the flags `iu`. */
export interface TerminalRules {
  /** What the first row of its input box begins with. Left out for a shell, which draws no box. */
  inputMark?: string;
  /** What the rows above and below its input box begin with. */
  inputBorder?: string;
  /** Matches a text that the program would run as a command. The keeper puts a word before such a message. */
  commandPattern?: string;
  /** Matches a last word after which Enter would not submit. The keeper puts a space after such a message. */
  openWordPattern?: string;
  /** Matches what the input box shows in place of a long paste. */
  placeholderPattern?: string;
  /** A message is pasted in short pieces, of one line at most. */
  needsShortPastes?: boolean;
  /**
   * It queues a message that is submitted while it works. While its input box holds text, the box keeps the focus even
   * if a dialog opens, so Enter submits that text and answers nothing.
   */
  takesMessagesMidTurn?: boolean;
  /** The program gets a file for signals. */
  hasHooks?: boolean;
  /** It calls for a prompt only while the dialog shows, and ends the call when that is answered in the terminal. */
  endsOwnPrompts?: boolean;
  /** For a program whose hooks miss some ends of a turn: words below its input box that show only while it is idle. */
  idleWords?: string;
  /** Ctrl-C only clears its input box, so its turn is interrupted with Esc. */
  isInterruptedByEscape?: boolean;
  /** For a program that takes two presses of Esc to end its turn: the words below its input box that ask for the second. */
  secondEscapeWords?: string;
  /** Its first group is the conversation's id, in a line of the file for signals. */
  conversationPattern?: string;
  /** `conversationPattern` is matched against the terminal's title too. */
  isTitledByConversation?: boolean;
}

export interface ProgramToRun {
  program: string;
  args: string[];
}

export interface Size {
  columns: number;
  rows: number;
}

/** A server that the program's screen connects to, run by the same program with the same folder and variables. */
export interface SideServer {
  args: string[];
  /** The server links this path to its socket, which it keeps out of its sandbox's reach. A bare socket here is not used. */
  link: string;
  /** The program's arguments once the server listens. */
  screenArgs: string[];
}

export interface SpawnRequest extends ProgramToRun {
  /** The id of the command that asks. It names the process from then on. */
  id: string;
  folder: string;
  environment: Record<string, string>;
  /** Opens the MCP port to this process for as long as it lives. */
  key: string;
  /** Contents by name, for the process's private folder. */
  files: Record<string, string>;
  /** Contents by path, for folders within the private one. A keeper that 0.1.0 started leaves them out. */
  nestedFiles?: Record<string, string>;
  /** Added to the program's environment, and not to its setup's. */
  variables: Record<string, string>;
  /** Runs first, in the same terminal. If it fails, the program never starts. */
  setup?: ProgramToRun;
  /** Starts after the setup. If it cannot, or the keeper is one that 0.1.0 started, the program runs alone with `args`. */
  server?: SideServer;
  rules: TerminalRules;
  /** The program will open by asking whether to trust the folder. */
  asksTrust: boolean;
}

/** Why a message was not submitted. Only `unconfirmed` and `pasted` can leave its text in the terminal. */
export type Obstacle =
  "pasted" | "permission" | "trust" | "dialog" | "half_typed" | "working" | "not_ready" | "unconfirmed" | "ended";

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
  workingMilliseconds?: number;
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
   * A `messageId` that it has submitted before is not typed again, except by a keeper that 0.1.0 started.
   * After `pasted`, the next call with that id finishes the message.
   * With `isMidTurn`, a program whose rules allow that is not waited for while it works.
   */
  send(input: {
    id: string;
    text: string;
    patienceMilliseconds?: number;
    messageId?: string;
    isMidTurn?: boolean;
  }): Obstacle | null;
  /** Interrupts a program that is working, or says why not. It presses no key at a dialog, or between turns. */
  endTurn(input: { id: string }): Obstacle | null;
  /** Null once a first prompt could be sent. It waits a minute at most, and not at all for an answer about trust. */
  awaitReady(input: { id: string }): Obstacle | null;
  /** Refuses unless that very prompt still waits. Nothing is typed. */
  answerPrompt(input: { id: string; promptId: string; answer: PromptAnswer }): void;
  /** Types Ctrl-C. */
  interrupt(input: { id: string }): void;
  /** The last lines as plain text. */
  read(input: { id: string; lines: number }): Output;
  /**
   * Makes this connection a viewer of one terminal. The methods below then refer to it. Output comes as the
   * connection's bytes, in UTF-8. A keeper that 0.1.0 started sends them only if `takesBytes` is set.
   */
  watch(input: { id: string; size?: Size; takesBytes: true }): void;
  drawn(input: { amount: number }): void;
  type(input: { text: string }): void;
  resize(size: Size): void;
  /** Lends this viewer the size while nobody types. Null gives it back. */
  fit(size: Size | null): void;
  /** Turns the wheel over a full-screen agent's history. Negative steps go back. */
  scroll(input: { steps: number }): void;
}

/** What the keeper calls on the relay. */
export interface RelayMethods {
  /** `workingMilliseconds` is how long the program has worked in all. A keeper that 0.1.0 started leaves it out. */
  status(input: { id: string; status: ProgramStatus; workingMilliseconds?: number }): void;
  /** A person is typing in its terminal. A keeper that 0.1.0 started never says so. */
  typing(input: { id: string }): void;
  /** The id that resumes what the program now works in. */
  conversation(input: { id: string; conversationId: string }): void;
  /** All of the process's prompts that can be answered now. */
  prompts(input: { id: string; prompts: Prompt[] }): void;
  /** The prompt in the body of a permission hook's call. Null if only the terminal can answer it. */
  readPrompt(input: { id: string; body: string }): Prompt | null;
  /** The reply to that call which gives this answer. Refuses an answer that does not fit the prompt. */
  encodeAnswer(input: { id: string; body: string; answer: PromptAnswer }): object;
  /** The exit is in its file by now, and stays there until the relay removes it. */
  exited(input: { id: string }): void;
  mcp(request: McpRequest): McpResponse;
}

/** What the keeper calls on a viewer. */
export interface ViewerMethods {
  reset(size: Size): void;
  ended(input: null): void;
}
