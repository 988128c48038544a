"use server";
/** Hosted agents' tokens, and OAuth's consent. */
import {
  agentTokenReference,
  createAgentToken,
  idOfAgentToken,
  newAgentToken,
  revokeAgentToken,
} from "../../core/accounts/agent-tokens.ts";
import { allowClient, consentAnswer, denyClient } from "../../core/oauth/consent.ts";
import { accountAction, creating, workspaceAction } from "../_server/make-action.ts";

export const createAgentTokenAction = creating(
  workspaceAction(newAgentToken, async (ctx, input) => {
    const token = await createAgentToken(ctx, input);
    return { token, id: await idOfAgentToken(ctx, token) };
  }),
);
export const revokeAgentTokenAction = accountAction(agentTokenReference, revokeAgentToken);

/** The two answers on the consent page. */
export const allowClientAction = workspaceAction(consentAnswer, allowClient);
export const denyClientAction = accountAction(consentAnswer, denyClient);
