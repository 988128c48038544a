// Keeps any one user of the database pool to a share of it, so that their backlog waits outside the pool's own queue.

/** As long as a transaction waits for a connection. */
const WAIT_MILLISECONDS = 15_000;

export interface Turns {
  /** Runs the work once the holder has fewer than their share under way. First come, first served. */
  take<Result>(holder: string, work: () => Promise<Result>): Promise<Result>;
}

interface Line {
  running: number;
  waiting: Set<() => void>;
}

function awaitTurn({ waiting }: Line, patience: number): Promise<void> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      waiting.delete(admit);
      // No refusal: a relay's entry that is refused is never sent again.
      reject(new Error("Gave up waiting for a turn at the database."));
    }, patience);
    const admit = (): void => {
      clearTimeout(timer);
      waiting.delete(admit);
      resolve();
    };
    waiting.add(admit);
  });
}

export function createTurns(share: number, patience: number = WAIT_MILLISECONDS): Turns {
  const lines = new Map<string, Line>();
  return {
    async take(holder, work) {
      const line = lines.get(holder) ?? { running: 0, waiting: new Set() };
      lines.set(holder, line);
      if (line.running < share) line.running += 1;
      else await awaitTurn(line, patience);
      try {
        return await work();
      } finally {
        const [next] = line.waiting;
        if (next) next();
        else if (--line.running === 0) lines.delete(holder);
      }
    },
  };
}
