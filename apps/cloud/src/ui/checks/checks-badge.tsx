/** A run of checks in a few words. Only a pass on the work as it is now is green. */
import type { CheckRun } from "@handback/protocol/checks/results";
import { type ChecksVerdict, verdictOf } from "@handback/protocol/checks/verdict";
import { clsx } from "clsx";
import { type LucideIcon, ShieldAlert, ShieldCheck, ShieldEllipsis, ShieldOff, ShieldX } from "lucide-react";
import type { ReactNode } from "react";
import { TONE_TEXT, type Tone } from "../kit/badge.tsx";

const LOOKS: Record<ChecksVerdict, { words: string; tone: Tone; Icon: LucideIcon }> = {
  none: { words: "No checks", tone: "neutral", Icon: ShieldOff },
  running: { words: "Checks are running", tone: "neutral", Icon: ShieldEllipsis },
  mending: { words: "Checks failed, back with the agent", tone: "warn", Icon: ShieldEllipsis },
  stale: { words: "Checks are stale", tone: "warn", Icon: ShieldAlert },
  failed: { words: "Checks failed", tone: "bad", Icon: ShieldX },
  passed: { words: "Checks passed", tone: "good", Icon: ShieldCheck },
};

export function ChecksBadge({ run, children }: { run: CheckRun | null; children?: ReactNode }): ReactNode {
  const verdict = verdictOf(run);
  const { words, tone, Icon } = LOOKS[verdict];
  return (
    <span
      data-checks={verdict}
      className={clsx("inline-flex min-w-0 items-center gap-1.5 font-medium", TONE_TEXT[tone])}
    >
      <Icon />
      <span className="min-w-0">
        {words}
        {children}
      </span>
    </span>
  );
}
