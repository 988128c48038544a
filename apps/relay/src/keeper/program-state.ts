/** What a program is doing, from what it says and what it shows, and so whether it would take a message. */
import type { Obstacle, ProgramStatus, TerminalRules } from "./contract.ts";
import { compile } from "./message.ts";
import type { Screen } from "./screen.ts";
import { Stopwatch } from "./stopwatch.ts";

/** A program with no signal of its own has finished starting when its screen stays the same for this long. */
const STILL_MILLISECONDS = 1500;
/** A CLI with no signal of its own works while its screen keeps changing for this long around an empty input box. */
const BUSY_MILLISECONDS = 3000;
/** How soon after output the screen is looked at. It bounds what a flood of output costs. */
const CHECK_MILLISECONDS = 100;

const IDLE: ProgramStatus = { state: "idle" };
const WORKING: ProgramStatus = { state: "working" };
const ASKING_TRUST: ProgramStatus = { state: "blocked", kind: "trust" };

export interface StateListener {
  status(status: ProgramStatus): void;
  conversation(conversationId: string): void;
}

export class ProgramState {
  conversationId: string | undefined;
  status: ProgramStatus | undefined;
  /** By the monotonic clock. */
  statusSince = 0;
  readonly workingTime = new Stopwatch();
  private phase: "setup" | "running" | "ended" = "setup";
  private reported: ProgramStatus | undefined;
  private trust: "unanswered" | "maybe answered" | "settled" = "settled";
  private shown = "";
  private hasOwnStatus = false;
  private hasDrawn = false;
  private isStill = false;
  private hasLeftInputBox = false;
  private changingSince: number | undefined;
  private nextCheck: NodeJS.Timeout | undefined;
  private stillness: NodeJS.Timeout | undefined;

  constructor(
    private readonly screen: Screen,
    private readonly rules: TerminalRules,
    private readonly listener: StateListener,
    /** The screen is still, and lacks what would tell the program's state. A narrow terminal may have cut that off. */
    private readonly onUnreadable: () => void,
  ) {}

  /** The setup is over, and the program itself starts. */
  begin(asksTrust: boolean): void {
    this.phase = "running";
    this.shown = this.screen.visibleText();
    if (asksTrust) this.trust = "unanswered";
    this.publish();
  }

  end(): void {
    this.phase = "ended";
    this.workingTime.set(false);
    clearTimeout(this.nextCheck);
    clearTimeout(this.stillness);
  }

  onStatus(status: ProgramStatus): void {
    if (this.phase !== "running") return;
    this.reported = status;
    this.hasOwnStatus = true;
    // A prompt may be drawn before its hook has run, and then be answered with no other change of the screen.
    this.hasLeftInputBox = this.input() === undefined;
    if (status.state === "working") this.trust = "settled";
    this.restartStillness();
    this.publish();
  }

  onTitle(title: string): void {
    if (this.rules.isTitledByConversation) this.findConversationIn(title);
  }

  findConversationIn(text: string): void {
    const [, conversationId] = compile(this.rules.conversationPattern).exec(text) ?? [];
    if (!conversationId || conversationId === this.conversationId) return;
    this.conversationId = conversationId;
    this.listener.conversation(conversationId);
  }

  onKeys(): void {
    if (this.trust === "unanswered") this.trust = "maybe answered";
    this.restartStillness();
  }

  onOutput(): void {
    if (this.phase === "running") this.nextCheck ??= setTimeout(() => this.checkScreen(), CHECK_MILLISECONDS);
  }

  /** Tells a new relay the conversation and the status. */
  resend(): void {
    if (this.conversationId) this.listener.conversation(this.conversationId);
    if (this.status) this.listener.status(this.status);
  }

  /** Why the program's status forbids a message. `obstacle` checks the screen too. */
  statusObstacle(): Obstacle | null {
    if (this.phase === "ended") return "ended";
    if (!this.status) return "not_ready";
    const { state, kind } = this.status;
    // A refused sign-in leaves the input box open. A dialog for signing in shows on the screen, as any other does.
    if (state === "blocked" && kind === "auth") return null;
    if (state === "blocked") return kind === "permission" || kind === "trust" ? kind : "dialog";
    return state === "working" ? "working" : null;
  }

