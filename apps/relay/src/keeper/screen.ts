/** A headless terminal: holds what a program has drawn, answers its queries and reads its status. */
import serialize from "@xterm/addon-serialize";
import headless, { type IBuffer, type IBufferLine } from "@xterm/headless";
import type { Output, ProgramStatus, Size, TerminalRules } from "./contract.ts";
import { OutputBatcher } from "./output-batcher.ts";
import { isPlain, withoutScrolledOutRows } from "./scrolled-out-rows.ts";
import { parseStatus, splitUnfinished, withoutQueries } from "./sequences.ts";

/** About 3 MB when full, at the usual width. */
const SCROLLBACK_LINES = 2000;
const STATUS_SEQUENCE = 7501;
const SGR_MOUSE_MODE = 1006;
/** Modes that the serialiser leaves out: the cursor's visibility, and the encoding of mouse reports. */
const EXTRA_MODES = [25, SGR_MOUSE_MODE];
/**
 * Each batch for viewers costs a message, a frame and two runs of the cipher. A larger one would often span two reads
 * of a socket, and be copied together at every hop. Nobody sees a delay this short.
 */
const VIEWER_BATCH = { characters: 16 * 1024, milliseconds: 4 };
/** Several times what the scrollback holds, so that most lines of a plain flood need no drawing. */
const PLAIN_BATCH = { characters: 1024 * 1024, milliseconds: 100 };

export interface ScreenListener {
  /** Bytes for the program. */
  answer(text: string): void;
  /** `whole` is the status as the program sent it, with its message. */
  status(status: ProgramStatus, whole: string): void;
  title(title: string): void;
  /** Output for viewers, given at the moment when `snapshot` begins to include it. */
  output(text: string): void;
  /** More of the output is on the screen. */
  drawn(): void;
}

export class Screen {
  /** Characters that wait for the terminal to draw them. */
  backlog = 0;
  private readonly terminal: headless.Terminal;
  private readonly serializer = new serialize.SerializeAddon();
  private readonly extraModes = new Map<number, string>();
  private unfinished = "";
  /** The backlog's text, oldest first. */
  private readonly undrawn: string[] = [];
  private readonly incoming = new OutputBatcher(VIEWER_BATCH, (text) => this.take(text));
  private readonly plain = new OutputBatcher(
    PLAIN_BATCH,
    (text) => this.draw(text),
    (text) => withoutScrolledOutRows(text, this.size, SCROLLBACK_LINES),
  );

  constructor(
    size: Size,
    private readonly listener: ScreenListener,
  ) {
    const options = { cols: size.columns, rows: size.rows, scrollback: SCROLLBACK_LINES };
    this.terminal = new headless.Terminal({ ...options, allowProposedApi: true, logLevel: "off" });
    this.terminal.loadAddon(this.serializer);
    this.terminal.onData((text) => listener.answer(text));
    this.terminal.onTitleChange((title) => listener.title(title));
    this.terminal.parser.registerOscHandler(STATUS_SEQUENCE, (data) => this.onStatus(data));
    for (const final of ["h", "l"]) {
      this.terminal.parser.registerCsiHandler({ prefix: "?", final }, (modes) => {
        for (const mode of EXTRA_MODES) if (modes.includes(mode)) this.extraModes.set(mode, `\x1b[?${mode}${final}`);
        return false;
      });
    }
  }

  get size(): Size {
    return { columns: this.terminal.cols, rows: this.terminal.rows };
  }

  /** Whether the program has asked to have pastes marked as such. */
  get takesPastes(): boolean {
    return this.terminal.modes.bracketedPasteMode;
  }

  /** Whether the program fills the screen, and has asked for mouse reports in SGR encoding. */
  get takesWheel(): boolean {
    const { buffer, modes } = this.terminal;
    const isEncoded = this.extraModes.get(SGR_MOUSE_MODE)?.endsWith("h") === true;
    return buffer.active.type === "alternate" && modes.mouseTrackingMode !== "none" && isEncoded;
  }

  write(output: string): void {
    this.incoming.add(output);
  }

  /** Waits until all that was written is drawn. */
  settle(): Promise<void> {
    this.incoming.flush();
    this.plain.flush();
    return new Promise((resolve) => this.terminal.write("\0", resolve));
  }

  resize({ columns, rows }: Size): void {
    this.terminal.resize(columns, rows);
  }

