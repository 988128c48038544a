/** Runs something that the user asked for, and holds whether it is under way and why it failed. */

import { isRefusal, Refusal } from "@handback/protocol/refusal";
import { useCallback, useState, useTransition } from "react";
import { codeRequest, ProofWanted } from "./fresh-code.ts";

const NO_ANSWER = "The server did not answer properly. Check your connection and try again; what you typed is kept.";

export function explain(problem: unknown): string {
  return isRefusal(problem) ? problem.forPeople : NO_ANSWER;
}

export function needsCode(problem: unknown): boolean {
  return isRefusal(problem) && problem.code === "needs_code";
}

/** Opens the prompt for a problem that `needsCode`. */
export function askForProof(problem: unknown, carryOn: () => void): void {
  codeRequest.set({
    reason: explain(problem),
    ways: problem instanceof ProofWanted ? problem.ways : undefined,
    carryOn,
  });
}

export interface Attempt {
  /** Stays true until a navigation or refresh that the work began has finished too. */
  busy: boolean;
  error: string | null;
  /** Work that is refused for want of a code is run again from its start, once one has been entered. */
  run(work: () => Promise<unknown>): void;
}

export function useAttempt(): Attempt {
  const [isPending, startTransition] = useTransition();
  const [error, setError] = useState<string | null>(null);
  const run = useCallback(function attempt(work: () => Promise<unknown>): void {
    setError(null);
    startTransition(async () => {
      try {
        await work();
      } catch (problem) {
        if (needsCode(problem)) askForProof(problem, () => attempt(work));
        else setError(explain(problem));
      }
    });
  }, []);
  // A failure shows at once, while the transition may still wait for an unrelated refresh. The next try must not.
  return { busy: isPending && error === null, error, run };
}

/** For a form with a code field of its own: a wrong code is its error, and opens no prompt for another. */
export function showWrongCode(problem: unknown): never {
  throw needsCode(problem) ? new Refusal("refused", explain(problem)) : problem;
}
