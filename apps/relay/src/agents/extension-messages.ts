/**
 * Gives a message to Handback's extension inside a CLI, as a file in the process's private folder. The extension renames
 * the file from offered to claimed, and then to taken or declined. Its name therefore tells any relay what became of the
 * message, and a relay that takes an offer back cannot cross with the extension's claim.
 */
import { existsSync, readFileSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Obstacle } from "../keeper/contract.ts";
import { replaceFile } from "../store/private-files.ts";
import type { MessageDelivery } from "./adapter.ts";

/** Holds the id of the process that watches for offers. */
const LISTENER_FILE = "listener";
const OFFERED = ".offered";
const CLAIMED = ".claimed";
const TAKEN = ".taken";
const DECLINED = ".declined";

const POLL_MILLISECONDS = 25;

/**
 * The source of a module for extensions to import. `receiveMessages(take)` calls `take(text)` for one message at a time,
 * and returns a function that ends that. `take` returns false to leave a message with the relay for now.
 * A message whose `take` fails stays claimed, since the CLI may have it all the same.
 */
export function receiverSource(privateFolder: string): string {
  return `import { readdirSync, readFileSync, renameSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";

const folder = ${JSON.stringify(privateFolder)};

export function receiveMessages(take) {
  let isOpen = true;
  let queue = Promise.resolve();
  async function claim(name) {
    if (!isOpen) return;
    const stem = join(folder, name.slice(0, -${OFFERED.length}));
    renameSync(stem + "${OFFERED}", stem + "${CLAIMED}");
    const isTaken = await take(readFileSync(stem + "${CLAIMED}", "utf8"));
    renameSync(stem + "${CLAIMED}", stem + (isTaken ? "${TAKEN}" : "${DECLINED}"));
  }
  function notice(name) {
    if (name?.endsWith("${OFFERED}")) queue = queue.then(() => claim(name)).catch(() => {});
  }
  let watcher;
  try {
    watcher = watch(folder, { persistent: false }, (_, name) => notice(name)).on("error", () => {});
    readdirSync(folder).forEach(notice);
    writeFileSync(join(folder, "${LISTENER_FILE}"), String(process.pid), { mode: 0o600 });
  } catch {
    // The relay finds no listener, and has its messages typed.
  }
  return () => {
    isOpen = false;
    watcher?.close();
  };
}
`;
}

/** False if the user has turned extensions off, or while the CLI starts them again. */
function isListening(privateFolder: string): boolean {
  try {
    const processId = Number(readFileSync(join(privateFolder, LISTENER_FILE), "utf8"));
    return processId > 0 && process.kill(processId, 0);
  } catch {
    return false;
  }
}

/** False if the extension was quicker. */
function takeBack(offer: string): boolean {
  try {
    unlinkSync(offer);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return false;
    throw error;
  }
}

export async function deliverToExtension(delivery: MessageDelivery): Promise<Obstacle | "no_route" | null> {
  const { privateFolder, messageId, text, signal } = delivery;
  const stem = join(privateFolder, messageId);
  // In the order of the renames, so that none is missed.
  const findStage = (): string | undefined =>
    [OFFERED, CLAIMED, TAKEN, DECLINED].find((stage) => existsSync(stem + stage));
  if (!findStage()) {
    if (!isListening(privateFolder)) return "no_route";
    replaceFile(stem + OFFERED, text);
  }
  while (true) {
    const isOver = signal.aborted || !isListening(privateFolder);
    const stage = findStage();
    if (stage === TAKEN) return null;
    if (stage === DECLINED && takeBack(stem + DECLINED)) return "working";
    // The folder is removed when the process ends.
    if (stage === undefined) return "ended";
    if (isOver && stage === CLAIMED) return "unconfirmed";
    if (isOver && takeBack(stem + OFFERED)) return "no_route";
    await sleep(POLL_MILLISECONDS);
  }
}
