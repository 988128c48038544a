/** Draws a terminal that another computer sizes, and reads the user's keys. Loaded on demand: xterm.js is large. */
import "@xterm/xterm/css/xterm.css";
import "./symbols.css";
import { FitAddon } from "@xterm/addon-fit";
import type { IFunctionIdentifier } from "@xterm/xterm";
import { Terminal } from "@xterm/xterm";
import { enableScrolling } from "./scrolling.ts";

const SCROLLBACK_LINES = 5000;
/** Type shrinks to fit the width, down to what can still be read. Below that the terminal scrolls sideways. */
const FONT_PIXELS = { least: 9, mostWhenNarrow: 11, most: 13 };
const NARROW_PIXELS = 500;
/** Geist Mono's cell width, as a share of its size. */
const CELL_WIDTH = 0.6;
/** xterm.js draws its scrollbar over the right edge, so that much is kept free of text. */
const SCROLLBAR_PIXELS = 14;
const SYMBOL_FONTS = '"Terminal Symbols", "Terminal Symbols 2"';
/** Keys that say the user wants to type, besides characters. Tab and shortcuts stay the page's until then. */
const TYPING_KEYS = /^(.|Enter|Backspace|Escape|Arrow\w+)$/u;

/** Whoever takes what the user does to the screen. */
export interface Keyboard {
  isTaking(): boolean;
  onTypingIntent(by: "click" | "key"): void;
  onText(text: string): void;
  onRoomChanged(): void;
}

/** Whoever takes what the user may do without typing. */
export interface Watcher {
  onRoomChanged(): void;
  onScroll(lines: number): void;
}

export interface Screen {
  keyboard: Keyboard | undefined;
  watcher: Watcher | undefined;
  /** The element is too narrow to show a terminal of the usual width. */
  isNarrow(): boolean;
  reset(columns: number, rows: number): void;
  write(bytes: Uint8Array, onDrawn: () => void): void;
  /** The size that would fill the element's width and least height. */
  wantedSize(): { columns: number; rows: number } | undefined;
  /** An arrow key, by its last letter, as the program expects it. */
  arrow(letter: string): string;
  focus(): void;
  blur(): void;
  dispose(): void;
}

/** Whether the terminal gets a key, rather than the page. */
function takesKey(terminal: Terminal, keyboard: Keyboard, event: KeyboardEvent): boolean {
  const { type, key, ctrlKey, metaKey } = event;
  if (ctrlKey && key === "]") {
    terminal.blur();
    return false;
  }
  const isClipboard = ctrlKey && (key === "v" || (key === "c" && terminal.hasSelection()));
  if (type === "keydown" && !ctrlKey && !metaKey && TYPING_KEYS.test(key) && !keyboard.isTaking())
    keyboard.onTypingIntent("key");
  return keyboard.isTaking() && !isClipboard;
}

