/** Finds out whether a turn was ended by the model's service, and how. A status says at most that there was an error. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Subscriber } from "./events.ts";
import type { Meter } from "./meter.ts";
import type { Processes } from "./processes.ts";

/** A CLI writes its transcript up to 0.3 seconds after its status. */
const TRANSCRIPT_MILLISECONDS = 1000;

interface Parts {
  meter: Pick<Meter, "readFault">;
  processes: Pick<Processes, "markFault">;
}

export function modelFaults({ meter, processes }: Parts): Subscriber {
  return {
    name: "model faults",
    followUp: {
      async turn_ended(record, { hasError }): Promise<void> {
        const worked = record.workingMilliseconds;
        await sleep(TRANSCRIPT_MILLISECONDS);
        const fault = (await meter.readFault(record)) ?? (hasError ? "waiting_error" : undefined);
        const isSameTurn = record.activity === "idle" && record.workingMilliseconds === worked;
        if (fault && isSameTurn) processes.markFault(record, fault);
      },
    },
  };
}