  /** Output that draws the same on an empty terminal of this size. */
  snapshot(): string {
    this.plain.flush();
    return [this.serializer.serialize(), ...this.extraModes.values(), ...this.undrawn.map(withoutQueries)].join("");
  }

  /** The scrollback and the screen as plain text, with wrapped lines joined. */
  text(): string {
    return this.textFrom(0).trim();
  }

  /** Without the scrollback. */
  visibleText(): string {
    return this.textFrom(this.terminal.buffer.active.baseY).trim();
  }

  lastLines(count: number): Output {
    const text = this.textFrom(0)
      .trimEnd()
      .replace(/^\s*\n/, "");
    const lines = text ? text.split("\n").map((line) => line.trimEnd()) : [];
    const first = Math.max(0, lines.length - count);
    const { baseY, type } = this.terminal.buffer.active;
    return {
      lines: lines.slice(first),
      hasOlder: first > 0 || baseY >= SCROLLBACK_LINES,
      isFullScreen: type === "alternate",
    };
  }

  inputBox({ inputBorder }: TerminalRules): InputBox | undefined {
    return inputBorder ? findInputBox(this.terminal.buffer.active, inputBorder, this.terminal.cols) : undefined;
  }

  dispose(): void {
    this.terminal.dispose();
  }

  /** Viewers do not wait for the drawing. */
  private take(output: string): void {
    const [whole, unfinished] = splitUnfinished(this.unfinished + output);
    this.unfinished = unfinished;
    if (!whole) return;
    if (isPlain(whole)) {
      this.listener.output(whole);
      this.plain.add(whole);
    } else {
      this.listener.output(withoutQueries(whole));
      this.plain.flush();
      this.draw(whole);
    }
  }

  private draw(text: string): void {
    this.backlog += text.length;
    this.undrawn.push(text);
    this.terminal.write(text, () => {
      this.backlog -= text.length;
      this.undrawn.shift();
      this.listener.drawn();
    });
  }

  private textFrom(firstRow: number): string {
    const buffer = this.terminal.buffer.active;
    let text = "";
    for (let row = firstRow; row < buffer.length; row++) {
      const line = buffer.getLine(row);
      text += `${line?.isWrapped ? "" : "\n"}${line?.translateToString(true) ?? ""}`;
    }
    return text;
  }

  private onStatus(data: string): boolean {
    if (data === "?") this.listener.answer(`\x1b]${STATUS_SEQUENCE};?\x1b\\`);
    const status = parseStatus(data);
    if (status) this.listener.status(status, data);
    return true;
  }
}

/** The box that an agent's CLI takes messages in: rows between two borders, with the cursor among them. */
interface InputBox {
  /** What each row holds, without the dim hint that an empty box may show. */
  rows: string[];
  /** The row under the box. */
  footer: string;
}

function withoutHint(line: IBufferLine): string {
  let text = "";
  for (let column = 0; column < line.length; column++) {
    const cell = line.getCell(column);
    // A cursor that the program draws itself takes the dimness from a hint's first letter.
    const isHint = cell?.isDim() || (cell?.isInverse() && line.getCell(column + 1)?.isDim());
    if (!isHint && cell?.getWidth()) text += cell.getChars() || " ";
  }
  return text.trimEnd();
}

/** In a narrow terminal, a long title leaves only the last stroke of the border that it stands in. */
function isFilledByTitle(row: string, border: string): boolean {
  const [stroke] = border;
  return new RegExp(`^${stroke}? \\S.* ${stroke}$`, "u").test(row);
}

function findInputBox(buffer: IBuffer, border: string, columns: number): InputBox | undefined {
  const lineAt = (row: number): IBufferLine | undefined => buffer.getLine(buffer.baseY + row);
  const lines = Array.from({ length: buffer.length - buffer.baseY }, (_, row) => lineAt(row) ?? []).flat();
  const isBorder = lines.map((line) => line.translateToString(false, 0, border.length) === border);
  // After a terminal has narrowed, its lines may be longer than its width.
  const isTitle = (line: IBufferLine): boolean => isFilledByTitle(line.translateToString(false, 0, columns), border);
  const top = lines.findLastIndex((line, row) => row <= buffer.cursorY && (isBorder[row] || isTitle(line)));
  const bottom = isBorder.indexOf(true, buffer.cursorY);
  if (top < 0 || bottom <= top) return undefined;
  return {
    rows: lines.slice(top + 1, bottom).map(withoutHint),
    footer: lines[bottom + 1]?.translateToString(true) ?? "",
  };
}
