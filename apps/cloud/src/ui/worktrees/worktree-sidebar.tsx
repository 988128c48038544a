/** A project's worktrees on each computer: beside its tasks on a wide screen, under them on a phone. */
import type { ReactNode } from "react";
import type { SessionLine } from "../../core/sessions/list-sessions.ts";
import { ProjectChecks } from "../checks/project-checks.tsx";
import { FolderTree } from "./folder-tree.tsx";
import type { ProjectFolder } from "./project-folder.ts";

export const WORKTREES_ANCHOR = "worktrees";

interface WorktreeSidebarProps {
  folders: readonly ProjectFolder[];
  /** Newest first. */
  sessions: readonly SessionLine[];
}

export function WorktreeSidebar({ folders, sessions }: WorktreeSidebarProps): ReactNode {
  if (folders.length === 0) return null;
  const current = sessions
    .filter(({ place, live, state }) => place === "terminal" && (live || (state !== "done" && state !== "closed")))
    .toReversed();
  return (
    <aside
      id={WORKTREES_ANCHOR}
      aria-label="Worktrees"
      className="shrink-0 scroll-mt-14 max-xl:mt-6 max-xl:border-t xl:w-88 xl:border-l"
    >
      <h2 className="flex h-9 items-center border-b bg-subtle px-4 font-medium text-sm md:px-5">Worktrees</h2>
      {folders.map((folder) => (
        <FolderTree
          key={folder.computer.id}
          folder={folder}
          sessions={current.filter(({ computerId }) => computerId === folder.computer.id)}
        />
      ))}
      <ProjectChecks folders={folders} />
    </aside>
  );
}
