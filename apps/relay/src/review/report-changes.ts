/** Follows a hand-back with the names and line counts of what changed. */
import { storableTail } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import { isRefusal } from "@handback/protocol/refusal";
import type { Reporter } from "../link/outbox-sender.ts";
import type { Subscriber } from "../sessions/events.ts";
import { runOf, type SessionRecord } from "../sessions/records.ts";
import { listChanges } from "./changed-files.ts";
import { type ComparisonParts, divertObjects, findComparison, withScratch } from "./comparison.ts";
import { takeSnapshot } from "./snapshot.ts";

/** The end of a name says which file it is, and a report's list has to fit in one message. */
const STORED_NAME_CHARACTERS = 1000;

export function changesReporter(parts: ComparisonParts & { outboxSender: Reporter }): Subscriber {
  async function report(record: SessionRecord): Promise<void> {
    // In a folder that the session shares with the user, the list would tell teammates of the user's own files.
    if (!record.worktree) return;
    try {
      const { totals, files } = await withScratch(parts.paths.reviews, async (scratch) => {
        const comparison = await divertObjects(await findComparison(parts, record.sessionId), scratch);
        const snapshot = await takeSnapshot(comparison, scratch);
        return listChanges(comparison.work.git, { ...snapshot, base: snapshot.ownBase });
      });
      const kept = files
        .slice(0, LIMITS.reportFiles)
        .map(({ path, status, lines }) => ({ path: storableTail(path, STORED_NAME_CHARACTERS), status, lines }));
      parts.outboxSender.report({ type: "changes", ...runOf(record), changes: { totals, files: kept } });
    } catch (error) {
      // The diff itself says why there is none.
      if (!isRefusal(error)) throw error;
    }
  }
  return { name: "changed-files", followUp: { handed_back: report } };
}
