"use server";
/** Changing several tasks at once, and deleting, moving and archiving. */
import { deleteTasks, tasksToDelete } from "../../core/deletions/delete-tasks.ts";
import { deletionChoice, eraseDeletion } from "../../core/deletions/kept-deletions.ts";
import { restoreTasks } from "../../core/deletions/restore-tasks.ts";
import { archiving, deleteProject, projectDeletion, setArchived } from "../../core/projects/retire-project.ts";
import { editTasks, tasksEdit } from "../../core/tasks/edit-tasks.ts";
import { moveToProject, tasksToMove } from "../../core/tasks/move-to-project.ts";
import { workspaceAction } from "../_server/make-action.ts";

export const editTasksAction = workspaceAction(tasksEdit, editTasks);
export const moveToProjectAction = workspaceAction(tasksToMove, moveToProject);
export const deleteTasksAction = workspaceAction(tasksToDelete, deleteTasks);
export const restoreTasksAction = workspaceAction(deletionChoice, restoreTasks);
export const eraseDeletionAction = workspaceAction(deletionChoice, eraseDeletion);
export const setArchivedAction = workspaceAction(archiving, setArchived);
export const deleteProjectAction = workspaceAction(projectDeletion, deleteProject);
