// From a start request made elsewhere to the agent's process.
// The clock runs from a hosted agent's `start_session`, under `remote-start auto` and `isolate off`, to the time that a
// stand-in agent notes as its first act. For HAPI it runs from the spawn request through the first message, which
// spawns the same stand-in. It takes 40 starts after 3 to warm up. The keeper is already running, and the relay asks
// the login shell for its environment only once in 30 seconds.
import { setTimeout as sleep } from "node:timers/promises";
import { type Measure, percentile } from "../measure.ts";
import { bothSides, takeTurns } from "../sides/all-sides.ts";

/** Between starts, so that none is timed while the last one's end is being recorded. */
const PAUSE_MS = 100;

export const start: Measure = async (bench) => {
  const rounds = bench.size({ warmUp: 3, count: 40 }, { warmUp: 0, count: 2 });
  const { handback, hapi } = await takeTurns(await bothSides(bench), rounds, async (side) => {
    const milliseconds = await side.startAgent();
    await side.stopSessions();
    await sleep(PAUSE_MS);
    return milliseconds;
  });
  return [50, 95].map((percent) => ({
    name: `Start request to the agent's process, p${percent}`,
    unit: "ms",
    handback: percentile(handback, percent),
    peer: { name: "HAPI", value: hapi && percentile(hapi, percent) },
    target: { of: "ratio", atMost: 0.1 },
  }));
};
