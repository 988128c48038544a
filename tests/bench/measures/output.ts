// A flood of output, from the program to the viewer, with every byte checked.
// It sends 20,000,000 bytes of base64 through `cat`, in lines of 76 characters and then with no line end, and takes the
// median of 5 floods after 1 to warm up. Handback skips a viewer that falls 4 MB behind, and such a flood is counted
// and repeated. The keeper need not draw plain text that scrolls away at once, so coloured output would cost more.
import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { makeScratchFolder } from "../../support/scratch.ts";
import { type Figure, type Measure, percentile } from "../measure.ts";
import { allTerminals, takeTurns } from "../sides/all-sides.ts";
import type { Terminal } from "../sides/side.ts";

/** Between floods, so that no side is timed while another is still busy. */
const PAUSE_MS = 200;
/** Silence for this long says that a flood whose length is no longer known is over. */
const AFTER_SKIP_MS = 1000;
const MOST_SKIPS = 10;

function hashOf(chunks: (Uint8Array | string)[]): string {
  return chunks.reduce((hash, chunk) => hash.update(chunk), createHash("sha256")).digest("hex");
}

/** Undefined if the viewer was skipped, once the rest of that flood has passed. */
async function tryFlood(terminal: Terminal, text: string): Promise<number | undefined> {
  const chunks: Uint8Array[] = [];
  let missing = text.length;
  const arrived = new Promise<boolean>((resolve) => {
    terminal.onSkipped = () => resolve(false);
    terminal.onOutput = (bytes) => {
      chunks.push(bytes);
      missing -= bytes.length;
      if (missing <= 0) resolve(true);
    };
  });
  const askedAt = performance.now();
  terminal.type("\n");
  const isWhole = await Promise.race([arrived, terminal.broken]);
  const milliseconds = performance.now() - askedAt;
  if (isWhole) assert.equal(hashOf(chunks), hashOf([text]), "The output did not arrive as it was printed.");
  do await sleep(isWhole ? PAUSE_MS : AFTER_SKIP_MS);
  while (!isWhole && chunks.splice(0).length > 0);
  return isWhole ? milliseconds : undefined;
}

export const output: Measure = async (bench) => {
  const megabytes = bench.size(20, 1);
  const unbroken = randomBytes((megabytes * 1e6 * 3) / 4).toString("base64");
  const inLines = unbroken.replace(/.{76}/g, "$&\r\n").slice(0, unbroken.length);
  const file = join(makeScratchFolder("output"), "text");
  const terminals = await allTerminals(bench, `while read line; do cat ${file}; done`);
  const rounds = bench.size({ warmUp: 1, count: 5 }, { warmUp: 0, count: 1 });
  let skips = 0;
  async function timeFlood(terminal: Terminal, text: string): Promise<number> {
    const milliseconds = await tryFlood(terminal, text);
    if (milliseconds !== undefined) return milliseconds;
    assert.ok(++skips <= MOST_SKIPS, "The viewer keeps falling behind.");
    return timeFlood(terminal, text);
  }

  const figures: Figure[] = [];
  for (const [shape, text] of Object.entries({ "in lines": inLines, "with no line end": unbroken })) {
    writeFileSync(file, text);
    const { handback, hapi, floor } = await takeTurns(terminals, rounds, (terminal) => timeFlood(terminal, text));
    const figure = { name: `${megabytes} MB of output, ${shape}`, unit: "ms", handback: percentile(handback, 50) };
    figures.push(
      { ...figure, peer: { name: "HAPI", value: hapi && percentile(hapi, 50) }, target: { of: "ratio", atMost: 1 } },
      { ...figure, peer: { name: "Floor", value: percentile(floor, 50) }, target: { of: "ratio", atMost: 1.5 } },
    );
  }
  return [...figures, { name: "Repeated because the viewer was skipped", unit: "floods", handback: skips }];
};
