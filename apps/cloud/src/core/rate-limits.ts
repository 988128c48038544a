/** How the entry points hold a caller to their rates. */
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "@handback/protocol/refusal";
import { count } from "@handback/protocol/wording";
import type { RateKind } from "../platform/limits/rates.ts";
import type { Actor } from "./actor.ts";
import type { Services } from "./services.ts";

/** Gives the seconds to wait, or 0 if the use was counted. */
export function spendRate(services: Services, kind: RateKind, payers: Partial<Record<RateKind, string>>): number {
  const milliseconds = services.rates.spend(payers);
  if (milliseconds > 0) services.metrics.limited.inc({ limit: kind });
  return Math.ceil(milliseconds / 1000);
}

export function requireRate(services: Services, { userId }: Actor, kind: "actions" | "sockets"): void {
  const seconds = spendRate(services, kind, { [kind]: userId });
  if (seconds === 0) return;
  throw new Refusal("throttled", `Your account is making too many requests. Try again in ${count(seconds, "second")}.`);
}

/** A relay is slowed and never refused, since it does not send again what was refused. */
export async function paceComputer(services: Services, { userId }: Actor): Promise<void> {
  const { signal } = services.stopping;
  while (!signal.aborted) {
    const seconds = spendRate(services, "computers", { computers: userId });
    if (seconds === 0) return;
    await sleep(seconds * 1000, undefined, { signal, ref: false }).catch(() => {});
  }
}
