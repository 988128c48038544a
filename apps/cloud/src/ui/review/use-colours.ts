/** Has a worker colour one file at a time, and ends the worker if a file takes too long. */
import pLimit from "p-limit";
import { useEffect, useState } from "react";
import type { HunkData, HunkTokens } from "react-diff-view";
import { COLOURED } from "./diff-limits.ts";

const inTurn = pLimit(1);
let running: Worker | undefined;

function colourInWorker(hunks: HunkData[], path: string): Promise<HunkTokens | undefined> {
  running ??= new Worker(new URL("./colour-worker.ts", import.meta.url));
  const worker = running;
  let deadline: ReturnType<typeof setTimeout> | undefined;
  return new Promise<HunkTokens | undefined>((resolve) => {
    function giveUp(): void {
      worker.terminate();
      running = undefined;
      resolve(undefined);
    }
    worker.onerror = giveUp;
    worker.onmessage = ({ data }: MessageEvent<HunkTokens | "begun" | undefined>): void => {
      // The time that the worker takes to load does not count.
      if (data === "begun") deadline = setTimeout(giveUp, COLOURED.milliseconds);
      else resolve(data ?? undefined);
    };
    worker.postMessage({ hunks, path });
  }).finally(() => clearTimeout(deadline));
}

/** Undefined until the colours of these very hunks have come, and for code that stays plain. */
export function useColours(hunks: HunkData[], path: string): HunkTokens | undefined {
  const [coloured, setColoured] = useState<{ hunks: HunkData[]; tokens: HunkTokens | undefined }>();
  useEffect(() => {
    let isShown = true;
    void inTurn(async () => {
      if (isShown) setColoured({ hunks, tokens: await colourInWorker(hunks, path) });
    });
    return () => {
      isShown = false;
    };
  }, [hunks, path]);
  return coloured?.hunks === hunks ? coloured.tokens : undefined;
}
