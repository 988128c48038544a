"use server";
/** What the Agents page can ask the server to change. */
import {
  agentTokenReference,
  createAgentToken,
  newAgentToken,
  revokeAgentToken,
} from "../../../../../core/accounts/agent-tokens.ts";
import { accountAction, workspaceAction } from "../../../../_server/make-action.ts";

export const createAgentTokenAction = workspaceAction(newAgentToken, createAgentToken);
export const revokeAgentTokenAction = accountAction(agentTokenReference, revokeAgentToken);
