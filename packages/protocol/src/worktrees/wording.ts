/** What people are told before and after a worktree is deleted. */
import type { Results } from "../commands/outcome.ts";
import { LIMITS } from "../limits.ts";
import type { DeletedWorktree } from "../link/description.ts";
import { count, paragraphs } from "../wording.ts";

export type Inspection = Results["inspection"];
export type Deletion = Results["deletion"];

function listed({ count: amount, names }: Inspection["staged"], noun: string): string[] {
  const shown = amount > names.length ? [...names, "…"] : names;
  return amount === 0 ? [] : [`${count(amount, noun)}: ${shown.join(", ")}`];
}

export function describeInspection({ staged, unstaged, untracked, unmerged, ignored, dropped }: Inspection): string {
  const work = [
    ...listed(unmerged, "unmerged commit"),
    ...listed(staged, "uncommitted staged file"),
    ...listed(unstaged, "uncommitted changed file"),
    ...listed(untracked, "untracked file"),
  ];
  const kept = `This is kept on the computer for ${LIMITS.ignoredFilesDays} days, outside git:`;
  const lost = `Installed packages and build output over ${LIMITS.rebuiltBytes / 1024 ** 2} MB are deleted for good:`;
  return paragraphs(
    work.length === 0
      ? "Nothing there is uncommitted or unmerged."
      : ["This is saved under a git ref before the worktree is deleted:", ...work].join("\n"),
    ignored.count > 0 && [kept, ...listed(ignored, "ignored path")].join("\n"),
    dropped.count > 0 && [lost, ...listed(dropped, "folder")].join("\n"),
  );
}

export function describeKept({ hasWork, filesKeptUntil }: DeletedWorktree): string {
  if (filesKeptUntil === null) return "Saved work";
  const until = new Date(filesKeptUntil).toISOString().slice(0, 10);
  return `${hasWork ? "Saved work, and ignored" : "Ignored"} files until ${until}`;
}