  /** A status can lag, and some dialogs have none, so an empty input box must be there to see as well. */
  obstacle(mayWork = false): Obstacle | null {
    const obstacle = this.statusObstacle();
    return obstacle === null || (mayWork && obstacle === "working") ? this.screenObstacle() : obstacle;
  }

  screenObstacle(): Obstacle | null {
    if (this.rules.inputMark === undefined) return this.screen.takesPastes || this.isStill ? null : "not_ready";
    const input = this.input();
    if (input === undefined) return "dialog";
    if (input !== "") return "half_typed";
    return this.screen.takesPastes && (this.hasOwnStatus || this.isStill) ? null : "not_ready";
  }

  get isInputEmpty(): boolean {
    return this.input() === "";
  }

  /** What the input box holds. Undefined unless it has the focus. */
  private input(): string | undefined {
    const { inputMark = "" } = this.rules;
    const rows = this.screen.inputBox(this.rules)?.rows;
    if (!rows?.[0]?.startsWith(inputMark) && !(rows?.length === 1 && inputMark === "")) return undefined;
    // A dialog between two borders begins with an empty row.
    if (rows.length > 1 && rows[0] === "") return undefined;
    return rows.join("\n").slice(inputMark.length).replace(/^\s/, "");
  }

  private checkScreen(): void {
    this.nextCheck = undefined;
    const shown = this.screen.visibleText();
    if (shown === this.shown) return;
    this.shown = shown;
    this.hasDrawn = true;
    this.restartStillness();
    if (!this.hasOwnStatus && this.reported === IDLE) this.noticeWork();
    if (this.rules.idleWords === undefined || this.reported?.state !== "blocked") return;
    // No hook tells that a prompt was answered, but the input box comes back.
    if (this.input() === undefined) this.hasLeftInputBox = true;
    else if (this.hasLeftInputBox) this.onStatus(WORKING);
  }

  /** Otherwise an older CLI would pass for idle, and so for quiet, all through its later turns. */
  private noticeWork(): void {
    const now = performance.now();
    const isUnprompted = this.rules.inputMark !== undefined && this.isInputEmpty;
    this.changingSince = isUnprompted ? (this.changingSince ?? now) : undefined;
    if (now - (this.changingSince ?? now) < BUSY_MILLISECONDS) return;
    this.reported = WORKING;
    this.publish();
  }

  private restartStillness(): void {
    this.isStill = false;
    clearTimeout(this.stillness);
    if (this.phase === "running") this.stillness = setTimeout(() => this.becomeStill(), STILL_MILLISECONDS);
  }

  private becomeStill(): void {
    if (!this.hasDrawn || this.shown === "") return;
    this.isStill = true;
    this.changingSince = undefined;
    if (!this.hasOwnStatus && this.reported === WORKING) {
      this.reported = IDLE;
      this.publish();
    }
    const { inputMark, idleWords } = this.rules;
    if (inputMark !== undefined && this.input() === undefined) {
      this.hasLeftInputBox = true;
      if (this.status?.state !== "blocked") this.onUnreadable();
      return;
    }
    if (this.trust === "maybe answered") this.trust = "settled";
    if (idleWords === undefined) this.reported ??= IDLE;
    else if (this.screen.inputBox(this.rules)?.footer.includes(idleWords)) this.reported = IDLE;
    else if (!this.reported || this.reported.state === "working") this.onUnreadable();
    this.publish();
  }

  private publish(): void {
    const status = this.trust === "settled" ? this.reported : ASKING_TRUST;
    if (!status || (status.state === this.status?.state && status.kind === this.status.kind)) return;
    this.status = status;
    this.statusSince = performance.now();
    this.workingTime.set(status.state === "working");
    this.listener.status(status);
  }
}
