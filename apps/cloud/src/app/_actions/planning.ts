"use server";
/** Projects and tasks. */
import { newProject, taskChanges } from "@handback/protocol/tasks/fields";
import { createProject } from "../../core/projects/create-project.ts";
import { projectChanges, updateProject } from "../../core/projects/update-project.ts";
import { createTaskOnce, newTaskWithId } from "../../core/tasks/create-task.ts";
import { editText, textEdit } from "../../core/tasks/edit-text.ts";
import { linkTasks, taskLink } from "../../core/tasks/link-tasks.ts";
import { markIdleTaskDone, taskChoice } from "../../core/tasks/mark-task-done.ts";
import { placeTask, taskPlacing } from "../../core/tasks/place-task.ts";
import { saveTask, taskSaving } from "../../core/tasks/save-task.ts";
import { updateTask } from "../../core/tasks/update-task.ts";
import { workspaceAction } from "../_server/make-action.ts";

export const createProjectAction = workspaceAction(newProject, createProject);
export const updateProjectAction = workspaceAction(projectChanges, updateProject);
export const createTaskAction = workspaceAction(newTaskWithId, createTaskOnce);
export const updateTaskAction = workspaceAction(taskChanges, updateTask);
export const markTaskDoneAction = workspaceAction(taskChoice, markIdleTaskDone);

/** Changing tasks where they stand: on a list, a board or their own page. */
export const placeTaskAction = workspaceAction(taskPlacing, placeTask);
export const editTextAction = workspaceAction(textEdit, editText);
export const saveTaskAction = workspaceAction(taskSaving, saveTask);
export const linkTasksAction = workspaceAction(taskLink, linkTasks);
