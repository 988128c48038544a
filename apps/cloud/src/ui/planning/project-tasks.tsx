/** A project's tasks in the view that its address names. */

import type { Project } from "@handback/db/generated/client";
import { DOER_NAMES } from "@handback/protocol/tasks/vocabulary";
import { ListChecks, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import type { Context } from "../../core/context.ts";
import type { SessionLine } from "../../core/sessions/list-sessions.ts";
import { getPlan } from "../../core/tasks/get-plan.ts";
import { getWaiting } from "../../core/tasks/get-waiting.ts";
import { listLabels } from "../../core/tasks/list-labels.ts";
import { listMembers } from "../../core/workspaces/list-members.ts";
import { ImportIntake } from "../imports/import-intake.tsx";
import { EmptyState } from "../kit/empty-state.tsx";
import { ButtonLink } from "../kit/link.tsx";
import { withQuery } from "../kit/query.ts";
import type { QueryFilter } from "../kit/query-filters.tsx";
import { pathsIn } from "../paths.ts";
import { QueueSelected } from "../queue/open-dialog.tsx";
import { PRIORITY_NAMES, STATUS_NAMES } from "../tasks/task-marks.tsx";
import { PROPERTY_NAMES } from "../tasks/task-options.tsx";
import { SelectionMenu, TidyProvider } from "../tidy/tidy.tsx";
import type { TidyScope } from "../tidy/tidy-dialogs.tsx";
import type { ProjectFolder } from "../worktrees/project-folder.ts";
import { AddBar } from "./add-bar.tsx";
import type { PlanAddress } from "./plan-address.ts";
import { PlanToolbar } from "./plan-toolbar.tsx";
import { PlanView } from "./plan-view.tsx";
import { QuickAdd } from "./quick-add.tsx";
import { SelectionProvider } from "./selection.tsx";
import { WaitingView } from "./waiting-view.tsx";

interface ProjectTasksProps {
  ctx: Context;
  project: Project;
  address: PlanAddress;
  running: readonly SessionLine[];
  folders: readonly ProjectFolder[];
  destinations: TidyScope["destinations"];
  /** A dialog that acts on the selection. */
  children: ReactNode;
}

const NO_TASKS = (
  <EmptyState icon={ListChecks} title="No tasks here yet">
    Add a task by its title, paste a list, or drop a file here. Then say how you will know that it is done, and hand it
    to an agent.
  </EmptyState>
);

async function Tasks(props: ProjectTasksProps & { people: Record<string, string> }): Promise<ReactNode> {
  const { ctx, project, address, running, people } = props;
  const { workspaceId, key, agent } = project;
  const { view, filter, whole } = address;
  const isNarrowed = Object.values(filter).some(Boolean);
  if (project.lastNumber === 0) return NO_TASKS;
  if (view === "dependencies")
    return <WaitingView workspaceId={workspaceId} waiting={await getWaiting(ctx, key, filter)} />;
  const groups = await getPlan(ctx, key, address);
  const filled = groups.filter(({ tasks }) => tasks.length > 0);
  if (filled.length === 0 && !isNarrowed) return NO_TASKS;
  if (filled.length === 0) {
    const all = <ButtonLink href={withQuery(pathsIn(workspaceId).project(key), { view })}>Show all tasks</ButtonLink>;
    return (
      <EmptyState icon={SearchX} title="No task matches" action={all}>
        Try fewer words or filters.
      </EmptyState>
    );
  }
  const sessions = running.map(({ taskId, state, doing }) => [taskId, { state, doing }]);
  return (
    <PlanView
      project={{ workspaceId, agent }}
      groups={view !== "board" && isNarrowed ? filled : groups}
      isBoard={view === "board"}
      whole={whole}
      sessions={Object.fromEntries(sessions)}
      people={people}
      actions={
        <>
          <SelectionMenu />
          {!project.archived && <QueueSelected />}
        </>
      }
    />
  );
}

export async function ProjectTasks(props: ProjectTasksProps): Promise<ReactNode> {
  const { ctx, project, address, folders, destinations } = props;
  const showsTasks = address.view !== "dependencies";
  const [members, labels] = await Promise.all([listMembers(ctx), listLabels(ctx, project.id)]);
  const people = members.length > 1 ? Object.fromEntries(members.map(({ userId, name }) => [userId, name])) : {};
  return (
    <SelectionProvider projectId={project.id}>
      <PlanToolbar
        project={project.key}
        chosen={address.chosen}
        filters={[...planFilters(people, showsTasks), ...labelFilters(labels, address.filter.label)]}
      />
      {!project.archived && (
        <AddBar newTask={pathsIn(project.workspaceId).newTask(project.key)}>
          {showsTasks && <QuickAdd workspaceId={project.workspaceId} project={project.key} filter={address.filter} />}
        </AddBar>
      )}
      {!project.archived && <ImportIntake workspaceId={project.workspaceId} project={project.key} />}
      <TidyProvider workspaceId={project.workspaceId} project={project.key} {...{ folders, destinations, people }}>
        <Tasks {...props} people={people} />
      </TidyProvider>
      {props.children}
    </SelectionProvider>
  );
}

/** The filters that a project offers. */
function filter(name: string, label: string, any: string, names: Record<string, string>): QueryFilter {
  const options = Object.entries({ "": any, ...names }).map(([value, text]) => ({ value, label: text }));
  return { name, label, options };
}

/** `people` are names by user id, and none in a workspace of one. */
function planFilters(people: Record<string, string>, hasReadiness: boolean): QueryFilter[] {
  return [
    ...(hasReadiness ? [filter("only", "Readiness", "Ready or not", { ready: "Ready", blocked: "Blocked" })] : []),
    filter("status", "Status", "Any status", STATUS_NAMES),
    filter("priority", "Priority", "Any priority", PRIORITY_NAMES),
    filter("agent", PROPERTY_NAMES.agent, "Any agent", DOER_NAMES),
    ...(Object.keys(people).length > 0 ? [filter("assignee", "Assignee", "Any assignee", people)] : []),
  ];
}

/** None until the project has a label. The chosen one is offered even if no recent task has it. */
function labelFilters(labels: string[], chosen: string | undefined): QueryFilter[] {
  const options = [...new Set([...labels, chosen ?? []].flat())].map((label) => ({ value: label, label }));
  return options.length > 0
    ? [{ name: "label", label: "Label", options: [{ value: "", label: "Any label" }, ...options] }]
    : [];
}
