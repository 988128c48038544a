// From a key at the viewer to its echo there.
// It sends 500 keys to `cat` in a raw terminal, 5 ms apart, after 20 to warm up. Handback's viewer is a Node client on
// the page's socket and sealed channel. No side draws anything.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { type Figure, type Measure, percentile } from "../measure.ts";
import { allTerminals, takeTurns } from "../sides/all-sides.ts";
import type { Terminal } from "../sides/side.ts";

const KEYS = "abcdefghijklmnopqrstuvwxyz";
const PAUSE_MS = 5;

async function timeEcho(terminal: Terminal, round: number): Promise<number> {
  const key = KEYS[round % KEYS.length];
  const echoed = new Promise<Uint8Array>((resolve) => {
    terminal.onOutput = resolve;
  });
  const typedAt = performance.now();
  terminal.type(key);
  const bytes = await Promise.race([echoed, terminal.broken]);
  const milliseconds = performance.now() - typedAt;
  assert.equal(Buffer.from(bytes).toString(), key);
  await sleep(PAUSE_MS);
  return milliseconds;
}

export const echo: Measure = async (bench) => {
  const rounds = bench.size({ warmUp: 20, count: 500 }, { warmUp: 0, count: 30 });
  const { handback, hapi, floor } = await takeTurns(await allTerminals(bench, "exec cat"), rounds, timeEcho);
  const beside = (name: string, samples: number[] | undefined, percent: number): Figure => ({
    name: `Keystroke echo, p${percent}`,
    unit: "ms",
    handback: percentile(handback, percent),
    peer: { name, value: samples && percentile(samples, percent) },
  });
  return [
    { ...beside("HAPI", hapi, 50), target: { of: "ratio", atMost: 1 } },
    { ...beside("HAPI", hapi, 99), target: { of: "ratio", atMost: 1 } },
    beside("Floor", floor, 50),
  ];
};
