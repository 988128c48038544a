import { addComment } from "../../../apps/cloud/src/core/comments/write-comments.ts";
import { deleteTasks } from "../../../apps/cloud/src/core/deletions/delete-tasks.ts";
import { importTasks } from "../../../apps/cloud/src/core/imports/import-tasks.ts";
import { ensureProject } from "../../../apps/cloud/src/core/projects/create-project.ts";
import { findProject } from "../../../apps/cloud/src/core/projects/find-project.ts";
import { at, callersWorkspace, type Entries, here, lists, own, readable, self, shared } from "../rules.ts";

const [project, task] = ["SEC", "SEC-5"];

const comment = async (s) => ({ task, id: await addComment(s.member.ctx, { task, comment: "First" }) });
const list = { project, name: "list.md", text: "- Taken" };
const imported = async (s) => ({ importId: (await importTasks(s.member.ctx, list)).importId });

async function deleted({ member }) {
  const [{ id }] = await deleteTasks(member.ctx, { project, tasks: [task], isAgreed: true });
  return { deletionId: id };
}

export const planning: Entries = {
  tools: {
    list_projects: callersWorkspace(lists()),
    create_project: callersWorkspace(self({ name: "New" })),
    list_tasks: readable({ project }),
    get_task: readable({ task: "SEC-4" }),
    get_next_task: readable({ project }),
    create_task: shared({ project, title: "Taken" }),
    update_task: shared({ task, priority: "high" }),
  },
  actions: {
    createProjectAction: shared(here({ name: "New" })),
    updateProjectAction: shared(here({ project, agent: "pi" })),
    updateTaskAction: shared(
      here({ task, title: "Taken", status: "backlog", beside: { task: "SEC-1", side: "before" }, endsSession: true }),
    ),
    markTaskDoneAction: shared(here({ task })),
    createTaskAction: shared(here({ project, title: "Taken" })),
    addCommentAction: shared(here({ task, comment: "Taken" })),
    editCommentAction: own(here(async (s) => ({ ...(await comment(s)), comment: "Taken", was: "First" }))),
    deleteCommentAction: own(here(comment)),
    importTasksAction: shared(here(list)),
    undoImportAction: shared(here(imported)),
    editTasksAction: shared(here({ project, tasks: [task], priority: "high", isAgreed: true })),
    moveToProjectAction: shared(
      here(async (s) => {
        await ensureProject(s.member.ctx, { name: "Other", key: "OTH" });
        return { project, tasks: [task], to: "OTH", isAgreed: true };
      }),
    ),
    deleteTasksAction: shared(here({ project, tasks: [task], isAgreed: true })),
    restoreTasksAction: shared(here(deleted)),
    eraseDeletionAction: shared(here(deleted), "admin"),
    setArchivedAction: shared(here({ project, archived: true }), "admin"),
    deleteProjectAction: shared(
      here(async (s) => ({ projectId: (await findProject(s.member.ctx, project)).id, typedKey: project })),
      "admin",
    ),
    linkTasksAction: shared(here({ task, on: "SEC-1", waits: true })),
  },
  calls: {
    import_tasks: shared((s) => ({ ...list, workspace: s.workspaceId })),
    undo_import: shared(async (s) => ({ ...(await imported(s)), project, workspace: s.workspaceId })),
    ensure_project: shared((s) => ({ name: "New", workspace: s.workspaceId })),
    read_tasks: readable((s) => ({ workspace: s.workspaceId, arguments: { project } })),
    read_task: readable((s) => ({ workspace: s.workspaceId, arguments: { task } })),
    add_task: shared((s) => ({ workspace: s.workspaceId, arguments: { project, title: "Taken", request_id: "one" } })),
    edit_task: shared((s) => ({ workspace: s.workspaceId, arguments: { task, title: "Taken" } })),
    task_result: readable((s) => ({ workspace: s.workspaceId, task })),
  },
  pages: {
    "/w/[workspace]/projects": readable(at("/projects")),
    "/w/[workspace]/new-project": readable(at("/new-project")),
    "/w/[workspace]/projects/[project]": readable(at("/projects/SEC")),
    "/w/[workspace]/projects/[project]/edit": readable(at("/projects/SEC/edit")),
    "/w/[workspace]/projects/[project]/folders": readable(at("/projects/SEC/folders")),
    "/w/[workspace]/projects/[project]/new-task": readable(at("/projects/SEC/new-task")),
    "/w/[workspace]/tasks/[task]": readable(at("/tasks/SEC-4")),
    "/w/[workspace]/tasks/[task]/edit": readable(at("/tasks/SEC-4/edit")),
    "/w/[workspace]/search": readable(at("/search?query=task&project=SEC")),
  },
};
