/** The one error that is meant for whoever asked: it changed nothing, and says what to do instead. */

export const REFUSAL_CODES = [
  "not_found",
  "invalid_input",
  "conflict",
  "refused",
  "unauthenticated",
  "needs_code",
  "declined",
  "needs_confirmation",
  /** A task's work is neither merged nor pushed. With `mergeable`, the person could merge it now. */
  "unmerged",
  "mergeable",
  "throttled",
  "unavailable",
] as const;
export type RefusalCode = (typeof REFUSAL_CODES)[number];

/** What only an agent or a program is told: the names of tools and parameters. */
interface ForAgents {
  /** Follows the words. */
  hint?: string;
  /** Replaces the words. */
  instead?: string;
}

/** Its `message` is for agents and programs. Whatever answers a person shows `forPeople`. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  readonly code: RefusalCode;
  readonly forPeople: string;

  constructor(code: RefusalCode, words: string, { hint, instead }: ForAgents = {}) {
    super(instead ?? (hint ? `${words} ${hint}` : words));
    this.forPeople = words;
    this.code = code;
  }
}

/** Goes by name, because Next bundles its own copy of the class and `instanceof` would miss it. */
export function isRefusal(error: unknown): error is Refusal {
  return error instanceof Error && error.name === "Refusal";
}
