/** What Send the failure back writes. The computer adds the output, which therefore never passes the server. */
import { failedNames } from "@handback/protocol/checks/merge-rules";
import type { CheckRun } from "@handback/protocol/checks/results";
import { verdictOf } from "@handback/protocol/checks/verdict";

export interface FailureReply {
  preface: string;
  checkRunId: string;
}

/** Undefined unless the run has settled on a failure. */
export function failureReply(run: CheckRun | null | undefined): FailureReply | undefined {
  if (!run || verdictOf(run) !== "failed") return undefined;
  return { preface: `These checks failed: ${failedNames(run)}. Mend that, and hand back again.`, checkRunId: run.id };
}
