/** When a task that others wait for lets them go ahead. */
import type { Outcome } from "../reports/vocabulary.ts";
import { isClosed, type TaskStatus } from "./vocabulary.ts";

export interface Dependency {
  status: TaskStatus;
  /** The outcome of its latest hand-back. Move to review counts as `done`. */
  outcome: Outcome | null;
  /** The checks of that hand-back failed, or have not settled. */
  heldByChecks: boolean;
}

export function isMet({ status, outcome, heldByChecks }: Dependency): boolean {
  return isClosed(status) || (status === "in_review" && outcome === "done" && !heldByChecks);
}

/** The dependencies whose branches a task's new worktree begins with. Canceled work is left out. */
export function keysToBuildOn(waitsFor: readonly { key: string; status: TaskStatus }[]): string[] {
  return waitsFor.filter(({ status }) => status !== "canceled").map(({ key }) => key);
}
