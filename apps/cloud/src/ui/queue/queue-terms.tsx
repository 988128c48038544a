"use client";
/** An approval's terms: as fields for whoever writes it, and as facts for whoever is asked to allow it. */
import type { QueueAction } from "@handback/protocol/commands/order";
import { LIMITS } from "@handback/protocol/limits";
import { DEFAULT_QUEUE_HOURS } from "@handback/protocol/queue/vocabulary";
import { count } from "@handback/protocol/wording";
import type { ReactNode } from "react";
import { cloudTime } from "../browser/cloud-clock.ts";
import { Select, TextField } from "../kit/fields.tsx";
import { Fact } from "../kit/list.tsx";
import { useFormatTime } from "./use-format-time.ts";

export interface Terms {
  atOnce: number;
  /** As a `datetime-local` field has it, which is empty while it is half typed. Null means now. */
  begins: string | null;
  hours: number;
}

const HOURS = [DEFAULT_QUEUE_HOURS, 48, 72, LIMITS.queueHours];
const AT_ONCE = Array.from({ length: LIMITS.queuedAtOnce }, (_, index) => String(index + 1));
const BEGINNINGS = [
  { value: "now", label: "Now" },
  { value: "later", label: "At a time" },
];

function describeHours(hours: number): string {
  return hours > 24 && hours % 24 === 0 ? count(hours / 24, "day") : count(hours, "hour");
}

/** In the reader's zone, as the field takes it. */
export function localTime(at: number): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

function nextHour(): string {
  const now = new Date(cloudTime());
  return localTime(now.setHours(now.getHours() + 1, 0));
}

/** NaN while the time is half typed. */
export function beginningOf({ begins }: Terms): number | undefined {
  return begins === null ? undefined : new Date(begins).getTime();
}

/** The cells of a grid. */
export function TermsFields({ terms, onChange }: { terms: Terms; onChange(changes: Partial<Terms>): void }): ReactNode {
  return (
    <>
      <Select
        label="At once"
        options={AT_ONCE.map((value) => ({ value, label: count(Number(value), "task") }))}
        value={String(terms.atOnce)}
        onChange={(value) => onChange({ atOnce: Number(value) })}
      />
      <Select
        label="Begin"
        options={BEGINNINGS}
        value={terms.begins === null ? "now" : "later"}
        onChange={(value) => onChange({ begins: value === "now" ? null : nextHour() })}
      />
      <Select
        label="Good for"
        options={[...new Set([...HOURS, terms.hours])]
          .sort((one, other) => one - other)
          .map((hours) => ({ value: String(hours), label: describeHours(hours) }))}
        value={String(terms.hours)}
        onChange={(value) => onChange({ hours: Number(value) })}
      />
      {terms.begins !== null && (
        <div className="col-span-full">
          <TextField
            label="Time"
            type="datetime-local"
            value={terms.begins}
            onChange={(begins) => onChange({ begins })}
          />
        </div>
      )}
    </>
  );
}

export function TermsFacts({ action: { atOnce, beginsAt, hours } }: { action: QueueAction }): ReactNode {
  const formatTime = useFormatTime();
  return (
    <>
      {atOnce && <Fact name="At once">{count(atOnce, "task")}</Fact>}
      <Fact name="Begins">{beginsAt === undefined ? "When you allow it" : formatTime(beginsAt)}</Fact>
      <Fact name="Good for">{describeHours(hours)}</Fact>
    </>
  );
}
