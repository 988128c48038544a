/** What a merge or a push is about to take, and where to. */
import type { BaseRoute, Overview } from "@handback/protocol/review/channel";
import { count } from "@handback/protocol/wording";
import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../kit/button.tsx";
import { Explanation, Notice } from "../kit/notice.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import { Totals } from "./file-list.tsx";

export function RefName({ children }: { children: string }): ReactNode {
  return <code className="rounded bg-hover px-1 py-px font-mono text-ink text-xs">{revealHidden(children)}</code>;
}

export function WorkSummary({ overview, isOutdated }: { overview: Overview; isOutdated: boolean }): ReactNode {
  if (isOutdated) return <p className="text-muted">The diff has changed. Close this and read it first.</p>;
  const { whole, hasUncommitted, caveats, commitCaveats } = overview;
  const { totals, files } = whole ?? overview;
  const unlisted =
    totals.files > files.length
      ? [`This also takes ${count(totals.files - files.length, "file")} that the diff could not list.`]
      : [];
  const extent = unlisted.length > 0 ? "More than the diff shows" : "Exactly what the diff shows";
  return (
    <>
      <div className="card space-y-1 bg-subtle p-3">
        <p className="font-medium">
          <Totals totals={totals} />
        </p>
        <p className="text-muted">
          {whole ? "The task's own work, and what it builds on" : extent}: {describeWork(overview)}.
          {hasUncommitted && " Those are committed first, without commit hooks."}
        </p>
      </div>
      {[...caveats, ...commitCaveats, ...unlisted].map((caveat) => (
        <Notice key={caveat} tone="warn">
          <Explanation text={caveat} />
        </Notice>
      ))}
    </>
  );
}

export function EarlierCommits({ route }: { route: BaseRoute }): ReactNode {
  if (route.earlierCommits === 0) return null;
  return (
    <Notice tone="warn">
      The push also sends {count(route.earlierCommits, "earlier commit")}, which {revealHidden(route.remote.name)} is
      not known to have.
    </Notice>
  );
}

export function SendConflictBack({ onClick }: { onClick: (() => void) | undefined }): ReactNode {
  if (!onClick) return null;
  return (
    <Button icon={<Undo2 />} onClick={onClick}>
      Send the conflict back
    </Button>
  );
}

/** Such as "2 commits and uncommitted changes". */
export function describeWork({ commits, hasUncommitted }: Overview): string {
  return [commits > 0 && count(commits, "commit"), hasUncommitted && "uncommitted changes"]
    .filter(Boolean)
    .join(" and ");
}

export function conflictRequest({ target, mergeObstacle }: Overview): string {
  const files = (mergeObstacle?.conflicts ?? []).map((path) => `- ${path}`).join("\n");
  const mend = `Commit your work, merge ${target} into your branch, resolve the conflicts and commit the merge.`;
  return `Your work conflicts with ${target} in:\n${files}\n${mend}`;
}
