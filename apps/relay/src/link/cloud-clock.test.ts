import { randomUUID } from "node:crypto";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { scratchHome } from "../../test/scratch-home.ts";
import { CloudClock } from "./cloud-clock.ts";

beforeEach(() => void vi.useFakeTimers({ toFake: ["Date", "performance"] }));
afterEach(() => void vi.useRealTimers());

test("a server that signs the same time again and again slows the clock by half at most, also after a restart", () => {
  const [paths, id] = [scratchHome(), randomUUID()];
  const clock = new CloudClock(paths);
  clock.synchronize(id, 10_000);
  for (let handshake = 0; handshake < 6; handshake++) {
    vi.advanceTimersByTime(20_000);
    clock.synchronize(id, 10_000);
  }
  expect(clock.now()).toBe(70_000);

  const restarted = new CloudClock(paths);
  vi.advanceTimersByTime(20_000);
  restarted.synchronize(id, 10_000);
  expect(restarted.now()).toBe(80_000);
});

test("a server that was once ahead slows the clock only until it catches up, and a sleep is noticed", () => {
  const [clock, id] = [new CloudClock(scratchHome()), randomUUID()];
  clock.synchronize(id, 50_000);
  clock.synchronize(id, 10_000);
  expect(clock.now()).toBe(50_000);
  vi.advanceTimersByTime(100_000);
  expect([clock.now(), clock.hasSlipped()]).toEqual([110_000, false]);
  vi.setSystemTime(Date.now() + 60_000);
  expect(clock.hasSlipped()).toBe(true);
});
