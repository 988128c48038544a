/** What reviewers found, for the diff and for Merge. A finding reaches the agent only once the person has kept it. */
import { programName } from "@handback/protocol/tasks/vocabulary";
import { count } from "@handback/protocol/wording";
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

/** A sentence for each reviewer of the present work who found that a Done when item is not met, or only partly. */
export function objectionsOf(reviewers: readonly ReviewerView[]): string[] {
  return reviewers.flatMap(({ agent, opinion }) => {
    if (!agent || !opinion || opinion.isStale) return [];
    const unmet = opinion.items.filter(({ verdict }) => verdict === "not_met" || verdict === "partly").length;
    return unmet > 0
      ? [`In ${programName(agent)}'s second opinion, the work falls short on ${count(unmet, "item")}.`]
      : [];
  });
}
