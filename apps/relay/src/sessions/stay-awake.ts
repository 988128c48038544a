/** Keeps the computer awake while an agent works, or waits for an answer that can come from another device. */
import type { Activity } from "@handback/protocol/sessions/vocabulary";
import type { AwakeReason, KeepAwake } from "../awake/keep-awake.ts";
import type { Subscriber } from "./events.ts";
import type { Questions } from "./questions.ts";
import type { SessionRecord, SessionRecords } from "./records.ts";

interface Parts {
  records: Pick<SessionRecords, "withProcess">;
  questions: Pick<Questions, "hasOpen">;
}

const BUSY: (Activity | undefined)[] = ["working", "waiting_answer", "waiting_permission", "waiting_trust"];

export function agentsAreBusy({ records, questions }: Parts): AwakeReason {
  const isBusy = (record: SessionRecord): boolean =>
    record.isSettingUp || BUSY.includes(record.activity) || questions.hasOpen(record);
  return () => records.withProcess("live").some(isBusy);
}

export function reviewAwake(keepAwake: Pick<KeepAwake, "review">): Subscriber {
  const review = (): void => keepAwake.review();
  return { name: "keep-awake", on: { launched: review, activity_changed: review, answered: review, ended: review } };
}
