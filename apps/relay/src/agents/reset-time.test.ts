import { expect, test } from "vitest";
import { resetTimeIn } from "./reset-time.ts";

const at = (day, hour, minute = 0, second = 0) => new Date(2027, 0, day, hour, minute, second).getTime();
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;

test.each([
  ['{"resetsAt":1798912800}', 1798912800_000],
  [JSON.stringify('429 {"resets_at": 1798912800}'), 1798912800_000],
  ["Please try again in 20 seconds.", at(2, 14, 0, 20)],
  ["Try again in ~12 min.", at(2, 14, 12)],
  ["Please try again in 6m30s.", at(2, 14, 6, 30)],
  ["Try again in 1 day, 2 hours and 5 minutes.", at(3, 16, 5)],
  ["Please try again in 500ms.", at(2, 14) + 500],
  [`You've hit your limit · resets 3pm (${zone})`, at(2, 15, 1)],
  ["resets 12:30am", at(3, 0, 31)],
  ["resets 1:45pm", at(2, 13, 46)],
  ["resets Jan 5, 9am", at(5, 9, 1)],
  ["Upgrade, or try again at 3:45 PM.", at(2, 15, 46)],
  ["Try again at Jan 5th, 2027 12:05 PM.", at(5, 12, 6)],
  ["resets 3pm (Mars/Olympus)", undefined],
  ["Try again in 3 months.", undefined],
  ["Usage limit reached. Try again later.", undefined],
])("the reset time is read from: %s", (text, time) => {
  expect(resetTimeIn(text, at(2, 14))).toBe(time);
});
