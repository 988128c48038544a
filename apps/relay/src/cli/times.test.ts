import { beforeEach, expect, test, vi } from "vitest";
import { formatTime, parseTime } from "./times.ts";

/** A Saturday, at 17:40 in Berlin. The clocks there go forward that night. */
const NOW = Date.parse("2027-03-27T16:40:20Z");

beforeEach(() => void vi.stubEnv("TZ", "Europe/Berlin"));

test.each([
  ["22:30", "Sat 27 Mar, 22:30"],
  ["22", "Sat 27 Mar, 22:00"],
  ["17:40", "Sat 27 Mar, 17:40"],
  [" 10 PM ", "Sat 27 Mar, 22:00"],
  ["7:15", "Sun 28 Mar, 07:15"],
  ["12am", "Sun 28 Mar, 00:00"],
  ["midnight", "Sun 28 Mar, 00:00"],
  ["noon", "Sun 28 Mar, 12:00"],
  ["tomorrow at 10:30pm", "Sun 28 Mar, 22:30"],
  ["7am tomorrow", "Sun 28 Mar, 07:00"],
  ["Mon, 9:00", "Mon 29 Mar, 09:00"],
  ["saturday 9am", "Sat 3 Apr, 09:00"],
  ["in 2 hours", "Sat 27 Mar, 19:40"],
  ["+1h30m", "Sat 27 Mar, 19:10"],
  ["12h", "Sun 28 Mar, 06:40"],
  ["2027-03-30 08:00", "Tue 30 Mar, 08:00"],
  ["2027-03-30T08:00:00", "Tue 30 Mar, 08:00"],
  ["2027-03-30T08:00:00.000Z", "Tue 30 Mar, 10:00"],
])("%s is %s", (typed, meant) => {
  expect(formatTime(parseTime(typed, NOW))).toBe(meant);
});

test.each(["", "7", "25:00", "13pm", "9:60", "tomorrow", "soon 9am", "2027-04-31 08:00", "-2h", "in 2 months"])(
  "%j is refused, not guessed at",
  (typed) => expect(() => parseTime(typed, NOW)).toThrow("is not a clear time"),
);

test.each(["today 9am", "2027-03-26 22:00"])("%s has passed", (typed) => {
  expect(() => parseTime(typed, NOW)).toThrow("has passed");
});
