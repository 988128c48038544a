/** What the outbox holds, for commands that only look at it. */
import type { Fact } from "@handback/protocol/link/facts";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import type { Paths } from "../store/paths.ts";
import { entryFolder, rejectionFolder } from "./outbox-files.ts";

function describeFact(told: Fact): string {
  if (told.type === "tool") return `${told.tool} on ${told.caller.brief?.key ?? "no task"}`;
  if (told.type === "outcome") return `The outcome of command ${told.commandId}`;
  if (told.type === "request") return `Request ${shortId(told.request.id)}`;
  if (told.type === "question") return `A question on ${told.caller.brief?.key ?? "no task"}`;
  if (told.type === "worktree_renamed") return `The new name of the worktree ${told.to}`;
  return `News of session ${shortId(told.sessionId)} (${told.type})`;
}

export interface OutboxSummary {
  waiting: number;
  rejected: { file: string; reason: string }[];
}

export function summarizeOutbox(paths: Paths): OutboxSummary {
  const folder = rejectionFolder(paths);
  const rejected = folder.names().map((name) => {
    const file = folder.file(name);
    try {
      const found = file.read();
      return { file: file.path, reason: found ? `${describeFact(found.entry.fact)}: ${found.reason}` : "Removed." };
    } catch {
      return { file: file.path, reason: "Its file is damaged." };
    }
  });
  return { waiting: entryFolder(paths).names().length, rejected };
}

/** How many calls of agents' tools wait in the outbox. */
export function countQueuedCalls(paths: Paths): number {
  return entryFolder(paths)
    .readAll(() => undefined)
    .filter((waiting) => waiting.fact.type === "tool").length;
}
