// What a crowd of connected computers costs one server process, and how soon it is back after a restart.
// Each of the 10,000 computers has its own account and ten old commands, and runs no agent. Memory is the growth of the
// server's PSS from one computer to all, with no forced garbage collection. Starts are timed on one real relay, 200
// before the others connect and 200 after. The restart runs from SIGTERM, with no drain time, until every computer is
// stored as online again. The clients, the server, Postgres and Redis share the machine's cores.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { type Measure, percentile } from "../measure.ts";
import { processorMilliseconds, pssMebibytes } from "../processes.ts";
import { seedCrowd } from "../sides/crowd.ts";
import { type Handback, startHandback } from "../sides/handback.ts";
import { startService } from "../sides/service.ts";
import { until } from "../until.ts";

/** Between starts, so that none is timed while the last one is being recorded. */
const PAUSE_MS = 40;
/** Fewer than a computer allows at once. */
const OPEN_SESSIONS = 19;
const LOOK_MS = 250;
/** Twice the target, so that a miss is still a figure. */
const PATIENCE_MS = 120_000;

async function timeStarts(handback: Handback, count: number): Promise<number[]> {
  const samples: number[] = [];
  while (samples.length < count) {
    samples.push(await handback.startAgent());
    if (samples.length % OPEN_SESSIONS === 0 || samples.length === count) await handback.stopSessions();
    await sleep(PAUSE_MS);
  }
  return samples;
}

export const computers: Measure = async ({ size, closers }) => {
  const amount = size(10_000, 50);
  const starts = size(200, 1);
  const service = await startService(closers);
  const handback = await startHandback(closers, service.environment);
  const { system } = handback;
  await timeStarts(handback, size(OPEN_SESSIONS, 1));
  const crowd = await seedCrowd(closers, service.superuserUrl, system, amount);
  const isWhole = async (welcomes: number) => {
    const now = await crowd.count();
    return now.linked === amount && now.welcomes >= welcomes && (await crowd.countOnline()) === amount;
  };

  const alone = await timeStarts(handback, starts);
  const memoryAlone = pssMebibytes([system.pid()]);
  await crowd.connect();
  await until("every computer's link", () => isWhole(amount), LOOK_MS, PATIENCE_MS);
  const connected = await crowd.count();
  const crowded = await timeStarts(handback, starts);
  const memoryCrowded = pssMebibytes([system.pid()]);

  // From one sweep to the next.
  const restMs = size(5000, 100);
  const usedBefore = processorMilliseconds([system.pid()]);
  await sleep(restMs);
  const busyPercent = (100 * (processorMilliseconds([system.pid()]) - usedBefore)) / restMs;
  assert.deepEqual(await crowd.count(), connected, "A link dropped while the server was up.");

  const stoppedAt = performance.now();
  await system.restart("SIGTERM");
  const usedToStart = processorMilliseconds([system.pid()]);
  await until("every computer's return", () => isWhole(connected.welcomes + amount), LOOK_MS, PATIENCE_MS);
  const seconds = (performance.now() - stoppedAt) / 1000;
  const eachReturn = (processorMilliseconds([system.pid()]) - usedToStart) / amount;

  const many = `${amount.toLocaleString("en")} computers`;
  return [
    {
      name: `Server's memory for each of ${many}`,
      unit: "KiB",
      handback: (1024 * (memoryCrowded - memoryAlone)) / amount,
      target: { of: "value", atMost: 50 },
    },
    { name: "Server's memory with one computer", unit: "MiB", handback: memoryAlone },
    {
      name: `Start with ${many}, p99`,
      unit: "ms",
      handback: percentile(crowded, 99),
      peer: { name: "With one", value: percentile(alone, 99) },
      target: { of: "ratio", atMost: 2 },
    },
    { name: `Server's processor while ${many} idle`, unit: "% of a core", handback: busyPercent },
    { name: `All ${many} back after a restart`, unit: "s", handback: seconds, target: { of: "value", atMost: 60 } },
    { name: "Server's processor for each that comes back", unit: "ms", handback: eachReturn },
  ];
};
