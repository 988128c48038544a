/** A session's diff in one piece, for the `handback` command. */
import type { ChangedFile, Overview } from "@handback/protocol/review/channel";
import { patchReader } from "./changed-files.ts";
import { type ComparisonParts, divertObjects, findComparison, withScratch } from "./comparison.ts";
import { settleInTurn } from "./move-branch.ts";
import { readOverview } from "./overview.ts";

/** More than anyone reads in a terminal. Files beyond it are still named. */
const MOST_CHARACTERS = 32 * 1024 * 1024;

export interface DiffRequest {
  sessionId: string;
  /** Whose hunks to read: those of the session's own work, or of everything that Merge would bring. */
  patches: "none" | "own" | "whole";
}

export interface Diff {
  overview: Overview;
  /** A `patch` is null if its file is binary or too large. */
  files: (ChangedFile & { patch: string | null })[];
}

export function readDiff(parts: ComparisonParts, { sessionId, patches }: DiffRequest): Promise<Diff> {
  return withScratch(parts.paths.reviews, async (scratch) => {
    const found = await findComparison(parts, sessionId);
    await settleInTurn(found.repository);
    const comparison = await divertObjects(found, scratch);
    const overview = await readOverview(comparison, scratch);
    const listed = { none: [], own: overview.files, whole: (overview.whole ?? overview).files }[patches];
    const files: Diff["files"] = [];
    if (listed.length === 0) return { overview, files };
    const readPatch = await patchReader(comparison.work.git, overview.shown.base, overview.shown.tree);
    let characters = 0;
    for (const file of listed) {
      const patch = file.lines && characters < MOST_CHARACTERS ? await readPatch(file) : null;
      characters += patch?.length ?? 0;
      files.push({ ...file, patch });
    }
    return { overview, files };
  });
}
