/** The values that a report's fields take. Free of zod, so that pages can import it cheaply. */

export const OUTCOMES = ["done", "partial", "blocked"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** What the agent did, by its own word. On screen, only a person makes a task "done", and only a dependency "blocks" one. */
export const OUTCOME_WORDS: Record<Outcome, string> = {
  done: "did everything",
  partial: "did a part",
  blocked: "could not go on",
};

export function describeOutcome(outcome: Outcome): string {
  return `Agent says it ${OUTCOME_WORDS[outcome]}`;
}

/** Best first. */
export const VERDICTS = ["met", "partly", "not_met"] as const;
export type Verdict = (typeof VERDICTS)[number];

/** One line of a report's checklist. */
export type Criterion = {
  /** The Done when item's number, or null for a line that the agent added. */
  number: number | null;
  text: string;
  /** Null for an item that the agent did not answer. */
  verdict: Verdict | null;
  note: string | null;
};

export type ReportLink = { label: string; url: string };

export function tally(criteria: readonly Criterion[]): { items: number; met: number; unanswered: number } {
  const items = criteria.filter((criterion) => criterion.number !== null);
  return {
    items: items.length,
    met: items.filter((item) => item.verdict === "met").length,
    unanswered: items.filter((item) => item.verdict === null).length,
  };
}
