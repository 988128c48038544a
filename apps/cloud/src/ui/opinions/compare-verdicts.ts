/** Puts a reviewer's verdict on each Done when item beside the author's. */
import type { JudgedItem } from "@handback/protocol/opinions/opinion";
import type { Criterion } from "@handback/protocol/reports/vocabulary";

export interface Compared {
  judged: JudgedItem;
  /** Undefined if the report does not have that item, as when the task was edited between the two. */
  claimed: Criterion | undefined;
  disagrees: boolean;
}

/** Disagreements come first. */
export function compareVerdicts(items: readonly JudgedItem[], criteria: readonly Criterion[]): Compared[] {
  return items
    .map((judged) => {
      const same = criteria.filter(({ number, text }) => number !== null && text === judged.text);
      const claimed = same.find(({ number }) => number === judged.number) ?? same[0];
      return { judged, claimed, disagrees: !!claimed?.verdict && claimed.verdict !== judged.verdict };
    })
    .sort((one, other) => Number(other.disagrees) - Number(one.disagrees));
}
