/** The checks that a project has on each of the reader's computers, or how to set some. */
import type { ReactNode } from "react";
import { folderEntry } from "../computers/computer.ts";
import type { ProjectFolder } from "../worktrees/project-folder.ts";
import { SuggestedChecks } from "./suggested-checks.tsx";

export function ProjectChecks({ folders }: { folders: readonly ProjectFolder[] }): ReactNode {
  return (
    <section aria-label="Checks">
      <h2 className="flex h-9 items-center border-b bg-subtle px-4 font-medium text-sm md:px-5">Checks</h2>
      {folders.map(({ project, computer }) => {
        const names = folderEntry(computer, project.id)?.checks ?? [];
        return (
          <div key={computer.id} className="px-4 py-2 md:px-5">
            {names.length > 0 && (
              <p className="py-1">
                <span className="font-mono">{names.join(", ")}</span>{" "}
                <span className="text-muted">on {computer.name}</span>
              </p>
            )}
            <SuggestedChecks project={project} computer={computer} />
          </div>
        );
      })}
    </section>
  );
}
