/** What people are told before and after a worktree is deleted. */
import type { Results } from "../commands/outcome.ts";
import { count, paragraphs } from "../wording.ts";

export type Inspection = Results["inspection"];
export type Deletion = Results["deletion"];

function listed({ count: amount, names }: Inspection["staged"], noun: string): string[] {
  const shown = amount > names.length ? [...names, "…"] : names;
  return amount === 0 ? [] : [`${count(amount, noun)}: ${shown.join(", ")}`];
}

export function describeInspection({ staged, unstaged, untracked, unmerged, ignored }: Inspection): string {
  const work = [
    ...listed(unmerged, "unmerged commit"),
    ...listed(staged, "uncommitted staged file"),
    ...listed(unstaged, "uncommitted changed file"),
    ...listed(untracked, "untracked file"),
  ];
  return paragraphs(
    work.length === 0
      ? "Nothing there is uncommitted or unmerged."
      : ["This is saved under a git ref before the worktree is deleted:", ...work].join("\n"),
    ignored.count > 0 && ["What git ignores is not saved:", ...listed(ignored, "ignored path")].join("\n"),
  );
}

export function describeDeletion(name: string, { deletedBranch, saved }: Deletion): string {
  const deleted = `Deleted the worktree ${name}${deletedBranch ? ` and the branch ${deletedBranch}` : ""}.`;
  return saved ? `${deleted} Its work is saved as ${saved.ref}. To get it back, run:\n${saved.restore}` : deleted;
}
