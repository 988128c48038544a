/** Names every change that the diff's files do not show, so that none goes unmentioned. */
import { readFile } from "node:fs/promises";
import { join, posix } from "node:path";
import type { ChangedFile } from "@handback/protocol/review/channel";
import { quoted } from "@handback/protocol/shell-word";
import { count } from "@handback/protocol/wording";
import { REBUILT_FOLDERS } from "@handback/protocol/worktrees/vocabulary";
import { type Git, rawOf, textOf } from "../worktrees/git.ts";
import { absentFrom, listMarked } from "../worktrees/store-folder.ts";
import { listSubmodules, uncommittedIn } from "../worktrees/submodules.ts";
import { pathsBetween } from "./changed-files.ts";
import type { Comparison } from "./comparison.ts";
import { readablePath, someOf } from "./names.ts";
import { copyIndex, type Snapshot } from "./snapshot.ts";
import { changesOfCommits } from "./unfit-work.ts";

/** Test runners and linters fill such a folder, and put a `.gitignore` into it. */
const CACHE = /(^|\/)(\.[a-z]+_cache|\.venv|venv|\.tox|\.nox|htmlcov|\.hypothesis)\//;
/** Fewer new files in a folder such as `build` or `vendor` may well be meant. */
const BULK_FILES = 100;

function naming(words: string, rawPaths: string[]): string[] {
  return rawPaths.length > 0 ? [`${words}: ${someOf(rawPaths)}`] : [];
}

async function inSubmodules({ repository, work }: Comparison, files: ChangedFile[]): Promise<string[]> {
  const uncommitted: string[] = [];
  const moves: string[] = [];
  for (const submodule of await listSubmodules(repository.git.inWorktree(work.top))) {
    const { path, git } = submodule;
    uncommitted.push(...(await uncommittedIn(work.top, submodule)).map(rawOf));
    const name = readablePath(rawOf(path));
    const { before, after } = files.find((file) => file.path === name) ?? {};
    if (!git || before?.kind !== "submodule" || after?.kind !== "submodule") continue;
    const paths = await pathsBetween(git, before.id, after.id).catch(() => []);
    const line = ["git", "-C", join(work.top, name), "diff", before.id, after.id].map(quoted).join(" ");
    const what = paths.length > 0 ? `a commit that changes ${someOf(paths)}` : "another commit";
    moves.push(
      `The submodule ${name} moves to ${what}. After a merge, run git submodule update in your own folder. To read those lines, run:\n${line}`,
    );
  }
  return [
    ...naming("Left out of the diff and of any commit, as uncommitted inside a submodule", uncommitted),
    ...moves,
  ];
}

async function skippedEdits({ work }: Comparison, scratch: string): Promise<string[]> {
  const marked = await listMarked(work.git);
  const absent = absentFrom(work.git, marked);
  const isSparse = absent.size > 0 && (await work.git.attempt("config", "--bool", "core.sparseCheckout")).output.trim();
  const paths = isSparse === "true" ? marked.skipped.filter((path) => !absent.has(path)) : marked.skipped;
  if (paths.length === 0) return [];
  const index = join(scratch, "unmarked-index");
  await copyIndex(work, index);
  const git = work.git.with({ GIT_INDEX_FILE: index });
  for (const option of ["--no-skip-worktree", "--no-assume-unchanged"]) {
    await git.rawFields(["update-index", option, "-z", "--stdin"], paths);
  }
  await git.attempt("update-index", "-q", "--ignore-submodules", "--refresh");
  const differing = new Set(await git.rawFields(["diff-files", "-z", "--name-only", "--ignore-submodules=all"]));
  const edited = paths.filter((path) => differing.has(path));
  return naming("Changed, but left out of the diff and of any commit, as marked skip-worktree", edited);
}

