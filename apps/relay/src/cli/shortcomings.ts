/** Tells whoever adds a project or starts a task what its worktrees would lack. */
import type { Shortcoming } from "@handback/protocol/link/description";
import { paragraphs } from "@handback/protocol/wording";
import type { Environment } from "../agents/adapter.ts";
import type { ProjectFolder } from "../store/project-folders.ts";
import { findShortcomings } from "../worktrees/shortcomings.ts";

/** Where git does not run, the command says so at the step that needs it. */
export function lookForShortcomings(project: ProjectFolder): Promise<Shortcoming[]> {
  return findShortcomings(project, process.env as Environment).catch(() => []);
}

export function describeShortcomings(shortcomings: Shortcoming[]): string {
  return paragraphs(...shortcomings.map(({ message, mend }) => (mend ? `${message}\n  ${mend}` : message)));
}
