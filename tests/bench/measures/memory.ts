// What sessions cost the computer while they idle, without the agents themselves.
// It reads the PSS of the computer's processes 15 s after the first session and 30 s after the fifth, and their
// processor time over the last 15 s. The agents print nothing. Each computer runs its own copy of its runtime, so it
// shares no pages with its server.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Measure } from "../measure.ts";
import { processorMilliseconds, pssMebibytes } from "../processes.ts";
import { bothSides } from "../sides/all-sides.ts";
import type { Side } from "../sides/side.ts";

const SESSIONS = 5;

async function watchIdle(side: Side, restMs: number) {
  await side.startAgent();
  await sleep(restMs);
  const withOne = pssMebibytes(side.processes());
  for (let started = 1; started < SESSIONS; started++) await side.startAgent();
  await sleep(restMs);
  const processes = side.processes();
  const usedBefore = processorMilliseconds(processes);
  await sleep(restMs);
  assert.deepEqual(side.processes(), processes, "A process came or went while the computer should have been idle.");
  const withAll = pssMebibytes(processes);
  const busyPercent = (100 * (processorMilliseconds(processes) - usedBefore)) / restMs;
  return { withAll, further: (withAll - withOne) / (SESSIONS - 1), busyPercent };
}

export const memory: Measure = async (bench) => {
  const sides = await bothSides(bench);
  // Both runtimes give memory back some seconds after their last work.
  const restMs = bench.size(15_000, 100);
  const [handback, hapi] = await Promise.all(Object.values(sides).map((side) => watchIdle(side, restMs)));
  const both = (key: string) => ({ handback: handback[key], peer: { name: "HAPI", value: hapi?.[key] } });
  return [
    {
      name: `Memory with ${SESSIONS} sessions`,
      unit: "MiB",
      ...both("withAll"),
      target: { of: "ratio", atMost: 1 / 3 },
    },
    { name: "Memory for each further session", unit: "MiB", ...both("further"), target: { of: "value", atMost: 5 } },
    {
      name: "Processor while they idle",
      unit: "% of a core",
      ...both("busyPercent"),
      target: { of: "value", atMost: 0.5 },
    },
  ];
};
