/** Finds out which failing checks also fail without the task's work. */
import type { CheckResult } from "@handback/protocol/checks/results";
import { messageOf } from "../printable.ts";
import { findComparison } from "../review/comparison.ts";
import { findBase } from "../review/snapshot.ts";
import type { SessionRecord } from "../sessions/records.ts";
import type { Check } from "../store/project-settings.ts";
import type { Runner, RunnerParts } from "./runner.ts";
import { findUnprepared, withTrialCheckout } from "./trial-checkout.ts";

/** A check that ran out of time, or never ran, says nothing about the code. */
function failedByItself({ result, cause }: CheckResult): boolean {
  return result === "failed" && !cause;
}

export class BaseTrials {
  /** By commit and line, so that a later round does not try the same again. */
  private readonly known = new WeakMap<SessionRecord, Map<string, boolean>>();

  constructor(
    private readonly parts: RunnerParts,
    private readonly runner: Runner,
  ) {}

  /** Where the base cannot be tried, the results stay as they are. */
  async mark(record: SessionRecord, results: CheckResult[], signal: AbortSignal): Promise<CheckResult[]> {
    const failed = results.filter(failedByItself).map(({ name }) => name);
    if (failed.length === 0) return results;
    try {
      const failing = await this.findFailing(record, failed, signal);
      return results.map((result) => (failing.includes(result.name) ? { ...result, failsOnBase: true } : result));
    } catch (error) {
      signal.throwIfAborted();
      this.parts.log(`Could not try a failing check on its base: ${messageOf(error)}`);
      return results;
    }
  }

  private async findFailing(record: SessionRecord, names: string[], signal: AbortSignal): Promise<string[]> {
    const { parts, runner } = this;
    const checks = runner.checksOf(record).filter(({ name }) => names.includes(name));
    const comparison = await findComparison(parts, record.sessionId);
    const { ownBase, lacksStart } = await findBase(comparison);
    if (lacksStart) return [];
    const known = this.known.get(record) ?? new Map<string, boolean>();
    this.known.set(record, known);
    const keyOf = (line: string): string => `${ownBase} ${line}`;
    const untried = checks.filter(({ line }) => !known.has(keyOf(line)));
    if (untried.length > 0) {
      await withTrialCheckout(parts, record, ownBase, signal, async (folder, top) => {
        const failing = new Set<Check>();
        for (const check of untried) {
          if (failedByItself(await runner.runOne({ record, folder, signal }, check))) failing.add(check);
        }
        // This comes after the checks, so that what they write themselves is in both places.
        const isFair =
          failing.size === 0 || (await findUnprepared(parts, record, top, comparison.work.git)).length === 0;
        for (const check of untried) known.set(keyOf(check.line), isFair && failing.has(check));
      });
    }
    return checks.filter(({ line }) => known.get(keyOf(line))).map(({ name }) => name);
  }
}
