/** Deleted tasks, while they can be restored: at the end of their project's list, and at their own addresses. */
import type { Project } from "@handback/db/generated/client";
import { LIMITS } from "@handback/protocol/limits";
import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Context } from "../../core/context.ts";
import { type DeletionView, listDeletions } from "../../core/deletions/kept-deletions.ts";
import { may, type Role } from "../../core/workspaces/roles.ts";
import { Disclosure } from "../kit/disclosure.tsx";
import { EmptyState } from "../kit/empty-state.tsx";
import { PageHeader } from "../kit/page.tsx";
import { TimeAgo } from "../kit/time-ago.tsx";
import { Watch } from "../live/live.tsx";
import { pathsIn } from "../paths.ts";
import { revealHidden } from "../tasks/reveal-hidden.ts";
import type { ProjectFolder } from "../worktrees/project-folder.ts";
import { DeletionActions } from "./deletion-actions.tsx";

interface Surroundings {
  ctx: Context & { workspace: { role: Role }; renderedAt: number };
  project: Project;
  folders: readonly ProjectFolder[];
}

function Actions({ ctx, folders, deletion }: Surroundings & { deletion: DeletionView }): ReactNode {
  const mayErase = may(ctx.workspace.role, "erase_tasks");
  return <DeletionActions workspaceId={ctx.workspaceId} {...{ deletion, folders, mayErase }} />;
}

export async function RecentlyDeleted(props: Surroundings): Promise<ReactNode> {
  const deletions = await listDeletions(props.ctx, props.project.id);
  if (deletions.length === 0) return null;
  return (
    <section aria-label="Recently deleted" className="px-4 py-3 md:px-5">
      <Disclosure label="Recently deleted">
        <p className="pb-2 text-muted text-xs">A task can be restored for {LIMITS.deletedTaskDays} days.</p>
        <ul>
          {deletions.map((deletion) => (
            <li key={deletion.id} className="flex flex-wrap items-center gap-2 border-t py-2">
              <div className="min-w-0 flex-1 basis-64">
                <p className="truncate">
                  {deletion.keys}
                  {deletion.amount === 1 && `: ${revealHidden(deletion.title)}`}
                </p>
                <p className="text-muted text-xs">
                  Deleted by {revealHidden(deletion.by)}, <TimeAgo at={deletion.at} />
                </p>
              </div>
              <Actions {...props} deletion={deletion} />
            </li>
          ))}
        </ul>
      </Disclosure>
    </section>
  );
}

export function DeletedTask({ task, ...props }: Surroundings & { task: string; deletion: DeletionView }): ReactNode {
  const { project, deletion } = props;
  const actions = (
    <div className="flex flex-wrap justify-center gap-2">
      <Actions {...props} />
    </div>
  );
  return (
    <>
      <Watch renderedAt={props.ctx.renderedAt} folder={[project.id]} computer />
      <PageHeader
        title={task}
        parent={{ label: project.name, href: pathsIn(project.workspaceId).project(project.key) }}
      />
      <EmptyState icon={Trash2} title={`${task} was deleted`} action={actions}>
        {revealHidden(deletion.by)} deleted {deletion.keys} <TimeAgo at={deletion.at} />. That can be undone for{" "}
        {LIMITS.deletedTaskDays} days.
      </EmptyState>
    </>
  );
}
