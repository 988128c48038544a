/** What changed about a file, apart from its lines. */
import type { ChangedFile, FileVersion } from "@handback/protocol/review/channel";

const KINDS: Record<FileVersion["kind"], string> = {
  file: "plain file",
  executable: "executable file",
  symlink: "symbolic link",
  submodule: "submodule",
};
/** Two commits can be made to share fewer digits. */
const SHORT_COMMIT = 16;

function size({ bytes }: FileVersion): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2 ? `${(bytes / 1024).toFixed(1)} KB` : `${(bytes / 1024 ** 2).toFixed(1)} MB`;
}

function bothSides({ before, after }: ChangedFile, describe: (version: FileVersion) => string): string {
  return [before, after].flatMap((version) => (version ? [describe(version)] : [])).join(" → ");
}

export function sizesOf(file: ChangedFile): string {
  return bothSides(file, size);
}

/** Short labels, such as "renamed from a.txt". */
export function factsOf(file: ChangedFile): string[] {
  const { status, oldPath, before, after } = file;
  const kinds = [...new Set([before?.kind, after?.kind].filter((kind) => kind !== undefined))];
  return [
    status === "added" && "new",
    status === "deleted" && "deleted",
    file.generated,
    status === "renamed" && `renamed from ${oldPath}`,
    kinds.some((kind) => kind !== "file") && kinds.map((kind) => KINDS[kind]).join(" → "),
  ].filter((fact) => typeof fact === "string");
}

/** What stands in place of its lines, if it has none to show. */
export function withoutLines(file: ChangedFile): string | undefined {
  const { before, after } = file;
  const sides = [before, after].filter((version) => version !== null);
  if (sides.every(({ kind }) => kind === "submodule")) {
    return `Commit ${bothSides(file, ({ id }) => id.slice(0, SHORT_COMMIT))}`;
  }
  if (before?.id === after?.id) return "Its content is the same.";
  return sides.every(({ bytes }) => bytes === 0) ? "It is empty." : undefined;
}
