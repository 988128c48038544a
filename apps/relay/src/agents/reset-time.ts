/** Reads when a usage limit resets from what a CLI recorded of the error. The vendors share no form for that. */

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const UNITS: Record<string, number> = { ms: 1, s: 1000, m: MINUTE, h: HOUR, d: 24 * HOUR };
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/** Such as `"resets_at": 1798912800`, in seconds since 1970. */
const STAMP = /resets?_?at\W{1,6}(\d{10})\b/i;
const AMOUNT = /(\d{1,6}(?:\.\d{1,6})?) ?(ms|[smhd])(?:ec(?:ond)?s?|in(?:ute)?s?|(?:ou)?rs?|ays?)?(?![a-z])/gi;
/** Such as "try again in 2 hours 5 minutes", "in ~12 min" or "in 6m0s". */
const DURATION = new RegExp(`(?:try again|retry|resets?) (?:in|after) ~?((?:${AMOUNT.source},? ?(?:and )?){1,4})`, "i");
/** Such as "resets 3pm (Europe/Berlin)", "resets Jan 5, 3pm" or "try again at Jan 5th, 2027 3:45 PM". */
const CLOCK_TIME =
  /(?:try again at|resets?(?: at| on)?) (?:([a-z]{3}) (\d\d?)(?:st|nd|rd|th)?,? (?:\d{4},? )?(?:at )?)?(\d\d?)(?::(\d\d))?\s?([ap])m(?: \(([\w/+-]+)\))?/i;

function afterDuration(text: string, now: number): number | undefined {
  const [, amounts] = DURATION.exec(text) ?? [];
  if (!amounts) return undefined;
  const parts = [...amounts.matchAll(AMOUNT)].map(([, n, unit = ""]) => Number(n) * (UNITS[unit.toLowerCase()] ?? 0));
  return Math.ceil(parts.reduce((total, part) => total + part, now));
}

/** A CLI writes such a time in this computer's zone, and cuts off the seconds. */
function atClockTime(text: string, now: number): number | undefined {
  const [, month, day, hour, minute = 0, half, zone] = CLOCK_TIME.exec(text) ?? [];
  const monthIndex = month ? MONTHS.indexOf(month.toLowerCase()) : undefined;
  if (!hour || monthIndex === -1 || (zone && zone !== Intl.DateTimeFormat().resolvedOptions().timeZone))
    return undefined;
  const time = new Date(now);
  if (monthIndex !== undefined) time.setMonth(monthIndex, Number(day));
  time.setHours((Number(hour) % 12) + (half?.toLowerCase() === "p" ? 12 : 0), Number(minute) + 1, 0, 0);
  // A time that has only just passed is today's, from a service that is late.
  if (time.getTime() < now - HOUR) {
    if (month) time.setFullYear(time.getFullYear() + 1);
    else time.setDate(time.getDate() + 1);
  }
  return time.getTime();
}

/** In milliseconds since 1970. Undefined if the text does not say. */
export function resetTimeIn(text: string, now: number): number | undefined {
  const [, seconds] = STAMP.exec(text) ?? [];
  return seconds ? Number(seconds) * 1000 : (afterDuration(text, now) ?? atClockTime(text, now));
}
