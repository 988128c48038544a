/** A run of checks: its verdict, and each check's result. */
import type { CheckResult, CheckRun } from "@handback/protocol/checks/results";
import { type ChecksVerdict, verdictOf } from "@handback/protocol/checks/verdict";
import { clsx } from "clsx";
import { Check, CircleDashed, X } from "lucide-react";
import type { ReactNode } from "react";
import { TONE_TEXT, type Tone } from "../kit/badge.tsx";
import { Spinner } from "../kit/spinner.tsx";
import { ChecksBadge } from "./checks-badge.tsx";

const RESULTS: Record<CheckResult["result"], { word: string; tone: Tone; icon: ReactNode }> = {
  waiting: { word: "Waiting", tone: "neutral", icon: <CircleDashed /> },
  running: { word: "Running", tone: "neutral", icon: <Spinner /> },
  passed: { word: "Passed", tone: "good", icon: <Check /> },
  failed: { word: "Failed", tone: "bad", icon: <X /> },
};

const CAUSES = { stopped: "Stopped", timeout: "Ran out of time", unstarted: "Could not run" };

const REMARKS: Partial<Record<ChecksVerdict, string>> = {
  none: "The computer ran nothing on this work.",
  stale: "The work or its checks have changed since they ran.",
};

function formatTime(milliseconds: number): string {
  const seconds = Math.max(1, Math.round(milliseconds / 1000));
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

function CheckLine({ check, isStale }: { check: CheckResult; isStale: boolean }): ReactNode {
  const { word, tone, icon } = RESULTS[check.result];
  const colour = TONE_TEXT[isStale ? "neutral" : tone];
  return (
    <p className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2.5">
      <span className={colour}>{icon}</span>
      <span className="min-w-0 truncate font-mono">{check.name}</span>{" "}
      <span className={clsx("font-medium text-xs", colour)}>
        {check.cause ? CAUSES[check.cause] : word}
        {isStale && " earlier"}
      </span>{" "}
      {check.milliseconds !== undefined && <span className="text-muted text-xs">{formatTime(check.milliseconds)}</span>}{" "}
      {check.failsOnBase && <span className="text-muted text-xs">Fails on the base too</span>}
    </p>
  );
}

interface ChecksSummaryProps {
  run: CheckRun | null;
  className?: string;
  /** What stands at the end of a check's line. */
  beside?: (check: CheckResult) => ReactNode;
  /** What can be done about it. */
  children?: ReactNode;
}

export function ChecksSummary({ run, className, beside, children }: ChecksSummaryProps): ReactNode {
  const remark = REMARKS[verdictOf(run)];
  return (
    <section aria-label="Checks" className={clsx("space-y-2", className)}>
      <p className="flex flex-wrap items-center gap-x-3 gap-y-0.5 text-base">
        <ChecksBadge run={run} />{" "}
        <span className="text-muted text-sm empty:hidden">
          {remark ??
            (run &&
              run.rounds > 0 &&
              `A failure went back to the agent ${run.rounds === 1 ? "once" : `${run.rounds} times`}.`)}
        </span>
      </p>
      {run && run.checks.length > 0 && (
        <ul className="space-y-1 text-sm">
          {run.checks.map((check) => (
            <li key={check.name} className="flex items-center gap-2.5">
              <CheckLine check={check} isStale={run.isStale} />
              {beside?.(check)}
            </li>
          ))}
        </ul>
      )}
      {children}
    </section>
  );
}
