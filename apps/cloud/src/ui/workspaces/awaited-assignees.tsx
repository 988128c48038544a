/** The assignees of imported tasks who are no members yet. */
import { count } from "@handback/protocol/wording";
import type { ReactNode } from "react";
import type { AwaitedAssignee } from "../../core/workspaces/awaited-assignees.ts";
import { Section } from "../kit/page.tsx";
import { revealHidden } from "../tasks/reveal-hidden.ts";

export function AwaitedAssignees({ awaited }: { awaited: readonly AwaitedAssignee[] }): ReactNode {
  if (awaited.length === 0) return null;
  return (
    <Section
      title="Assignees who have not joined"
      hint="The imported file assigns tasks to these addresses. Whoever is invited and joins with one gets its tasks."
    >
      <ul className="card divide-y">
        {awaited.map(({ email, tasks }) => (
          <li key={email} className="flex items-center justify-between gap-3 px-4 py-2.5">
            <span className="min-w-0 font-medium">{revealHidden(email)}</span>
            <span className="shrink-0 text-muted">{count(tasks, "task")}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}
