/** Reads times as people type them, and writes them, in this computer's time zone. */
import { Refusal } from "@handback/protocol/refusal";

const MINUTE = 60_000;
const WEEKDAYS = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];
const UNIT_MINUTES: Record<string, number> = { d: 24 * 60, h: 60, m: 1, s: 1 / 60 };

const AMOUNT = /(\d+(?:\.\d+)?) ?(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?) ?/g;
const CLOCK = /(?:^| )(?:at )?(?:(\d{1,2})(?:[:.](\d\d))?(?::00)? ?([ap]m)?|(noon|midnight))(?: |$)/;
const WITH_ZONE = /^(\d{4}-\d\d-\d\d)[t ]\d\d:\d\d(:\d\d(\.\d+)?)?(z|[+-]\d\d:\d\d)$/;

/** Such as "in 2 hours", "+90m" or "1h30m". */
function afterDelay(text: string, now: number): number | undefined {
  const delay = text.replace(/^(in |\+)/, "");
  if (delay === "" || delay.replace(AMOUNT, "") !== "") return undefined;
  const minutes = [...delay.matchAll(AMOUNT)].map(
    ([, amount, unit = ""]) => Number(amount) * (UNIT_MINUTES[unit.charAt(0)] ?? 0),
  );
  return now + Math.round(minutes.reduce((sum, each) => sum + each) * MINUTE);
}

/** Minutes since midnight. A bare "7" could be either of two times, so it is none. */
function minuteOfDay([, hour, minute, half, word]: RegExpExecArray): number | undefined {
  if (word) return word === "noon" ? 12 * 60 : 24 * 60;
  const [hours, minutes] = [Number(hour), Number(minute ?? 0)];
  const isClear = half ? hours >= 1 && hours <= 12 : hours < 24 && (minute !== undefined || hours > 12);
  if (!isClear || minutes > 59) return undefined;
  return (half ? (hours % 12) + (half === "pm" ? 12 : 0) : hours) * 60 + minutes;
}

/** `Date` takes 30 February for a day in March. */
function dateOf(text: string): Date | undefined {
  const date = new Date(`${text}T12:00`);
  return /^\d{4}-\d\d-\d\d$/.test(text) && date.getDate() === Number(text.slice(-2)) ? date : undefined;
}

/** The days that the words can mean, earliest first. */
function daysMeant(words: string, now: number): Date[] {
  const today = new Date(now);
  const week = Array.from(
    { length: 8 },
    (_, days) => new Date(today.getFullYear(), today.getMonth(), today.getDate() + days, 12),
  );
  if (words === "") return week;
  if (words === "today") return week.slice(0, 1);
  if (words === "tomorrow") return week.slice(1, 2);
  const date = dateOf(words);
  return date ? [date] : week.filter((day) => words.length >= 3 && WEEKDAYS[day.getDay()]?.startsWith(words));
}

function timesMeant(text: string, now: number): number[] {
  const [, zonedDate] = WITH_ZONE.exec(text) ?? [];
  if (zonedDate) return dateOf(zonedDate) ? [Date.parse(text.toUpperCase())].filter(Number.isFinite) : [];
  const delayed = afterDelay(text, now);
  if (delayed !== undefined) return [delayed];
  const spaced = text.replace(/(?<=\d)t(?=\d)/, " ");
  const clock = CLOCK.exec(spaced);
  const minutes = clock ? minuteOfDay(clock) : undefined;
  if (minutes === undefined) return [];
  return daysMeant(spaced.replace(CLOCK, " ").trim(), now).map((day) => day.setHours(0, minutes, 0, 0));
}

/** The next moment that fits what was typed. Undefined for "now". */
export function parseTime(typed: string, now: number): number | undefined {
  const text = typed
    .trim()
    .toLowerCase()
    .replace(/[\s,]+/g, " ");
  if (text === "now") return undefined;
  const meant = timesMeant(text, now);
  // Whoever types the present minute does not mean tomorrow.
  const time = meant.find((each) => each > now - MINUTE);
  if (time !== undefined) return time;
  if (meant.length > 0) throw new Refusal("invalid_input", `"${typed}" has passed. Give a time that is still to come.`);
  const examples = '22:30, 10pm, "tomorrow 7am", "mon 9:00", "in 2 hours" or "2030-01-31 22:00"';
  throw new Refusal("invalid_input", `"${typed}" is not a clear time. Give one such as ${examples}.`);
}

/** Such as "Sat 2 Jan, 22:30". */
export function formatTime(milliseconds: number): string {
  const date = new Date(milliseconds);
  const day = date.toLocaleDateString("en-GB", { weekday: "short", day: "numeric", month: "short" });
  return `${day.replace(",", "")}, ${date.toLocaleTimeString("en-GB", { timeStyle: "short" })}`;
}

/** In milliseconds. A number alone is seconds. */
export function parseDuration(typed: string): number {
  const text = typed.trim().toLowerCase();
  const duration = afterDelay(/^[\d.]+$/.test(text) ? `${text}s` : text, 0);
  if (duration !== undefined) return duration;
  throw new Refusal("invalid_input", `"${typed}" is not a length of time, such as 90s, 30m or 8h.`);
}
