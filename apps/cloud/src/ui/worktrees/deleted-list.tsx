/** The deleted worktrees of which a computer still keeps something. */
import { count } from "@handback/protocol/wording";
import { describeKept } from "@handback/protocol/worktrees/wording";
import type { ReactNode } from "react";
import { Disclosure } from "../kit/disclosure.tsx";
import { TimeAgo } from "../kit/time-ago.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import type { ProjectFolder } from "./project-folder.ts";
import { RestoreButton } from "./restore-button.tsx";

export function DeletedList({ folder }: { folder: ProjectFolder }): ReactNode {
  const all = folder.repository?.deleted ?? [];
  if (all.length === 0) return null;
  return (
    <div className="mt-2 pl-2">
      <Disclosure label={count(all.length, "deleted worktree")}>
        <ul aria-label="Deleted worktrees" className="space-y-2 pb-1">
          {all.map((deleted) => (
            <li key={deleted.id} className="flex items-center gap-2 pl-5">
              <div className="min-w-0 flex-1">
                <p className="flex items-baseline gap-2">
                  <span className="truncate font-medium">{revealHidden(deleted.name)}</span>
                  <span className="shrink-0 text-muted text-xs">
                    <TimeAgo at={new Date(deleted.deletedAt)} />
                  </span>
                </p>
                <p className="text-muted text-xs">{describeKept(deleted)}</p>
              </div>
              <RestoreButton folder={folder} deleted={deleted} />
            </li>
          ))}
        </ul>
      </Disclosure>
    </div>
  );
}
