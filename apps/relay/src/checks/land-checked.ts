/** Checks a merge's result in a trial checkout, as often as its base moves, and lands exactly the tree that passed. */
import { posix } from "node:path";
import type { CheckedMerge } from "@handback/protocol/checks/checked-merge";
import { whyUnproven } from "@handback/protocol/checks/merge-rules";
import type { CheckRun } from "@handback/protocol/checks/results";
import { verdictOf } from "@handback/protocol/checks/verdict";
import type { ActionOf } from "@handback/protocol/commands/actions";
import { Refusal } from "@handback/protocol/refusal";
import { REBUILT_FOLDERS } from "@handback/protocol/worktrees/vocabulary";
import type { Job } from "../policy/ledger.ts";
import type { Proofs } from "../policy/proofs.ts";
import { type Comparison, type ComparisonParts, findComparison, withScratch } from "../review/comparison.ts";
import { type DeliveryParts, deliverMerge } from "../review/deliver-merge.ts";
import { finishMerge, landMerge, type Merged, prepareMerge } from "../review/merge.ts";
import { checkBaseRoute } from "../review/push.ts";
import type { SessionRecord } from "../sessions/records.ts";
import { requireProject } from "../store/project-folders.ts";
import { takeTurn } from "../worktrees/repository.ts";
import type { Checks } from "./checks.ts";
import { findUnprepared, type TrialParts, withTrialCheckout } from "./trial-checkout.ts";

export type MergeJob = Pick<Job, "id" | "expiresAt" | "askedBy"> & { action: ActionOf<"merge"> };
export type MergeParts = ComparisonParts &
  TrialParts &
  DeliveryParts & { proofs: Pick<Proofs, "checkStillAllowed">; checks: Pick<Checks, "runIn" | "isOfPresentChecks"> };
export type Ending = Pick<CheckedMerge, "state" | "reason" | "landed">;

export interface Attempt {
  job: MergeJob;
  /** The session's run when the merge was ordered. */
  run: number;
  /** An earlier relay had begun to land it. */
  wasLanding: boolean;
  signal: AbortSignal;
  onChecks(run: CheckRun | null): void;
  /** Called just before the base moves. */
  onLanding(): void;
}

interface Proof {
  record: SessionRecord;
  hasChecks: boolean;
  /** Differs whenever the project's checks do. */
  lines: string;
  run: CheckRun | undefined;
}

/** The project is the record's, whichever one the order names. */
export function proofOf(parts: MergeParts, sessionId: string): Proof {
  const record = parts.records.get(sessionId);
  if (!record) throw new Refusal("not_found", "This computer no longer has a record of that session.");
  const { checks } = requireProject(parts, record.project);
  const run = record.checks && {
    ...record.checks,
    isStale: record.checks.isStale || !parts.checks.isOfPresentChecks(record),
  };
  return { record, hasChecks: checks.length > 0, lines: JSON.stringify(checks), run };
}

function checkStillWanted(parts: MergeParts, { job, run, signal }: Attempt): void {
  signal.throwIfAborted();
  const { record } = proofOf(parts, job.action.sessionId);
  if (parts.records.isOfEndedPairing(record.sessionId)) throw new Refusal("refused", "Its pairing ended.");
  if (record.run !== run || record.state === "closed") {
    throw new Refusal("conflict", "Its session was closed or launched again meanwhile.");
  }
  parts.proofs.checkStillAllowed(job);
}

type Trial = { commit: string; tree: string; lines: string };

/** It needs the repository's turn. It lands the result if that has passed, and otherwise gives a commit to check. */
async function landOrPropose(
  parts: MergeParts,
  attempt: Attempt,
  comparison: Comparison,
  passed: Trial | undefined,
): Promise<Merged | Trial> {
  const { action } = attempt.job;
  return withScratch(parts.paths.reviews, async (scratch) => {
    const prepared = await prepareMerge(comparison, action, scratch, { hasWaited: true });
    const { tree, snapshot } = prepared;
    checkStillWanted(parts, attempt);
    const { hasChecks, lines, run } = proofOf(parts, action.sessionId);
    if (hasChecks && whyUnproven(run, tree) && !(passed?.tree === tree && passed.lines === lines)) {
      const commit = await comparison.target.git.commit(tree, [snapshot.targetHead, snapshot.head], "Trial merge");
      return { commit, tree, lines };
    }
    attempt.onLanding();
    return landMerge(comparison, action, prepared);
  });
}

/** The server is told this, so it names only well-known folders. */
function hintAtSetup({ program }: MergeParts, { project }: SessionRecord, lacking: string[]): string | undefined {
  if (lacking.length === 0) return undefined;
  const known = REBUILT_FOLDERS.find((name) => lacking.some((path) => posix.basename(path) === name));
  return (
    `The cause may be that its fresh checkout lacked ignored files that the worktree has${known ? `, such as ${known}` : ""}. ` +
    `Give the line that installs them, and merge again:\n${program} project set ${project.key} setup "LINE"`
  );
}

/** It throws a `Refusal` if anything but a check stands in the way. The repository is free while checks run. */
export async function landChecked(parts: MergeParts, attempt: Attempt): Promise<Ending> {
  const { job, signal, onChecks: onChange } = attempt;
  const { action } = job;
  async function deliver(comparison: Comparison, merged: Merged, wasInterrupted: boolean): Promise<Ending> {
    const told = { by: job.askedBy.name, wasInterrupted };
    return { state: "landed", landed: await deliverMerge(parts, comparison, action, merged, told) };
  }

  if (attempt.wasLanding) {
    const comparison = await findComparison(parts, action.sessionId);
    // If the base had not moved yet, the merge begins anew.
    const merged = await takeTurn(comparison.repository, () => finishMerge(comparison, action)).catch(() => undefined);
    if (merged) return deliver(comparison, merged, true);
  }
  let passed: Trial | undefined;
  for (;;) {
    checkStillWanted(parts, attempt);
    const comparison = await findComparison(parts, action.sessionId);
    if (action.pushTo) await checkBaseRoute(comparison, action.target, action.pushTo);
    const step = await takeTurn(comparison.repository, () => landOrPropose(parts, attempt, comparison, passed));
    if ("remark" in step) return deliver(comparison, step, false);
    onChange(null);
    const { record } = proofOf(parts, action.sessionId);
    let lacking: string[] = [];
    const run = await withTrialCheckout(parts, record, step.commit, signal, async (folder, top) => {
      const ran = await parts.checks.runIn({ record, folder, tree: step.tree, signal, onChange });
      if (verdictOf(ran) === "failed")
        lacking = await findUnprepared(parts, record, top, comparison.work.git).catch(() => []);
      return ran;
    });
    onChange(run);
    if (verdictOf(run) === "failed") return { state: "stopped", reason: hintAtSetup(parts, record, lacking) };
    passed = verdictOf(run) === "passed" ? step : undefined;
  }
}
