/** Which files differ between two trees, and how one of them does. */
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import type { ChangeSummary, FileCount, ShownWork } from "@handback/protocol/review/changes";
import type { ChangedFile, FileVersion } from "@handback/protocol/review/channel";
import { formatSize } from "@handback/protocol/wording";
import { type Git, rawOf } from "../worktrees/git.ts";
import { isEncrypted } from "../worktrees/git-crypt.ts";
import { decode, readablePath } from "./names.ts";

const KINDS: Record<string, FileVersion["kind"]> = { 100755: "executable", 120000: "symlink", 160000: "submodule" };
const STATUSES: Record<string, FileCount["status"]> = { A: "added", D: "deleted", R: "renamed" };
const NO_PROGRAMS = ["--no-ext-diff", "--no-textconv"];
/** A setting that git's own `diff` would follow, and that makes a patch ambiguous. */
const PLAIN_PATCH = { "diff.suppressBlankEmpty": "false" };
const PATCH_OPTIONS = ["--no-color", "--no-relative", "--unified=3", "--diff-algorithm=myers", ...NO_PROGRAMS];
/** Git takes a file for binary if it has a NUL this early. */
const SNIFFED_BYTES = 8000;
/** Each takes two runs of git. The others can still be shown as text. */
const RECOUNTED_FILES = 50;

function version(mode: string, id: string): FileVersion | null {
  return /^0+$/.test(mode) ? null : { id, kind: KINDS[mode] ?? "file", bytes: 0 };
}

/** Git gives a `--raw` record for each file, and then a `--numstat` record for each in the same order. */
function parseListing(fields: string[]): ChangedFile[] {
  const files: ChangedFile[] = [];
  let position = 0;
  const next = (): string => fields[position++] ?? "";
  while (fields[position]?.startsWith(":")) {
    const [oldMode = "", newMode = "", oldId = "", newId = "", letters = ""] = next().slice(1).split(" ");
    const status = STATUSES[letters.charAt(0)] ?? "modified";
    const oldPath = readablePath(next());
    const path = status === "renamed" ? readablePath(next()) : oldPath;
    files.push({ path, oldPath, status, lines: null, before: version(oldMode, oldId), after: version(newMode, newId) });
  }
  for (const file of files) {
    const [added, removed] = next().split("\t");
    if (added !== "-") file.lines = { added: Number(added), removed: Number(removed) };
    if (file.status === "renamed") position += 2;
  }
  return files;
}

function blobsOf({ before, after }: ChangedFile): FileVersion[] {
  return [before, after].filter((side): side is FileVersion => side !== null && side.kind !== "submodule");
}

async function measure(git: Git, blobs: FileVersion[]): Promise<void> {
  const ids = blobs.map(({ id }) => `${id}\n`).join("");
  const sizes = (await git.bytes(["cat-file", "--batch-check=%(objectsize)"], ids)).toString().split("\n");
  for (const [index, blob] of blobs.entries()) blob.bytes = Number(sizes[index]) || 0;
}

/**
 * Puts files with few changed neighbours first, so that thousands in one folder cannot crowd out the one real edit.
 * Each kind of change gets an equal share, as does each entry of a folder, and a file's place goes by its share.
 */
function loneliestFirst(files: ChangedFile[]): ChangedFile[] {
  const entries = new Map<string, Set<string>>();
  const foldersOf = new Map<ChangedFile, Set<string>[]>();
  for (const file of files) {
    let folder: string = file.status;
    const folders = file.path.split("/").map((name) => {
      const names = entries.get(folder) ?? new Set();
      entries.set(folder, names.add(name));
      folder += `/${name}`;
      return names;
    });
    foldersOf.set(file, folders);
  }
  return [...foldersOf]
    .map(([file, folders]) => ({ file, crowd: folders.reduce((product, { size }) => product * size, 1) }))
    .sort((one, other) => one.crowd - other.crowd)
    .map(({ file }) => file);
}

/** Counts the lines of text files that only an attribute, such as `-diff`, makes git call binary. */
async function recount(git: Git, files: ChangedFile[]): Promise<void> {
  const uncounted = files.filter(
    (file) => !file.lines && blobsOf(file).every(({ bytes }) => bytes <= LIMITS.patchBytes),
  );
  if (uncounted.length === 0) return;
  const attributes = await git.attributes(
    "diff",
    uncounted.map(({ path }) => rawOf(path)),
  );
  for (const file of uncounted.filter((_, index) => attributes[index] !== "unspecified").slice(0, RECOUNTED_FILES)) {
    const contents = await git.blobs(blobsOf(file).map(({ id }) => id));
    if (contents.some((content) => content.subarray(0, SNIFFED_BYTES).includes(0))) continue;
    const signs = (await readPatch(git, file))?.split("\n").map((line) => line.charAt(0));
    const count = (sign: string): number => signs?.filter((each) => each === sign).length ?? 0;
    if (signs) file.lines = { added: count("+"), removed: count("-") };
  }
}

