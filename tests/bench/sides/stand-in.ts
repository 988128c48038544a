// The program that both sides launch as their agent. It notes the time, and stays.
import { once } from "node:events";
import { readFileSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeScratchFolder } from "../../support/scratch.ts";
import { processTree } from "../processes.ts";

const START_MS = 60_000;

/** HAPI gives its agent `--input-format`, and Handback `--name`. Any other call is a probe. */
const script = (notes: string) => `#!/bin/bash
case " $* " in
  *" --input-format "* | *" --name "*) echo "$EPOCHREALTIME $$" >> '${notes}'; exec cat > /dev/null ;;
  *) echo '2.1.358 (Claude Code)' ;;
esac
`;

export function makeStandIn() {
  const folder = makeScratchFolder("agent");
  const program = join(folder, "claude");
  const notes = join(folder, "starts");
  writeFileSync(notes, "");
  writeFileSync(program, script(notes), { mode: 0o755 });
  const starts = () =>
    [...readFileSync(notes, "utf8").matchAll(/^(\S+) (\d+)\n/gm)].map(([, seconds, pid]) => ({
      at: Number(seconds) * 1000,
      pid: Number(pid),
    }));

  return {
    folder,
    program,
    /** The agents that are running. */
    processes: () => starts().flatMap(({ pid }) => processTree(pid)),
    /** Milliseconds from the request to the moment that the agent noted. */
    async timeStart(request: () => Promise<unknown>): Promise<number> {
      const before = starts().length;
      const watcher = watch(notes);
      try {
        const askedAt = performance.timeOrigin + performance.now();
        await request();
        const signal = AbortSignal.timeout(START_MS);
        while (starts().length === before) await once(watcher, "change", { signal });
        return starts()[before].at - askedAt;
      } finally {
        watcher.close();
      }
    },
  };
}
