/** What a branch may be called. Free of zod, so that pages can import it cheaply. */

/** Leaves room in a path on any system. */
export const BRANCH_CHARACTERS = 200;

/** Git would read these as an option, a commit or another kind of ref. */
const AMBIGUOUS = /^-|^refs\/|^@$|^([A-Z_]+_)?HEAD$|^head$|^[0-9a-f]{40,}$/;
/** The rules of `git check-ref-format`, and no invisible characters. */
const MALFORMED = /^$|[\p{C} ~^:?*[\\]|\.\.|@\{|(^|\/)[./]|\.lock(\/|$)|[./]$/u;

export function isBranchName(text: string): boolean {
  return text.length <= BRANCH_CHARACTERS && !AMBIGUOUS.test(text) && !MALFORMED.test(text);
}

/** The second is for a repository in which a branch such as `handback` stands in the way of the first. */
export const TASK_BRANCH_FOLDERS = ["handback", "handback-tasks"];

/** The names that a task's branch can have, the usual one first. */
export function taskBranches(task: string): string[] {
  return TASK_BRANCH_FOLDERS.map((folder) => `${folder}/${task.toLowerCase()}`);
}

export function isTaskBranch(name: string): boolean {
  return TASK_BRANCH_FOLDERS.some((folder) => name.startsWith(`${folder}/`));
}
