"use server";
/** Projects and tasks. */
import { newProject } from "@handback/protocol/tasks/fields";
import { importRequest, undoRequest } from "@handback/protocol/tasks/import";
import { importTasks } from "../../core/imports/import-tasks.ts";
import { undoImport } from "../../core/imports/undo-import.ts";
import { createProject } from "../../core/projects/create-project.ts";
import { projectChanges, updateProject } from "../../core/projects/update-project.ts";
import { createTask, writtenTask } from "../../core/tasks/create-task.ts";
import { linkTasks, taskLink } from "../../core/tasks/dependencies.ts";
import { markTaskDone, taskChoice, taskEdit, updateTask } from "../../core/tasks/update-task.ts";
import { creating, workspaceAction } from "../_server/make-action.ts";

export const createProjectAction = creating(workspaceAction(newProject, createProject));
export const updateProjectAction = workspaceAction(projectChanges, updateProject);
export const createTaskAction = creating(
  workspaceAction(writtenTask, async (ctx, input) => (await createTask(ctx, input)).key),
);
export const importTasksAction = workspaceAction(importRequest, importTasks);
export const undoImportAction = workspaceAction(undoRequest, undoImport);
export const updateTaskAction = workspaceAction(taskEdit, updateTask);
export const markTaskDoneAction = workspaceAction(taskChoice, markTaskDone);
export const linkTasksAction = workspaceAction(taskLink, linkTasks);
