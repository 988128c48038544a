/** The rules for names that users and agents choose. */
import { Refusal } from "@handback/protocol/refusal";
import { isBranchName } from "@handback/protocol/worktrees/branch-names";
import { DEFAULT_WORKTREE } from "@handback/protocol/worktrees/vocabulary";

/** Fits a sidebar, and leaves room in a path on any system. */
const NAME_LENGTH = 100;
const FOLDER_LENGTH = 60;

/** Names that look alike count as one. */
export function sameName(one: string, other: string): boolean {
  const fold = (name: string): string => name.trim().normalize("NFKC").toLowerCase();
  return fold(one) === fold(other);
}

export function parseName(text: string): string {
  const name = text.trim().normalize("NFC");
  if (name === "" || name.length > NAME_LENGTH || /[\p{C}\p{Zl}\p{Zp}/\\]|^[-.]/u.test(name)) {
    const rule = "no slashes or control characters, and no dot or dash first";
    throw new Refusal("invalid_input", `A worktree's name has 1 to ${NAME_LENGTH} characters, ${rule}.`);
  }
  if (sameName(name, DEFAULT_WORKTREE)) throw new Refusal("invalid_input", "`default` is the project's own folder.");
  return name;
}

/** One lower-case ASCII path segment, which no file system folds or reserves. */
export function folderName(name: string): string {
  const plain = name.toLowerCase().replace(/[^a-z0-9_]+/g, "-");
  const short = plain.slice(0, FOLDER_LENGTH).replace(/^-|-$/g, "") || "worktree";
  return /^(con|prn|aux|nul|com\d|lpt\d|default)$/.test(short) ? `${short}-worktree` : short;
}

export function firstFree(name: string, isTaken: (candidate: string) => boolean): string {
  let candidate = name;
  for (let count = 2; isTaken(candidate); count += 1) candidate = `${name}-${count}`;
  return candidate;
}

/** Refuses what git would read as an option or as something other than a branch. */
export function parseBranch(text: string): string {
  const branch = text.trim();
  if (!isBranchName(branch)) throw new Refusal("invalid_input", "That cannot be a branch's name.");
  return branch;
}
