"use server";
/** A person's notes on a diff. */
import { changeNotes, noteChanges } from "../../core/review/change-notes.ts";
import { workspaceAction } from "../_server/make-action.ts";

export const changeNotesAction = workspaceAction(noteChanges, changeNotes);
