/** Hooks in a folder that git does not track, such as husky's `.husky/_`, which a new worktree would lack. */
import { existsSync } from "node:fs";
import { isAbsolute, join, posix } from "node:path";
import { copyFiles } from "./copy.ts";
import type { Git } from "./git.ts";

/** `core.hooksPath`, if git looks for it anew in each worktree. */
export async function relativeHooksPath(git: Git): Promise<string | undefined> {
  const path = (await git.readSettings()).findLast(({ key }) => key === "core.hookspath")?.value;
  return path && !isAbsolute(path) && !/^(~|%\(prefix\))/.test(path) ? posix.normalize(path) : undefined;
}

/** So that the agent's own commits and pushes run them. Only ignored files are copied, as others would show in the diff. */
export async function copyHooks(users: Git, worktree: string): Promise<void> {
  const path = await relativeHooksPath(users);
  if (path && !path.startsWith("..") && path !== ".") await copyFiles(users, worktree, [`:(literal)${path}`]);
}

/** Arguments for a push from a worktree. No diff shows what became of an untracked hook there, so the user's own runs. */
export async function pushHookArguments(users: Git): Promise<string[]> {
  const path = await relativeHooksPath(users);
  if (!path || !existsSync(join(users.folder, path, "pre-push"))) return [];
  const { status } = await users.attempt("ls-files", "--error-unmatch", "--", `:(literal)${path}/pre-push`);
  return status === 0 ? [] : ["-c", `core.hooksPath=${join(users.folder, path)}`];
}
