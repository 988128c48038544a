"use server";
/** Comments on tasks. */
import {
  addComment,
  commentChoice,
  commentEdit,
  deleteComment,
  editComment,
  newComment,
} from "../../core/comments/write-comments.ts";
import { creating, workspaceAction } from "../_server/make-action.ts";

export const addCommentAction = creating(workspaceAction(newComment, addComment));
export const editCommentAction = workspaceAction(commentEdit, editComment);
export const deleteCommentAction = workspaceAction(commentChoice, deleteComment);
