/** A reviewer's findings as comments on offer. One reaches the agent only once the person has kept it. */
import { programName } from "@handback/protocol/tasks/vocabulary";
import type { ReviewerView } from "../../core/sessions/opinions.ts";
import { type LineComment, OUTSIDE_DIFF } from "../review/comments.ts";
import { revealHidden } from "../tasks/reveal-hidden.ts";

export interface OfferedFinding extends LineComment {
  id: string;
  by: string;
}

/** A stale opinion offers only the findings that are tied to a file's version, and the diff shows those that still fit. */
export function findingsOf(reviewers: readonly ReviewerView[]): OfferedFinding[] {
  return reviewers.flatMap(({ id, agent, opinion }) =>
    (opinion?.findings ?? []).flatMap(({ path, line, text, version }, index): OfferedFinding[] => {
      if (!agent || (opinion?.isStale && !version)) return [];
      const place = { path, line, side: "new", version: version ?? OUTSIDE_DIFF } as const;
      // What the person keeps is exactly what they read.
      const shown = version ? place : { ...place, path: revealHidden(path) };
      return [{ ...shown, id: `${id} ${index}`, by: programName(agent), text: revealHidden(text) }];
    }),
  );
}
