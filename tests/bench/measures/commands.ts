// The commands that scripts run most often, from spawn to exit, beside `node -e 0`. The relay is connected, five sessions
// are open, and the project has at least 20 tasks. They take turns, 30 times after 3 to warm up.
import assert from "node:assert/strict";
import { outputOf, startProgram } from "../../support/program.ts";
import { type Measure, percentile } from "../measure.ts";
import { takeTurns } from "../sides/all-sides.ts";

/** What each has to print. */
const COMMANDS = { status: /running, connected/, sessions: /BENCH-\d+/, "task list": /BENCH-\d+/ };

export const commands: Measure = async (bench) => {
  const { system, agent, startAgent, stopSessions } = await bench.handback();
  bench.closers.add(stopSessions);
  for (let count = 0; count < bench.size(5, 1); count++) await startAgent();
  for (let count = 0; count < 15; count++) await agent.call("create_task", { project: "BENCH", title: "Be listed" });
  const subjects = Object.entries(COMMANDS).map(([name, printed]) => [
    name,
    { words: [system.programs.relay, ...name.split(" ")], printed },
  ]);
  const samples = await takeTurns(
    { node: { words: ["-e", "0"], printed: /^$/ }, ...Object.fromEntries(subjects) },
    bench.size({ warmUp: 3, count: 30 }, { warmUp: 0, count: 1 }),
    async ({ words, printed }) => {
      const began = performance.now();
      const output = await outputOf(startProgram(process.execPath, words, { env: system.environment }).finished);
      const milliseconds = performance.now() - began;
      assert.match(output, printed);
      return milliseconds;
    },
  );
  return Object.keys(COMMANDS).map((name) => ({
    name: `\`handback ${name}\`, p50`,
    unit: "ms",
    handback: percentile(samples[name], 50),
    peer: { name: "`node -e 0`", value: percentile(samples.node, 50) },
    target: { of: "ratio", atMost: 3 },
  }));
};
