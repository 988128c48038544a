/** `handback attach`: puts a session in this terminal. It talks to the keeper, so a restart of the relay goes unnoticed. */
import { Refusal } from "@handback/protocol/refusal";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { type KeeperPeer, requireKeeper } from "../keeper/client.ts";
import type { Size, ViewerMethods } from "../keeper/contract.ts";
import { commandLine, paths, warn } from "./context.ts";
import { findSession } from "./sessions.ts";

const DETACH_KEY = "Ctrl-]";
/** The key as a plain byte, and as terminals send it once a program has asked for extended keys. */
const DETACH_SEQUENCES = ["\x1d", "\x1b[93;5u", "\x1b[27;5;93~"];

const modesOff = (modes: number[]): string => modes.map((mode) => `\x1b[?${mode}l`).join("");

/** Undoes what a program may have switched on: mouse, focus, paste and key reports, margins, colours, a hidden cursor. */
const PLAIN_MODES = [
  modesOff([1, 9, 66, 1000, 1002, 1003, 1004, 1006, 2004, 2026, 2031]),
  "\x1b[<99u\x1b[>4m\x1b[4l\x1b[?7h\x1b7\x1b[r\x1b8\x1b[0m\x1b[?25h",
].join("");
/** The cursor is saved first, since leaving the alternate screen restores it even if that was never entered. */
const MAIN_SCREEN = "\x1b7\x1b[?1049l";
const CLEAR = "\x1b[H\x1b[2J";
const TO_BOTTOM = "\x1b[999B\r\n";

function ownSize(): Size | undefined {
  const { columns, rows } = process.stdout;
  return columns && rows ? { columns, rows } : undefined;
}

/** A session's screen takes the whole terminal, so the reminder lies over its corner until it is drawn over. */
function reminder(): string {
  const text = ` ${DETACH_KEY} detaches `;
  return `\x1b7\x1b[1;${Math.max(1, (ownSize()?.columns ?? 0) - text.length + 1)}H\x1b[0;7m${text}\x1b8`;
}

/** Resolves with why it is over. */
function connectTerminal(keeper: KeeperPeer, id: string): Promise<"detached" | "ended"> {
  const { stdin, stdout } = process;
  return new Promise((resolve, reject) => {
    let isReminderDue = false;
    keeper.serve<ViewerMethods>({
      reset: () => {
        isReminderDue = stdout.isTTY;
        if (stdout.isTTY) stdout.write(MAIN_SCREEN + PLAIN_MODES + CLEAR);
      },
      ended: () => resolve("ended"),
    });
    keeper.onBytes = (bytes, isLast): void => {
      stdout.write(bytes, () => keeper.tell("drawn", { amount: bytes.length }));
      if (!isLast || !isReminderDue) return;
      stdout.write(reminder());
      isReminderDue = false;
    };
    void keeper.closed.then(() => resolve("ended"));
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => resolve("detached"));
    stdout.on("resize", () => {
      const size = ownSize();
      if (size) keeper.tell("resize", size);
    });
    keeper.call("watch", { id, size: ownSize(), takesBytes: true }).then(() => {
      stdin.once("end", () => resolve("detached"));
      stdin.setEncoding("utf8").on("data", (typed: string) => {
        const detach = DETACH_SEQUENCES.find((sequence) => typed.includes(sequence));
        keeper.tell("type", { text: detach ? typed.slice(0, typed.indexOf(detach)) : typed });
        if (detach) resolve("detached");
      });
    }, reject);
  });
}

export async function attach(typed: string): Promise<void> {
  const { sessionId, commandId, live } = await findSession(typed);
  const session = shortId(sessionId);
  if (!live) {
    throw new Refusal("conflict", `Session ${session} has no terminal any more. See: ${commandLine("sessions")}`);
  }
  const { stdin, stdout } = process;
  const keeper = await requireKeeper(paths);
  warn(`Attached to session ${session}. ${DETACH_KEY} detaches, and leaves it running.`);
  // Moves what was on the screen into the scrollback.
  if (stdout.isTTY) stdout.write("\n".repeat(stdout.rows));
  if (stdin.isTTY) stdin.setRawMode(true);
  const end = await connectTerminal(keeper, commandId).finally(() => {
    keeper.serve({});
    keeper.onBytes = undefined;
    keeper.close();
    if (stdin.isTTY) stdin.setRawMode(false);
    stdin.destroy();
    if (stdout.isTTY) stdout.write(MAIN_SCREEN + PLAIN_MODES + TO_BOTTOM);
  });
  warn(end === "ended" ? `Session ${session} has ended.` : `Detached. Session ${session} is still running.`);
}
