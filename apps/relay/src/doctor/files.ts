/** Checks the relay's own folder: that its disk has room, and that each file can be read. */
import { existsSync, statfsSync } from "node:fs";
import { z } from "zod";
import { messageOf } from "../printable.ts";
import type { Paths } from "../store/paths.ts";
import { diskIsFull } from "../store/private-files.ts";
import { StoredFolder } from "../store/stored-file.ts";
import { broken, type Finding, warning } from "./finding.ts";

/** With less, a long report or an image may not fit. */
const LEAST_FREE_BYTES = 1024 * 1024;

/** Each file's own reader judges its content. */
const ANY_FORMAT = { version: Number.POSITIVE_INFINITY, schema: z.unknown() };

/** What moving a file away costs, for those at the top of the folder. */
const WITHOUT_FILE: Record<string, string> = {
  settings: "Every setting is then at its default: set two-factor and remote-start again before the relay runs.",
  pairing: "You then have to pair this computer again.",
  projects: "You then have to add each project again.",
  browsers: "You then have to link each browser again.",
  viewers: "Browsers are then asked for a code or a touch again.",
  clock: "The server's time is then taken afresh.",
  swept: "A dishonest server could then have an old command run again, by moving its clock back.",
  outbox: "What waits for the server is then still sent.",
  setups: "A worktree whose setup had yet to run then goes without it.",
};

/** The same for the folders. A damaged file in one stops only what it is about. */
const WITHOUT_ENTRY: Partial<Record<keyof Paths, string>> = {
  commands: "Its command could then run again, if it has not expired.",
  outbox: "The relay sets it aside at its next start, and sends the rest.",
  sessions: "Its session cannot report or be resumed: close it in the dashboard.",
  merges: "Its merge does not land: merge again.",
  trials: "Its checkout stays in .claude/worktrees.",
  questions: "Its agent then has to ask again.",
  exits: "Only its session's exit code is lost.",
  worktrees: "Its project's worktrees stay, without the names that Handback gave them.",
};

function damageIn(folder: string): { name: string; message: string }[] {
  const found: { name: string; message: string }[] = [];
  new StoredFolder(folder, ANY_FORMAT).readAll((message, name) => found.push({ name, message }));
  return found;
}

function checkDisk({ folder }: Paths): Finding[] {
  try {
    const { bavail, bsize } = statfsSync(folder);
    if (bavail * bsize >= LEAST_FREE_BYTES) return [];
  } catch (error) {
    return [warning("disk", `Its free space is not known: ${messageOf(error)}`, null)];
  }
  const effect = "Agents cannot report, and nothing starts, until you free some space. No restart is needed.";
  return [broken("disk", `${diskIsFull(folder)}\n${effect}`, null)];
}

/** Nothing if all is well. */
export function checkFiles(paths: Paths): Finding[] {
  if (!existsSync(paths.folder)) return [];
  const files = damageIn(paths.folder).map(({ name, message }) =>
    broken("files", `${message}\n${WITHOUT_FILE[name] ?? ""}`.trim(), null),
  );
  const entries = Object.entries(WITHOUT_ENTRY).flatMap(([folder, cost]) =>
    damageIn(paths[folder as keyof Paths]).map(({ message }) => warning("files", `${message}\n${cost}`, null)),
  );
  return [...checkDisk(paths), ...files, ...entries];
}
