"use server";
/** Changing tasks where they stand: on a list, a board or their own page. */
import { editText, textEdit } from "../../core/tasks/edit-text.ts";
import { linkTasks, taskLink } from "../../core/tasks/link-tasks.ts";
import { placeTask, taskPlacing } from "../../core/tasks/place-task.ts";
import { saveTask, taskSaving } from "../../core/tasks/save-task.ts";
import { workspaceAction } from "../_door/make-action.ts";

export const placeTaskAction = workspaceAction(taskPlacing, placeTask);
export const editTextAction = workspaceAction(textEdit, editText);
export const saveTaskAction = workspaceAction(taskSaving, saveTask);
export const linkTasksAction = workspaceAction(taskLink, linkTasks);
