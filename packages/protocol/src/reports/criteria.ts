/** Matches an agent's verdicts to a task's Done when items. */
import { LIMITS } from "../limits.ts";
import { Refusal } from "../refusal.ts";
import { normalized, numbered } from "../wording.ts";
import { type Criterion, VERDICTS, type Verdict } from "./vocabulary.ts";

export interface Answer {
  item: string;
  verdict: Verdict;
  note?: string | undefined;
}

const NUMBER = /^(?:item ?)?#?(-?\d+(?:\.\d+)?)[.)]?$/;
const NUMBERED_WORDING = /^#?(\d+)[.):] (.+)$/;

/** Searching for a long text that nearly matches everywhere takes quadratic time, so only its start is searched for. */
const SOUGHT_CHARACTERS = 100;

function contains(wording: string, quote: string): boolean {
  const start = wording.indexOf(quote.slice(0, SOUGHT_CHARACTERS));
  return start >= 0 && wording.startsWith(quote, start);
}

function comparable(text: string): string {
  // Normalising makes some characters 18 times as long.
  const plain = normalized(text, "NFKC").slice(0, 2 * LIMITS.item);
  return plain.toLowerCase().replace(/\s+/g, " ").trim().replace(/\.$/, "");
}

interface Item {
  wording: string;
  line: Criterion;
}

function findItem(items: readonly Item[], reference: string): Item | undefined {
  const wanted = comparable(reference);
  const number = NUMBER.exec(wanted)?.[1];
  const byNumber = number === undefined ? undefined : items[Number(number) - 1];
  if (byNumber) return byNumber;

  const same = items.filter((item) => item.wording === wanted);
  if (same.length > 0) return same.find((item) => item.line.verdict === null) ?? same[0];

  if (number !== undefined) {
    const choices = numbered(items.map((item) => item.line.text));
    const mend = choices ? `The items are:\n${choices}` : "This task has none, so leave `criteria` out.";
    throw new Refusal("invalid_input", `There is no Done when item ${number}. ${mend}`);
  }

  const [, position, rest] = NUMBERED_WORDING.exec(wanted) ?? [];
  const quoted = items[Number(position) - 1];
  if (rest && quoted && contains(quoted.wording, rest)) return quoted;

  const containing = wanted ? items.filter((item) => contains(item.wording, wanted)) : [];
  return containing.length === 1 ? containing[0] : undefined;
}

/** Of several answers to one item the worst verdict stands, and every note is kept. */
function record(line: Criterion, answer: Answer): void {
  if (line.verdict === null || VERDICTS.indexOf(answer.verdict) > VERDICTS.indexOf(line.verdict)) {
    line.verdict = answer.verdict;
  }
  line.note = [line.note, answer.note].filter(Boolean).join("\n") || null;
}

/** Every item in order, answered or not, then a line for each answer that names none. */
export function matchCriteria(doneWhen: readonly string[], answers: readonly Answer[]): Criterion[] {
  const items = doneWhen.map(
    (text, index): Item => ({
      wording: comparable(text),
      line: { number: index + 1, text, verdict: null, note: null },
    }),
  );
  const extras: Criterion[] = [];
  for (const answer of answers) {
    const item = findItem(items, answer.item);
    if (item) record(item.line, answer);
    else extras.push({ number: null, text: answer.item, verdict: answer.verdict, note: answer.note || null });
  }
  return [...items.map((item) => item.line), ...extras];
}
