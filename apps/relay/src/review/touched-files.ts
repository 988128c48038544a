/** The files that moving a checked-out branch rewrites: whether any holds the user's own work, and putting them back. */
import { lstatSync, readFileSync, rmSync, type Stats } from "node:fs";
import { join } from "node:path";
import type { Git } from "../worktrees/git.ts";
import type { Checkout } from "./checkout.ts";
import { someOf } from "./names.ts";

/** Each side is git's "MODE ID", or null where the file does not exist. The path is raw. */
type Touched = { path: string; before: string | null; after: string | null };

const NAMES = ["-z", "--name-only", "--no-renames", "--ignore-submodules=dirty"];

async function listTouched(git: Git, from: string, to: string): Promise<Touched[]> {
  const options = ["-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none"];
  const fields = await git.rawFields(["diff-tree", ...options, from, to]);
  return Array.from({ length: fields.length / 2 }, (_, index) => {
    const [oldMode, newMode, oldId, newId] = (fields[2 * index] ?? "").slice(1).split(" ");
    const side = (mode = "", id = ""): string | null => (/^0+$/.test(mode) ? null : `${mode} ${id}`);
    return { path: fields[2 * index + 1] ?? "", before: side(oldMode, oldId), after: side(newMode, newId) };
  });
}

function fileAt(top: string, path: string): Buffer {
  return Buffer.concat([Buffer.from(`${top}/`), Buffer.from(path, "latin1")]);
}

function statOf(file: Buffer): Stats | undefined {
  try {
    return lstatSync(file);
  } catch {
    return undefined;
  }
}

/** Uncommitted edits in any other file are no obstacle. */
export async function whyFilesAreEdited({ git, top }: Checkout, from: string, to: string): Promise<string | undefined> {
  const [touched, status] = await Promise.all([
    listTouched(git, from, to),
    git.rawFields(["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=dirty"]),
  ]);
  const dirty = new Set(status.map((line) => line.slice(3)));
  // A submodule's folder stays at its commit when the branch moves, and git then counts it as changed.
  const behind = new Set(status.filter((line) => line.startsWith(" M")).map((line) => line.slice(3)));
  const edited = touched.filter(
    ({ path, before }) => dirty.has(path) && !(before?.startsWith("160000") && behind.has(path)),
  );
  if (edited.length === 0) return undefined;
  const names = someOf(edited.map(({ path }) => path));
  return `${top} has uncommitted changes in ${names}, which the merge also changes. Commit or stash them first.`;
}

/** Looks for untracked and ignored files where the merge adds one. */
export async function whyFilesAreInTheWay(
  { git, top }: Checkout,
  from: string,
  to: string,
): Promise<string | undefined> {
  const touched = await listTouched(git, from, to);
  // What the merge removes may be a link above a new file, or the same name in another case.
  const removed = new Set(touched.filter(({ after }) => !after).map(({ path }) => path.toLowerCase()));
  const isReplaced = (path: string): boolean =>
    path.split("/").some((_, index, parts) => removed.has(parts.slice(0, index + 1).join("/")));
  const inTheWay = touched
    .filter(({ path, before }) => !before && statOf(fileAt(top, path))?.isDirectory() === false)
    .map(({ path }) => path)
    .filter((path) => !isReplaced(path.toLowerCase()));
  return inTheWay.length > 0 ? `It would overwrite ${someOf(inTheWay)} in ${top}. Move that away first.` : undefined;
}

/** A git whose index, in a file of its own, has just one side of these files. */
async function withIndexOf(git: Git, index: string, files: Touched[], side: "before" | "after"): Promise<Git> {
  rmSync(index, { force: true });
  rmSync(`${index}.lock`, { force: true });
  const own = git.with({ GIT_INDEX_FILE: index });
  const entries = files.flatMap((file) => (file[side] ? [`${file[side]}\t${file.path}`] : []));
  await own.rawFields(["update-index", "-z", "--index-info"], entries);
  return own;
}

/** Whether the file is the start of what git meant to write, as it is after a full disk or a crash. */
async function isCutShort({ git, top }: Checkout, { path, after }: Touched): Promise<boolean> {
  const file = fileAt(top, path);
  if (!after?.startsWith("100") || !statOf(file)?.isFile()) return false;
  const written = readFileSync(file);
  const meant = await git.bytes(["cat-file", "blob", after.split(" ")[1] ?? ""]);
  return written.equals(meant.subarray(0, written.length));
}

/**
 * Undoes as much of the step from `from` to `to` as git had made, in the files and in the index. A file that holds
 * anything but git's own writing has been edited since, and is left alone.
 */
export async function restoreFiles(holder: Checkout, from: string, to: string, scratch: string): Promise<void> {
  const { git, top } = holder;
  const index = join(scratch, "index");
  const touched = await listTouched(git, from, to);
  const unlike = async (side: "before" | "after"): Promise<Set<string>> => {
    const own = await withIndexOf(git, index, touched, side);
    await own.run("update-index", "-q", "--ignore-submodules", "--refresh");
    return new Set(await own.rawFields(["diff-files", ...NAMES]));
  };
  const [unlikeBefore, unlikeAfter] = [await unlike("before"), await unlike("after")];
  const written: Touched[] = [];
  for (const file of touched) {
    const { path, before, after } = file;
    if (before && !unlikeBefore.has(path)) continue;
    const isGone = before !== null && statOf(fileAt(top, path))?.isDirectory() !== false;
    if (isGone || (after && !unlikeAfter.has(path)) || (await isCutShort(holder, file))) written.push(file);
  }
  if (written.length > 0) {
    const tree = await (await withIndexOf(git, index, written, "before")).run("write-tree");
    await (await withIndexOf(git, index, written, "after")).run("read-tree", "--reset", "-u", tree);
  }
  const notStaged = new Set(await git.rawFields(["diff-index", "--cached", ...NAMES, to, "--"]));
  const staged = touched.map(({ path }) => path).filter((path) => !notStaged.has(path));
  if (staged.length === 0) return;
  const options = ["--quiet", "--no-refresh", "--pathspec-from-file=-", "--pathspec-file-nul"];
  await git.with({ GIT_LITERAL_PATHSPECS: "1" }).rawFields(["reset", ...options, from], staged);
}
