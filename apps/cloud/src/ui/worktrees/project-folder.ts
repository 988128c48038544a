/** A project's folder on one computer, with its worktrees as that computer last described them. */
import type { ProjectIdentity } from "@handback/protocol/commands/order";
import type { ComputerDescription } from "@handback/protocol/link/description";
import type { ComputerView } from "../../core/computers/list-computers.ts";

type Repository = NonNullable<ComputerDescription["folders"][number]["repository"]>;
export type Worktree = Repository["worktrees"][number];

export interface ProjectFolder {
  project: ProjectIdentity;
  computer: ComputerView;
  /** Undefined if the folder is not in a git repository. */
  repository: Repository | undefined;
}

export function foldersOf(project: ProjectIdentity, computers: readonly ComputerView[]): ProjectFolder[] {
  return computers.flatMap((computer) => {
    const entry = computer.description?.folders.find(({ projectId }) => projectId === project.id);
    return entry ? { project, computer, repository: entry.repository } : [];
  });
}
