/** How an agent says that its work came out. That is only its word, so it is never green. */
import { describeOutcome, type Outcome } from "@handback/protocol/reports/vocabulary";
import type { ReactNode } from "react";
import { Badge, type Tone } from "../kit/badge.tsx";

const TONES: Record<Outcome, Tone> = { done: "neutral", partial: "warn", blocked: "bad" };

export function OutcomeBadge({ outcome }: { outcome: Outcome }): ReactNode {
  return <Badge tone={TONES[outcome]}>{describeOutcome(outcome)}</Badge>;
}
