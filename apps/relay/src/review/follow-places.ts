/** Follows the lines that comments were written on through the edits since. */
import { LIMITS } from "@handback/protocol/limits";
import { isRefusal } from "@handback/protocol/refusal";
import { objectId } from "@handback/protocol/review/changes";
import { type ChangedFile, filesOf, type Overview } from "@handback/protocol/review/channel";
import type { FollowedPlace, LinePlace } from "@handback/protocol/review/places";
import { excerpt } from "@handback/protocol/wording";
import type { Git } from "../worktrees/git.ts";
import { readPatch } from "./changed-files.ts";

/** Enough to know the code again. */
const LINES_SHOWN = 3;
const LINE_CHARACTERS = 200;

/** `removed` lines from line `from` on gave way to `added` lines from line `to` on. */
interface Edit {
  from: number;
  removed: number;
  to: number;
  added: number;
}

function editsIn(patch: string): Edit[] {
  const edits: Edit[] = [];
  let [from, to] = [0, 0];
  let open: Edit | undefined;
  for (const row of patch.split("\n")) {
    const head = /^@@ -(\d+)\S* \+(\d+)/.exec(row);
    if (head || row.startsWith(" ")) {
      // An empty side is said to begin at line 0.
      [from, to] = head ? [Number(head[1]) || 1, Number(head[2]) || 1] : [from + 1, to + 1];
      open = undefined;
    } else if (row.startsWith("-") || row.startsWith("+")) {
      if (!open) edits.push({ from, removed: 0, to, added: 0 });
      open = edits.at(-1) as Edit;
      if (row.startsWith("-")) [open.removed, from] = [open.removed + 1, from + 1];
      else [open.added, to] = [open.added + 1, to + 1];
    }
  }
  return edits;
}

/** A line that was replaced goes to its counterpart, and one that was only removed goes to the line before. */
function moveLine(edits: Edit[], line: number): { line: number; isKept: boolean } {
  const edit = edits.findLast(({ from }) => from <= line);
  if (!edit) return { line, isKept: true };
  const offset = line - edit.from;
  if (offset >= edit.removed) return { line: edit.to + edit.added + offset - edit.removed, isKept: true };
  return { line: Math.max(1, edit.to + Math.min(offset, edit.added - 1)), isKept: false };
}

function movePlace(edits: Edit[], place: LinePlace, onto: Pick<LinePlace, "path" | "side" | "version">): LinePlace {
  const { line } = moveLine(edits, place.line);
  const { line: startLine } = moveLine(edits, place.startLine ?? place.line);
  return { ...onto, line, ...(startLine < line && { startLine }) };
}

function isEdited(edits: Edit[], { line, startLine = line }: LinePlace): boolean {
  return edits.some(({ from, removed }) => from <= line && from + removed > startLine);
}

/** Null unless git has the blob, and it is text of a size that is compared. */
async function linesOf(git: Git, id: string): Promise<string[] | null> {
  const found = objectId.safeParse(id).success && (await git.bytes(["cat-file", "--batch-check"], `${id}\n`));
  const [, type, bytes] = String(found).split(" ");
  if (type !== "blob" || Number(bytes) > LIMITS.diffFileBytes) return null;
  const content = Buffer.concat(await git.blobs([id]));
  return content.includes(0) ? null : content.toString().split(/\r?\n/);
}

async function editsBetween(git: Git, path: string, from: string, to: string): Promise<Edit[] | null> {
  if (from === to) return [];
  const [before = null, after = null] = [from, to].map((id) => ({ id, kind: "file" as const, bytes: 0 }));
  const lines = { added: 0, removed: 0 };
  const patch = await readPatch(git, { path, oldPath: path, status: "modified", lines, before, after });
  return patch === null ? null : editsIn(patch);
}

function codeAt(lines: string[], { line, startLine = line }: LinePlace): string[] {
  return lines.slice(Math.max(startLine - 1, line - LINES_SHOWN), line).map((text) => excerpt(text, LINE_CHARACTERS));
}

/** A removed line stands in the file's base, which an update can have changed. */
async function placeInBase(git: Git, files: ChangedFile[], place: LinePlace, path: string): Promise<LinePlace> {
  const bases = files.flatMap((file) => (file.path === path && file.before?.id) || []);
  const [version] = bases;
  const edits = version && !bases.includes(place.version) && (await editsBetween(git, path, place.version, version));
  return edits && !isEdited(edits, place)
    ? movePlace(edits, place, { path, side: "old", version })
    : { ...place, path };
}

async function follow(git: Git, tree: string, files: ChangedFile[], place: LinePlace): Promise<FollowedPlace | null> {
  const { line, side } = place;
  const find = (path: string): ChangedFile | undefined => files.find((file) => file.path === path && file.after);
  const file = find(place.path) ?? files.find(({ oldPath, status }) => status === "renamed" && oldPath === place.path);
  const path = file?.path ?? place.path;
  const version = file?.after?.id ?? (await git.resolve(`${tree}:${path}`));
  const written = await linesOf(git, place.version);
  if (!version) {
    if (side === "new") return { place, fate: "gone", code: [] };
    return written && { place, fate: "unchanged", code: codeAt(written, place) };
  }
  const present = written && (version === place.version ? written : await linesOf(git, version));
  if (!written || !present)
    return side === "new" && version === place.version ? { place, fate: "unchanged", code: [] } : null;
  const edits = await editsBetween(git, path, place.version, version);
  if (!edits) return null;
  if (side === "old" && !moveLine(edits, line).isKept)
    return { place: await placeInBase(git, files, place, path), fate: "unchanged", code: codeAt(written, place) };
  const moved = movePlace(edits, place, { path, side: "new", version });
  const fate = side === "old" || isEdited(edits, place) ? "changed" : edits.length > 0 ? "file_changed" : "unchanged";
  return { place: moved, fate, code: codeAt(present, moved) };
}

/** Null for a place that cannot be followed. */
export async function followPlaces(
  git: Git,
  overview: Overview,
  places: LinePlace[],
): Promise<(FollowedPlace | null)[]> {
  const files = filesOf(overview);
  const followed: (FollowedPlace | null)[] = [];
  for (const place of places) {
    try {
      followed.push(await follow(git, overview.shown.tree, files, place));
    } catch (error) {
      if (!isRefusal(error)) throw error;
      followed.push(null);
    }
  }
  return followed;
}