export async function listChanges(
  git: Git,
  { base, tree }: ShownWork,
): Promise<{ totals: ChangeSummary["totals"]; files: ChangedFile[] }> {
  const bounded = git.configured({ "core.bigFileThreshold": String(LIMITS.diffFileBytes) });
  const options = ["-r", "-z", "-M", "--raw", "--numstat", "--no-abbrev", "--ignore-submodules=none", ...NO_PROGRAMS];
  const all = parseListing(await bounded.rawFields(["diff-tree", ...options, base, tree]));
  const sum = (side: "added" | "removed"): number => all.reduce((total, { lines }) => total + (lines?.[side] ?? 0), 0);
  const files = (all.length > LIMITS.reportFiles ? loneliestFirst(all) : all).slice(0, LIMITS.diffFiles);
  await measure(git, files.flatMap(blobsOf));
  await recount(git, files);
  return { totals: { files: all.length, added: sum("added"), removed: sum("removed") }, files };
}

/** Raw paths, with both names of a renamed file. */
export function pathsBetween(git: Git, from: string, to: string): Promise<string[]> {
  return git.rawFields(["diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none", from, to]);
}

async function store(git: Git, content: Buffer | string): Promise<string> {
  return (await git.bytes(["hash-object", "-w", "--stdin"], content)).toString().trim();
}

/** The blob as git-crypt would check it out, if that encrypted it. The plaintext goes among the diverted objects. */
async function decrypted(git: Git, id: string, path: string): Promise<string> {
  if (!(await git.blobs([id])).every(isEncrypted)) return id;
  const { status, output } = await git.attemptBytes(["cat-file", "--filters", `--path=${path}`, id]);
  return status === 0 ? store(git, output) : id;
}

/**
 * The hunks, or null if they are too large. It goes by the blobs, so any name will do. It takes every file for text, so
 * that neither an attribute nor one NUL keeps code from a reviewer who asks to see it. A byte that is not UTF-8
 * comes as the lone surrogate U+DC00 plus its value.
 */
export async function readPatch(git: Git, file: ChangedFile): Promise<string | null> {
  const blobs = blobsOf(file);
  if (blobs.some(({ bytes }) => bytes > LIMITS.diffFileBytes)) return null;
  const idOf = (side: FileVersion | null, path: string): string | Promise<string> => {
    if (!side || !blobs.includes(side)) return store(git, "");
    return file.lines ? side.id : decrypted(git, side.id, path);
  };
  const ids = await Promise.all([idOf(file.before, file.oldPath), idOf(file.after, file.path)]);
  return hunksOf(await git.configured(PLAIN_PATCH).bytes(["diff", "--text", ...PATCH_OPTIONS, ...ids, "--"]));
}

function hunksOf(patch: Buffer): string | null {
  if (patch.length > LIMITS.patchBytes) return null;
  const start = patch.indexOf("\n@@ ");
  return start < 0 ? "" : asText(patch.subarray(start + 1));
}

export function asText(bytes: Buffer): string {
  return decode(bytes, (byte) => String.fromCharCode(0xdc00 + byte));
}

/** One side's whole content, as `readPatch` compares it. */
export async function readSide(git: Git, file: ChangedFile, side: "before" | "after"): Promise<Buffer> {
  const blob = file[side];
  if (!blob || !blobsOf(file).includes(blob)) throw new Refusal("not_found", "The file has no content on that side.");
  if (blob.bytes > LIMITS.wholeFileBytes) {
    throw new Refusal("refused", `A file over ${formatSize(LIMITS.wholeFileBytes)} cannot be shown whole.`);
  }
  const id = file.lines ? blob.id : await decrypted(git, blob.id, side === "before" ? file.oldPath : file.path);
  return Buffer.concat(await git.blobs([id]));
}

/**
 * Has git make the patches of all ordinary text files in one run, since a run for each of thousands would take minutes.
 * The function that it returns does what `readPatch` does.
 */
export async function patchReader(
  git: Git,
  from: string,
  to: string,
): Promise<(file: ChangedFile) => Promise<string | null>> {
  const bounded = git.configured({ ...PLAIN_PATCH, "core.bigFileThreshold": String(LIMITS.diffFileBytes) });
  const options = ["-r", "-M", "--patch", "--full-index", "--ignore-submodules=all", ...PATCH_OPTIONS];
  // If git prints more than there is room for, each file is read by itself.
  const output = await bounded.bytes(["diff-tree", ...options, from, to]).catch(() => Buffer.alloc(0));
  const patches = new Map<string, string>();
  for (const patch of output.toString("latin1").split(/(?<=\n)(?=diff --git )/)) {
    const ids = /\nindex (\w+\.\.\w+)/.exec(patch)?.[1];
    if (ids && patch.includes("\n@@ ")) patches.set(ids, patch);
  }
  const none = "0".repeat(to.length);
  return async (file) => {
    const patch = patches.get(`${file.before?.id ?? none}..${file.after?.id ?? none}`);
    return patch ? hunksOf(Buffer.from(patch, "latin1")) : readPatch(git, file);
  };
}
