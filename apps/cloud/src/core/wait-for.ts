import type { Services } from "./services.ts";

export interface Wait<Value> {
  topic: string;
  milliseconds: number;
  /** Ends the wait early. */
  signal?: AbortSignal;
  read(): Promise<Value>;
  isSettled(value: Value): boolean;
}

/**
 * Reads until `isSettled`, waking only when the topic is announced. When the wait ends it reads once more and gives
 * that, so an announcement that was lost delays an answer but never hides it. A server that stops ends every wait.
 */
export async function waitFor<Value>(
  { bus, stopping }: Pick<Services, "bus" | "stopping">,
  wait: Wait<Value>,
): Promise<Value> {
  let wake = (): void => {};
  let isOver = stopping.signal.aborted || (wait.signal?.aborted ?? false);
  const end = (): void => {
    isOver = true;
    wake();
  };
  wait.signal?.addEventListener("abort", end);
  stopping.signal.addEventListener("abort", end);
  const unsubscribe = await bus.subscribe(wait.topic, () => wake());
  const timer = setTimeout(end, wait.milliseconds).unref();
  try {
    for (;;) {
      const change = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const value = await wait.read();
      if (isOver || wait.isSettled(value)) return value;
      await change;
    }
  } finally {
    clearTimeout(timer);
    wait.signal?.removeEventListener("abort", end);
    stopping.signal.removeEventListener("abort", end);
    unsubscribe();
  }
}
