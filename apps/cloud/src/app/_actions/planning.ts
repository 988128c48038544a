"use server";
/** Projects and tasks. */
import { newProject, taskChanges } from "@handback/protocol/tasks/fields";
import { createProject } from "../../core/projects/create-project.ts";
import { projectChanges, updateProject } from "../../core/projects/update-project.ts";
import { createTaskOnce, newTaskWithId } from "../../core/tasks/create-task-once.ts";
import { markIdleTaskDone, taskChoice } from "../../core/tasks/mark-task-done.ts";
import { updateTask } from "../../core/tasks/update-task.ts";
import { workspaceAction } from "../_door/make-action.ts";

export const createProjectAction = workspaceAction(newProject, createProject);
export const updateProjectAction = workspaceAction(projectChanges, updateProject);
export const createTaskAction = workspaceAction(newTaskWithId, createTaskOnce);
export const updateTaskAction = workspaceAction(taskChanges, updateTask);
export const markTaskDoneAction = workspaceAction(taskChoice, markIdleTaskDone);
