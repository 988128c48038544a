"use server";
/** Workspaces, their members and their invitations, and taking an account out of them all. */
import { z } from "zod";
import { accountDeletion, deleteAccount } from "../../core/accounts/delete-account.ts";
import { deleteWorkspace } from "../../core/workspaces/delete-workspace.ts";
import { invitationToken, joinWorkspace, readInvitation } from "../../core/workspaces/invitations.ts";
import { invitationChoice, invite, newInvitation, revokeInvitation } from "../../core/workspaces/invite.ts";
import { createWorkspace, renameWorkspace, workspaceName } from "../../core/workspaces/manage-workspace.ts";
import { changeRole, leaveWorkspace, memberChoice, removeMember, roleChange } from "../../core/workspaces/members.ts";
import { accountAction, creating, publicAction, workspaceAction } from "../_server/make-action.ts";
import { withAddress } from "../_server/request.ts";

export const createWorkspaceAction = creating(accountAction(workspaceName, createWorkspace));
export const renameWorkspaceAction = workspaceAction(workspaceName, renameWorkspace);
export const deleteWorkspaceAction = workspaceAction(workspaceName, deleteWorkspace);
export const inviteAction = creating(workspaceAction(newInvitation, invite));
export const revokeInvitationAction = workspaceAction(invitationChoice, revokeInvitation);
export const readInvitationAction = publicAction(invitationToken, readInvitation);
export const joinWorkspaceAction = accountAction(invitationToken, joinWorkspace);
export const changeRoleAction = workspaceAction(roleChange, changeRole);
export const removeMemberAction = workspaceAction(memberChoice, removeMember);
export const leaveWorkspaceAction = workspaceAction(z.object({}), leaveWorkspace);
export const deleteAccountAction = accountAction(accountDeletion, withAddress(deleteAccount));
