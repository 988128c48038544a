/** Gives a worktree the keys that git-crypt has in the user's checkout, and finds files that missed their encryption. */
import { existsSync } from "node:fs";
import { cp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Git } from "./git.ts";
import { cryptKeyOf } from "./guard.ts";

const HEADER = "\0GITCRYPT\0";
/** With these, `git diff-tree` gives two fields for each file: its modes and ids, and then its path. */
export const RAW_CHANGES = ["-r", "-z", "--raw", "--no-renames", "--no-abbrev", "--ignore-submodules=none"];

/** A version of a file, by its raw path. */
export type StoredVersion = { path: string; id: string };

/** They are copied, since `git-crypt lock` in the worktree would delete the user's keys through a link. */
export async function shareCryptKeys(users: Git, record: string): Promise<void> {
  const keys = join(await users.gitFolder(), "git-crypt");
  if (existsSync(keys)) await cp(keys, join(record, "git-crypt"), { recursive: true });
}

export function isEncrypted(content: Buffer): boolean {
  return content.toString("latin1", 0, HEADER.length) === HEADER;
}

/** Whether the attributes in any of these trees, or else in the index, select a filter whose name starts so. */
export async function usesFilter(git: Git, name: string, trees: string[] = ["--cached"]): Promise<boolean> {
  const search = ["grep", "--quiet", "--fixed-strings", "-e", `filter=${name}`];
  return (await git.attempt(...search, ...trees, "--", ":(glob)**/.gitattributes")).status === 0;
}

export function usesCrypt(git: Git, trees?: string[]): Promise<boolean> {
  return usesFilter(git, "git-crypt", trees);
}

/**
 * The paths of those versions that are stored as plaintext, although the attributes in one of these trees ask for
 * git-crypt. Taking a rule out of `.gitattributes` therefore does not get a file past this. `index` is a scratch file.
 */
export async function findPlaintext(
  git: Git,
  versions: StoredVersion[],
  trees: string[],
  index: string,
): Promise<string[]> {
  const scratch = git.with({ GIT_INDEX_FILE: index });
  const paths = versions.map(({ path }) => path);
  const secret = new Set<StoredVersion>();
  try {
    for (const tree of trees) {
      await scratch.run("read-tree", tree);
      const filters = await scratch.attributes("filter", paths, ["--cached"]);
      for (const version of versions.filter((_, position) => cryptKeyOf(filters[position] ?? ""))) secret.add(version);
    }
  } finally {
    await rm(index, { force: true });
  }
  const contents = await git.blobs([...secret].map(({ id }) => id));
  const isPlain = (content?: Buffer): boolean => content !== undefined && content.length > 0 && !isEncrypted(content);
  return [...new Set([...secret].filter((_, position) => isPlain(contents[position])).map(({ path }) => path))];
}

/** The new versions of plain files among `RAW_CHANGES`. */
export function newVersionsIn(fields: string[]): StoredVersion[] {
  return fields.flatMap((field, position) => {
    const id = position % 2 === 0 ? /^:\d+ 100\d+ \w+ (\w+)/.exec(field)?.[1] : undefined;
    return id ? { id, path: fields[position + 1] ?? "" } : [];
  });
}
