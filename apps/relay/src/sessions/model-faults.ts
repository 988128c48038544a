/** Finds out whether a turn was ended by the model's service, and how. A status says at most that there was an error. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Activity } from "@handback/protocol/sessions/vocabulary";
import type { Subscriber } from "./events.ts";
import type { Meter } from "./meter.ts";
import type { Processes } from "./processes.ts";

/** A CLI writes its transcript up to 0.3 seconds after its status. */
const TRANSCRIPT_MILLISECONDS = 1000;
/** On a busy computer it can take much longer. A limit that passed for any other error would pause no queue. */
const LATE_READINGS = 10;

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
        const isStill = (activity: Activity): boolean =>
          record.activity === activity && record.workingMilliseconds === worked;
        await sleep(TRANSCRIPT_MILLISECONDS);
        let recorded = await meter.readFault(record);
        const fault = recorded ?? (hasError ? "waiting_error" : undefined);
        if (!fault || !isStill("idle")) return;
        processes.markFault(record, fault);
        for (let count = 0; count < LATE_READINGS && !recorded && isStill(fault); count++) {
          await sleep(TRANSCRIPT_MILLISECONDS, undefined, { ref: false });
          recorded = await meter.readFault(record);
          if (recorded && recorded !== fault && isStill(fault)) processes.markFault(record, recorded);
        }
      },
    },
  };
}