export async function openScreen(element: HTMLElement): Promise<Screen> {
  const { fontFamily, color, backgroundColor } = getComputedStyle(element);
  const [ownFont, ...systemFonts] = fontFamily.split(",");
  // xterm.js measures its cells once, so the font has to be there first.
  await document.fonts.load(`${FONT_PIXELS.most}px ${ownFont}`);
  const terminal = new Terminal({
    scrollback: SCROLLBACK_LINES,
    fontFamily,
    lineHeight: 1.1,
    logLevel: "off",
    theme: { foreground: color, background: backgroundColor },
  });
  const measurer = new FitAddon();
  terminal.loadAddon(measurer);
  silenceReplies(terminal);
  terminal.open(element);
  element.querySelector<HTMLElement>(".xterm-screen")?.style.setProperty("margin-right", `${SCROLLBAR_PIXELS}px`);
  // An on-screen keyboard types into the message box, where its corrections work.
  terminal.textarea?.setAttribute("inputmode", "none");

  const largestFont = (): number => (screen.isNarrow() ? FONT_PIXELS.mostWhenNarrow : FONT_PIXELS.most);
  const fitFont = (): void => {
    const fitting = Math.floor((4 * (element.clientWidth - SCROLLBAR_PIXELS)) / (terminal.cols * CELL_WIDTH)) / 4;
    terminal.options.fontSize = Math.min(largestFont(), Math.max(FONT_PIXELS.least, fitting));
  };
  // The height follows the terminal's size, which another viewer may set, so only the width counts as more room.
  let width = element.clientWidth;
  const observer = new ResizeObserver(() =>
    requestAnimationFrame(() => {
      if (width === element.clientWidth) return;
      width = element.clientWidth;
      fitFont();
      screen.watcher?.onRoomChanged();
      screen.keyboard?.onRoomChanged();
    }),
  );
  observer.observe(element);

  const listening = new AbortController();
  // The first screen does not wait for these. A change of font makes xterm.js measure each glyph again.
  document.fonts.load(`${FONT_PIXELS.most}px ${SYMBOL_FONTS}`).then(
    () => {
      if (!listening.signal.aborted) terminal.options.fontFamily = [ownFont, SYMBOL_FONTS, ...systemFonts].join();
    },
    () => {},
  );
  enableScrolling(terminal, element, {
    signal: listening.signal,
    isTyping: () => screen.keyboard?.isTaking() === true,
    scrollProgram: (lines) => screen.watcher?.onScroll(lines),
  });
  const options = { signal: listening.signal, capture: true };
  element.addEventListener("paste", () => screen.keyboard?.onTypingIntent("key"), options);
  element.addEventListener(
    "click",
    () => {
      terminal.focus();
      if (!terminal.hasSelection()) screen.keyboard?.onTypingIntent("click");
    },
    options,
  );
  terminal.attachCustomKeyEventHandler((event) =>
    screen.keyboard ? takesKey(terminal, screen.keyboard, event) : false,
  );
  terminal.onData((text) => {
    if (!FOCUS_REPORTS.includes(text)) screen.keyboard?.onText(text);
  });

  const screen: Screen = {
    keyboard: undefined,
    watcher: undefined,
    isNarrow: () => element.clientWidth < NARROW_PIXELS,
    reset(columns, rows): void {
      // Waits its turn behind the output that is still to be drawn.
      terminal.write("", () => {
        terminal.reset();
        terminal.resize(columns, rows);
        fitFont();
      });
    },
    write: (bytes, onDrawn) => terminal.write(bytes, onDrawn),
    wantedSize() {
      terminal.options.fontSize = largestFont();
      element.style.height = "0";
      const size = measurer.proposeDimensions();
      element.style.height = "";
      fitFont();
      return size && { columns: size.cols, rows: size.rows };
    },
    arrow: (letter) => `\x1b${terminal.modes.applicationCursorKeysMode ? "O" : "["}${letter}`,
    focus: () => terminal.focus(),
    blur: () => terminal.blur(),
    dispose(): void {
      listening.abort();
      observer.disconnect();
      terminal.dispose();
    },
  };
  return screen;
}

/** Device attributes, status and cursor reports, and the state of a mode. */
const QUERIES: IFunctionIdentifier[] = [
  { final: "c" },
  { prefix: ">", final: "c" },
  { final: "n" },
  { prefix: "?", final: "n" },
  { intermediates: "$", final: "p" },
  { prefix: "?", intermediates: "$", final: "p" },
];
/** These set a colour, or with `?` ask for it. */
const COLOUR_CODES = [4, 10, 11, 12];

/** xterm.js also sends these when a program merely turns focus reports on. */
const FOCUS_REPORTS = ["\x1b[I", "\x1b[O"];

/** The computer answers a program's questions to its terminal. A viewer's answers would arrive as typed text. */
function silenceReplies({ parser }: Pick<Terminal, "parser">): void {
  for (const query of QUERIES) parser.registerCsiHandler(query, () => true);
  parser.registerDcsHandler({ intermediates: "$", final: "q" }, () => true);
  for (const command of COLOUR_CODES) parser.registerOscHandler(command, (data) => data.includes("?"));
}
