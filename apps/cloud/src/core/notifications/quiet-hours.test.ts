import { expect, test } from "vitest";
import { quietHoursChoice, quietUntil } from "./quiet-hours.ts";

test.each([
  ["before they begin", "22:00", "07:00", "Europe/Oslo", "2027-01-04T20:59:59Z", null],
  ["in their first second", "22:00", "07:00", "Europe/Oslo", "2027-01-04T21:00:00Z", "2027-01-05T06:00:00Z"],
  ["just after midnight", "22:00", "07:00", "Europe/Oslo", "2027-01-04T23:05:30Z", "2027-01-05T06:00:00Z"],
  ["as they end", "22:00", "07:00", "Europe/Oslo", "2027-01-05T06:00:00Z", null],
  ["within one day", "09:00", "17:30", "Asia/Kathmandu", "2027-01-04T04:00:00Z", "2027-01-04T11:45:00Z"],
  ["as summer time begins", "22:00", "07:00", "Europe/Oslo", "2027-03-27T22:00:00Z", "2027-03-28T05:00:00Z"],
  ["as summer time ends", "22:00", "07:00", "Europe/Oslo", "2027-10-30T22:00:00Z", "2027-10-31T06:00:00Z"],
  ["up to a time that is skipped", "22:00", "02:30", "Europe/Oslo", "2027-03-27T22:00:00Z", "2027-03-28T01:00:00Z"],
])("quiet hours follow the zone's clock %s", (_when, from, until, timeZone, now, end) => {
  expect(quietUntil({ from, until, timeZone }, new Date(now))).toBe(end && Date.parse(end));
});

test("quiet hours need two different times of day and a known zone", () => {
  const hours = { from: "22:00", until: "07:00", timeZone: "Europe/Oslo" };
  expect(quietHoursChoice.parse({ hours })).toEqual({ hours });
  for (const wrong of [
    { until: "22:00" },
    { from: "24:00" },
    { from: "7:00" },
    { from: "22:00:30" },
    { timeZone: "Mars" },
  ]) {
    expect(quietHoursChoice.safeParse({ hours: { ...hours, ...wrong } }).success, JSON.stringify(wrong)).toBe(false);
  }
});
