import { UNDRAWN_BYTES } from "@handback/protocol/link/terminal";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { Screen } from "./screen.ts";
import { Viewer } from "./viewer.ts";

const NEARLY_ALL = "x".repeat(UNDRAWN_BYTES - 1);

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function floodedViewer() {
  const onReleased = vi.fn();
  const viewer = new Viewer({ sendBytes() {} }, {} as Screen, onReleased);
  viewer.output(NEARLY_ALL);
  expect(viewer.isPausing).toBe(true);
  return { viewer, onReleased };
}

test("a viewer that draws fast is waited for in every flood, until it has drawn", () => {
  const { viewer, onReleased } = floodedViewer();
  viewer.drawn(NEARLY_ALL.length);
  expect([viewer.isPausing, onReleased.mock.calls.length]).toEqual([false, 1]);
  viewer.output(NEARLY_ALL);
  expect(viewer.isPausing).toBe(true);
});

test("a slow one is waited for once, and then not for a while", () => {
  const { viewer, onReleased } = floodedViewer();
  vi.advanceTimersToNextTimer();
  expect([viewer.isPausing, onReleased.mock.calls.length]).toEqual([false, 1]);
  viewer.drawn(NEARLY_ALL.length);
  viewer.output(NEARLY_ALL);
  expect(viewer.isPausing).toBe(false);
});
