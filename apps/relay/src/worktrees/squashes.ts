/**
 * Remembers which work a squash holds, since git's history does not say. Each ref is named after the commit that was
 * squashed, and points at the squash. So it counts only for a branch that has that squash.
 */
import type { Git } from "./git.ts";

const PREFIX = "refs/handback/squashed/";

export function squashRef(commit: string): string {
  return `${PREFIX}${commit}`;
}

/** The commits that were squashed into the history of `tip`, but not yet into that of `since`. */
export async function squashedInto(git: Git, tip: string, since: string): Promise<string[]> {
  const names = await git.run("for-each-ref", "--format=%(refname)", "--merged", tip, "--no-merged", since, PREFIX);
  const ids = names.split("\n").flatMap((name) => /\/([0-9a-f]{40,64})$/.exec(name)?.[1] ?? []);
  if (ids.length === 0) return [];
  // Git may have pruned a commit whose branch is gone.
  const found = await git.bytes(["cat-file", "--batch-check=%(objecttype) %(objectname)"], `${ids.join("\n")}\n`);
  return [...found.toString().matchAll(/^commit (\w+)$/gm)].map(([, id = ""]) => id);
}
