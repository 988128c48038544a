/** A report's verdicts, each beside its Done when item. They are only the agent's word, so none is green. */
import type { Criterion, Verdict } from "@handback/protocol/reports/vocabulary";
import { clsx } from "clsx";
import { CircleCheck, CircleDashed, CircleX, Contrast, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { TONE_TEXT, type Tone } from "../kit/badge.tsx";

export const VERDICT_LOOKS: Record<Verdict | "unanswered", { name: string; tone: Tone; Icon: LucideIcon }> = {
  met: { name: "Met", tone: "neutral", Icon: CircleCheck },
  partly: { name: "Partly met", tone: "warn", Icon: Contrast },
  not_met: { name: "Not met", tone: "bad", Icon: CircleX },
  unanswered: { name: "Unanswered", tone: "neutral", Icon: CircleDashed },
};

export function CriteriaList({ criteria }: { criteria: readonly Criterion[] }): ReactNode {
  return (
    <ul className="divide-y border-t">
      {criteria.map(({ number, text, verdict, note }, index) => {
        const { name, tone, Icon } = VERDICT_LOOKS[verdict ?? "unanswered"];
        return (
          <li key={index} className="flex items-start gap-2.5 px-4 py-2.5">
            <Icon className={clsx("mt-0.75", TONE_TEXT[tone], verdict === "partly" && "*:last:fill-current")} />
            <div className="min-w-0 flex-1 whitespace-pre-wrap">
              <p className="text-base">
                <span className="text-muted tabular-nums">{number === null ? "Added: " : `${number}. `}</span>
                {text}
              </p>
              {note && <p className="text-muted text-sm">{note}</p>}
            </div>
            <span className={clsx("mt-0.75 shrink-0 font-medium text-xs", TONE_TEXT[tone])}>{name}</span>
          </li>
        );
      })}
    </ul>
  );
}
