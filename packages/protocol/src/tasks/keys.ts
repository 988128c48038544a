/** Project keys (`DEV`) and task keys (`DEV-22`). */

export const PROJECT_KEY = /^[A-Z][A-Z0-9]{0,9}$/;
const TASK_KEY = /^([A-Z][A-Z0-9]*)-(\d{1,9})$/;
const SUGGESTED_LENGTH = 3;
const MOST_NAMED = 3;

export function taskKey(projectKey: string, number: number): string {
  return `${projectKey}-${number}`;
}

export function parseTaskKey(key: string): { projectKey: string; number: number } | null {
  const [, projectKey, digits] = TASK_KEY.exec(key.trim().toUpperCase()) ?? [];
  return projectKey && digits ? { projectKey, number: Number(digits) } : null;
}

/** A free key for a project of this name: the initials of several words, or the start of one. */
export function suggestProjectKey(name: string, taken: readonly string[] = []): string {
  const plain = name
    .normalize("NFKD")
    .replace(/\p{Mark}/gu, "")
    .toUpperCase();
  const words = plain.match(/[A-Z][A-Z0-9]*/g) ?? ["PRJ"];
  const letters = words.length > 1 ? words.map((word) => word.charAt(0)) : words;
  const base = letters.join("").slice(0, SUGGESTED_LENGTH);
  let key = base;
  for (let suffix = 2; taken.includes(key); suffix++) key = `${base}${suffix}`;
  return key;
}

/** Such as "DEV-1 and DEV-2", or "DEV-1, DEV-2, DEV-3 and 9 more". */
export function nameKeys(keys: readonly string[]): string {
  const all = [...new Set(keys)];
  const named = all.length > MOST_NAMED + 1 ? [...all.slice(0, MOST_NAMED), `${all.length - MOST_NAMED} more`] : all;
  return new Intl.ListFormat("en-GB").format(named);
}