/** Files that are ignored by a rule which the base lacks. An untracked `.gitignore` is compared with the user's. */
async function newlyIgnored({ repository, work: { git } }: Comparison, { base }: Snapshot): Promise<string[]> {
  const listed = await git.rawFields(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
  const paths = listed.filter((path) => !CACHE.test(path));
  if (paths.length === 0) return [];
  // With the prefix, a name that starts with a colon is not read as a pathspec's magic.
  const input = Buffer.from(paths.map((path) => `./${path}\0`).join(""), "latin1");
  const { output } = await git.attemptBytes(
    ["check-ignore", "-z", "--stdin", "--verbose", "--non-matching", "--no-index"],
    input,
  );
  const fields = output.toString("latin1").split("\0");
  const earlier = new Map<string, string[]>();
  const hidden: string[] = [];
  for (const [position, path] of paths.entries()) {
    const [source = "", , rule = ""] = fields.slice(4 * position, 4 * position + 3);
    if (posix.basename(source) !== ".gitignore" || /^(\/|\w:)/.test(source)) continue;
    if (!earlier.has(source)) {
      const stored = await git.attemptBytes(["cat-file", "blob", `${base}:${textOf(source)}`]);
      const content =
        stored.status === 0 ? stored.output : await readFile(join(repository.top, textOf(source))).catch(() => "");
      earlier.set(
        source,
        content
          .toString("latin1")
          .split("\n")
          .map((line) => line.trim()),
      );
    }
    if (!earlier.get(source)?.includes(rule.trim())) hidden.push(path);
  }
  return naming("Left out of the diff and of any commit, as ignored by a new rule in a .gitignore", hidden);
}

/** The id of each file of a commit, by its raw path. */
async function idsIn(git: Git, commit: string): Promise<Map<string, string>> {
  const lines = await git.rawFields(["ls-tree", "-r", "-z", "--full-tree", commit]);
  return new Map(lines.map((line) => [line.slice(line.indexOf("\t") + 1), line.split(/\s/, 3)[2] ?? ""]));
}

/** After Update from base, the commits of work that was squashed are the branch's own again. The base has their result. */
async function onlyInHistory({ work }: Comparison, snapshot: Snapshot, changed: string[]): Promise<string[]> {
  const fields = await changesOfCommits(work.git, snapshot);
  const shown = new Set(changed);
  const versions = new Map<string, { first: string; last: string }>();
  for (let position = 0; position < fields.length; position += 2) {
    const [, , first = "", last = ""] = (fields[position] ?? "").split(" ").map((id) => id.replace(/^0+$/, ""));
    const path = fields[position + 1] ?? "";
    // The newest commit comes first.
    if (!shown.has(path)) versions.set(path, { first, last: versions.get(path)?.last ?? last });
  }
  if (versions.size === 0) return [];
  const inBase = await idsIn(work.git, snapshot.base);
  const undone = [...versions]
    .filter(([path, { first, last }]) => first === last || last !== (inBase.get(path) ?? ""))
    .map(([path]) => path);
  return naming("Changed by one of its commits and later undone, so in its history but not in the diff", undone);
}

function unignoredFolders(changed: string[]): string[] {
  const counts = new Map<string, number>();
  for (const path of changed) {
    const folders = path.split("/").slice(0, -1);
    const depth = folders.findIndex((name) => REBUILT_FOLDERS.includes(name)) + 1;
    const folder = folders.slice(0, depth).join("/");
    if (depth > 0) counts.set(folder, (counts.get(folder) ?? 0) + 1);
  }
  return [...counts]
    .filter(([, files]) => files >= BULK_FILES)
    .map(
      ([folder, files]) =>
        `The work has ${count(files, "file")} in ${readablePath(folder)}/, which git does not ignore. If those are not meant to be committed, add the folder to .gitignore.`,
    );
}

export async function findUnseenChanges(
  comparison: Comparison,
  snapshot: Snapshot,
  files: ChangedFile[],
  scratch: string,
): Promise<string[]> {
  const changed = await pathsBetween(comparison.work.git, snapshot.base, snapshot.tree);
  const found = await Promise.all([
    inSubmodules(comparison, files),
    skippedEdits(comparison, scratch),
    newlyIgnored(comparison, snapshot),
    onlyInHistory(comparison, snapshot, changed),
  ]);
  return [...unignoredFolders(changed), ...found.flat()];
}
