/** One program in a PTY, with its screen and its viewers. */
import { constants } from "node:os";
import { LIMITS } from "@handback/protocol/limits";
import { TYPING_REPORT_MILLISECONDS } from "@handback/protocol/sessions/vocabulary";
import { type IPty, spawn } from "@lydell/node-pty";
import { messageOf } from "../printable.ts";
import {
  type Exit,
  type ProgramToRun,
  SESSION_VARIABLE,
  SIGNALS_VARIABLE,
  type Size,
  type SpawnRequest,
} from "./contract.ts";
import { drainOnExit } from "./drain-on-exit.ts";
import { endProcesses } from "./end-processes.ts";
import { HeldPrompts, type PromptListener } from "./held-prompts.ts";
import { ProgramState, type StateListener } from "./program-state.ts";
import { Screen } from "./screen.ts";
import { startSideServer } from "./side-server.ts";
import { SignalFile } from "./signal-file.ts";
import { TerminalInput } from "./terminal-input.ts";
import type { Viewer } from "./viewer.ts";
import { Watchers } from "./watchers.ts";

const TERMINAL_NAME = "xterm-256color";
const FIRST_SIZE: Size = { columns: 120, rows: 36 };
/** Bounds a screen's memory, and is larger than any display. */
const LARGEST_SIZE: Size = { columns: 1000, rows: 500 };
/** A program that prints faster than the screen draws is made to wait. */
const BACKLOG_CHARACTERS = 1024 * 1024;
/** As shells report a death by signal. */
const SIGNAL_BASE = 128;
/** As shells report a program that could not be started. */
const CANNOT_RUN = 126;
/** A terminal sends these by itself, when it gains or loses the focus. */
const FOCUS_REPORTS = ["\x1b[I", "\x1b[O"];

function clamp(value: number, largest: number): number {
  return Math.min(Math.max(Math.trunc(value) || 0, 2), largest);
}

export type ProcessListener = StateListener & PromptListener & { typing(): void };

export class TerminalProcess {
  readonly screen: Screen;
  readonly state: ProgramState;
  readonly input: TerminalInput;
  readonly prompts: HeldPrompts;
  readonly viewers = new Set<Viewer>();
  readonly watchers = new Watchers({
    size: () => this.screen.size,
    resize: (size) => this.setSize(size),
    takesWheel: () => this.takesWheel(),
    write: (text) => this.write(text),
  });
  /** Settles when the last byte is drawn and nothing that the program started is left. */
  readonly ended: Promise<Exit>;
  private readonly signals: SignalFile | undefined;
  /** Undefined while the server of a program with no setup starts. */
  private pty: IPty | undefined;
  private how: Exit["how"] = "exited";
  private isRunning = false;
  private isFinishing = false;
  private toldOfTypingAt = Number.NEGATIVE_INFINITY;
  private ending: Promise<void> | undefined;

  constructor(
    private readonly request: SpawnRequest,
    privateFolder: string,
    private readonly listener: ProcessListener,
  ) {
    const { rules, setup, server } = request;
    this.prompts = new HeldPrompts(listener, rules.endsOwnPrompts);
    this.screen = new Screen(FIRST_SIZE, {
      answer: (text) => this.write(text),
      status: (status, whole) => {
        this.prompts.onStatus(status, whole);
        this.state.onStatus(status);
      },
      title: (title) => this.state.onTitle(title),
      output: (text) => {
        for (const viewer of this.viewers) viewer.output(text);
      },
      drawn: () => {
        this.state.onOutput();
        this.resumeOutput();
      },
    });
    this.state = new ProgramState(this.screen, rules, listener, () => this.watchers.endLoan());
    this.signals = rules.hasHooks ? new SignalFile(privateFolder, this.state) : undefined;
    this.input = new TerminalInput(this.screen, this.state, rules, {
      write: (text) => this.write(text),
      flushOutput: () => {
        this.resumeOutput();
        return Promise.all([this.screen.settle(), this.signals?.read()]);
      },
    });
    try {
      if (setup) this.open(setup, {});
      else if (!server) this.openProgram(request.args);
    } catch (error) {
      this.signals?.close();
      throw error;
    }
    this.ended = this.run();
  }

  /** A viewer's keys. */
  type(keys: string): void {
    this.prompts.onKeys();
    this.input.press(keys);
    if (FOCUS_REPORTS.includes(keys)) return;
    this.watchers.onKeys();
    if (performance.now() - this.toldOfTypingAt < TYPING_REPORT_MILLISECONDS) return;
    this.toldOfTypingAt = performance.now();
    this.listener.typing();
  }

  resize(size: Size): void {
    this.watchers.onResized();
    this.setSize(size);
  }

  removeViewer(viewer: Viewer): void {
    this.viewers.delete(viewer);
    this.watchers.leave(viewer);
  }

  /** Lets the program go on printing, unless it still has to wait. */
  resumeOutput(): void {
    if (this.isRunning && !this.mustWait()) this.pty?.resume();
  }

