/** What the end of a process means for its session, and what the user is told of it. */
import { storableTail } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import type { FactOf } from "@handback/protocol/link/facts";
import { programName } from "@handback/protocol/tasks/vocabulary";
import { z } from "zod";
import { EXIT_FORMAT_VERSION, type Exit } from "../keeper/contract.ts";
import type { Paths } from "../store/paths.ts";
import { StoredFolder } from "../store/stored-file.ts";
import type { SessionRecord } from "./records.ts";

export type Ending = Pick<FactOf<"ended">, "how" | "exitCode" | "reason" | "lastOutput"> & {
  /** The end of the output, which stays on this computer. */
  privateOutput?: string;
};

/** Long enough for a shell to read its profile on a busy computer. */
const AT_ONCE_MILLISECONDS = 5000;

const exit = z.object({
  how: z.enum(["exited", "stopped", "lost"]),
  exitCode: z.int32(),
  lastOutput: z.string(),
  isOfSetup: z.boolean().optional(),
  conversationId: z.string().optional(),
  workingMilliseconds: z.int().optional(),
});

export function exitFolder(paths: Paths): StoredFolder<Exit> {
  return new StoredFolder(paths.exits, { version: EXIT_FORMAT_VERSION, schema: exit });
}

function earlyExitReason({ agent, brief, activity, folder }: SessionRecord, exitCode: number): string {
  const exited = `${programName(agent)} exited with code ${exitCode} ${brief ? "before it took up the task" : "as it started"}.`;
  const trust = activity === "waiting_trust" ? " If it asks whether to trust the folder, it needs a yes." : "";
  return `${exited} Its last output may say why. Check that \`${agent}\` runs in ${folder}, then start again.${trust}`;
}

/** With no task there is no check-in. A shell takes the code of its last command, so only an exit at once counts. */
function hadNotBegun(
  { brief, state, agent, activity, startedAt }: SessionRecord,
  exitCode: number,
  now: number,
): boolean {
  if (brief) return state === "starting";
  if (exitCode === 0 || (activity !== undefined && activity !== "waiting_trust")) return false;
  return agent !== "shell" || now - startedAt < AT_ONCE_MILLISECONDS;
}

/** A reviewer is reminded once. */
export const MOST_SILENT_TURNS = 2;

/** A reviewer that ends without an opinion has failed, unless a person stopped it. */
export function endingOf(record: SessionRecord, found: Exit | undefined, now: number): Ending {
  const ending = processEnding(record, found, now);
  const { review, agent } = record;
  if (!review || review.opinion || ending.reason) return ending;
  if (ending.how === "stopped" && (review.silentTurns ?? 0) < MOST_SILENT_TURNS) return ending;
  return { ...ending, reason: `${programName(agent)} ended without giving an opinion. Ask for one again on the task.` };
}

/** A process that has left no exit went down with the keeper. */
function processEnding(record: SessionRecord, found: Exit | undefined, now: number): Ending {
  if (!found) return { how: "lost" };
  const { how, exitCode } = found;
  if (how !== "exited") return { how };
  const isHandedOver = record.where === "cloud" && exitCode === 0;
  const lastOutput = storableTail(found.lastOutput, LIMITS.lastOutput);
  if (found.isOfSetup) {
    const reason = `The project's setup command exited with code ${exitCode}. Its last output may say why.`;
    return { how, exitCode, reason, lastOutput };
  }
  if (record.app) return { how, exitCode, privateOutput: lastOutput };
  if (!hadNotBegun(record, exitCode, now) || isHandedOver) return { how, exitCode };
  return { how, exitCode, reason: earlyExitReason(record, exitCode), lastOutput };
}
