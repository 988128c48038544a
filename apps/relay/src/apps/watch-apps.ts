/** Follows each app until it listens, and stops those whose folder has gone. */
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { ComputerDescription } from "@handback/protocol/link/description";
import { isListening, SILENT_AFTER_SECONDS } from "@handback/protocol/sessions/apps";
import type { Clock } from "../link/cloud-clock.ts";
import type { Describer } from "../link/describer.ts";
import type { Subscriber } from "../sessions/events.ts";
import type { Processes } from "../sessions/processes.ts";
import type { SessionRecord, SessionRecords } from "../sessions/records.ts";
import { probe } from "./probe.ts";

const PROBE_MILLISECONDS = { starting: 250, silent: 2000 };

interface Parts {
  records: Pick<SessionRecords, "change" | "withProcess">;
  describer: Pick<Describer, "describe">;
  clock: Pick<Clock, "now">;
}

async function awaitListening({ records, describer, clock }: Parts, record: SessionRecord): Promise<void> {
  while (record.app && record.process !== "ended" && !isListening(record.app.state)) {
    const { app } = record;
    const waiting = clock.now() - record.startedAt < SILENT_AFTER_SECONDS * 1000 ? "starting" : "silent";
    const state = (await probe(app.port)) ?? waiting;
    if (state !== app.state) {
      records.change(record, { app: { ...app, state } });
      describer.describe();
    }
    if (state === waiting) await sleep(PROBE_MILLISECONDS[waiting], undefined, { ref: false });
  }
}

export function runningApps(records: SessionRecords): ComputerDescription["apps"] {
  return records
    .withProcess("live")
    .flatMap(({ sessionId, run, app }) =>
      app && !records.isOfEndedPairing(sessionId) ? { sessionId, run, port: app.port, state: app.state } : [],
    );
}

export function appWatcher(parts: Parts): Subscriber {
  const describe = ({ app }: SessionRecord): void => app && parts.describer.describe();
  return {
    name: "apps",
    on: { launched: describe, ended: describe },
    followUp: { launched: (record) => awaitListening(parts, record) },
  };
}

/** For a worktree that was removed with git or by hand. */
export async function stopAppsWithoutFolder({
  records,
  processes,
}: Parts & { processes: Pick<Processes, "stop"> }): Promise<void> {
  const left = records.withProcess("live").filter(({ app, folder }) => app && !existsSync(folder));
  await Promise.all(left.map((record) => processes.stop(record)));
}