  async stop(how: "stopped" | "lost"): Promise<void> {
    if (!this.ending) this.how = how;
    await this.endEverything();
    await this.ended;
  }

  private setSize(wanted: Size): void {
    const size = { columns: clamp(wanted.columns, LARGEST_SIZE.columns), rows: clamp(wanted.rows, LARGEST_SIZE.rows) };
    const current = this.screen.size;
    if (this.isFinishing || (size.columns === current.columns && size.rows === current.rows)) return;
    this.screen.resize(size);
    if (this.isRunning) this.pty?.resize(size.columns, size.rows);
    for (const viewer of this.viewers) viewer.redraw();
  }

  /** Only an agent has an input box, and it shows none while it shows a dialog. */
  private takesWheel(): boolean {
    const { isRunning, screen, state, input, request } = this;
    if (!isRunning || !screen.takesWheel || input.isSubmitting || state.status?.state === "blocked") return false;
    return screen.inputBox(request.rules) !== undefined;
  }

  private mustWait(): boolean {
    if (this.screen.backlog > BACKLOG_CHARACTERS) return true;
    // The screen decides whether Enter is safe, so while a message is typed no viewer may delay a dialog's output.
    return !this.input.isSubmitting && [...this.viewers].some(({ isPausing }) => isPausing);
  }

  private endEverything(): Promise<void> {
    this.ending ??= endProcesses(this.request.id, this.pty?.pid).catch((error: unknown) => {
      console.error(error);
      if (this.isRunning) this.pty?.kill("SIGKILL");
    });
    return this.ending;
  }

  private write(text: string): void {
    if (this.isRunning) this.pty?.write(text);
  }

  private environmentWith(variables: Record<string, string>): Record<string, string> {
    return { ...this.request.environment, ...variables, [SESSION_VARIABLE]: this.request.id };
  }

  private open({ program, args }: ProgramToRun, variables: Record<string, string>): void {
    const pty = spawn(program, args, {
      name: TERMINAL_NAME,
      cols: this.screen.size.columns,
      rows: this.screen.size.rows,
      cwd: this.request.folder,
      env: this.environmentWith(variables),
    });
    drainOnExit(pty);
    pty.onData((output) => {
      this.screen.write(output);
      if (this.mustWait()) pty.pause();
    });
    this.pty = pty;
    this.isRunning = true;
  }

  private openProgram(args: string[]): void {
    const signals = this.signals && { [SIGNALS_VARIABLE]: this.signals.path };
    this.open({ program: this.request.program, args }, { ...this.request.variables, ...signals });
    this.state.begin(this.request.asksTrust);
  }

  /** Gives the arguments to start the program with. A screen is of no use without its server, so it ends with it. */
  private async startServer(): Promise<string[]> {
    const { program, args, server, folder, variables } = this.request;
    if (!server) return args;
    // A PTY would have set these two.
    const place = { cwd: folder, env: this.environmentWith({ ...variables, TERM: TERMINAL_NAME, PWD: folder }) };
    const isListening = await startSideServer(program, server, place, () => void this.endEverything());
    return isListening ? server.screenArgs : args;
  }

  /** The exit code, once all the output is drawn. */
  private async exitOfPty(): Promise<number> {
    const { exitCode, signal } = await new Promise<{ exitCode: number; signal?: number }>((resolve) => {
      this.pty?.onExit(resolve);
    });
    this.isRunning = false;
    await this.screen.settle();
    return signal ? SIGNAL_BASE + signal : exitCode;
  }

  private async run(): Promise<Exit> {
    const { setup, server } = this.request;
    if (!setup && !server) return this.finish({ exitCode: await this.exitOfPty() });
    if (setup) {
      const exitCode = await this.exitOfPty();
      if (exitCode !== 0 || this.ending) return this.finish({ exitCode, isOfSetup: true });
    }
    try {
      const args = await this.startServer();
      if (this.ending) return this.finish({ exitCode: SIGNAL_BASE + constants.signals.SIGTERM });
      this.openProgram(args);
    } catch (error) {
      this.screen.write(`\r\n${messageOf(error)}`);
      return this.finish({ exitCode: CANNOT_RUN });
    }
    return this.finish({ exitCode: await this.exitOfPty() });
  }

  private async finish(outcome: Pick<Exit, "exitCode" | "isOfSetup">): Promise<Exit> {
    this.isFinishing = true;
    this.state.end();
    this.prompts.releaseAll();
    await Promise.all([this.screen.settle(), this.endEverything(), this.signals?.read()]);
    this.signals?.close();
    const lastOutput = this.screen.text().slice(-LIMITS.lastOutput);
    for (const viewer of this.viewers) viewer.end();
    this.screen.dispose();
    const { conversationId, workingTime } = this.state;
    return { how: this.how, ...outcome, lastOutput, conversationId, workingMilliseconds: workingTime.read() };
  }
}
