"use server";
/** The two answers on the consent page. */
import { allowClient, consentAnswer, denyClient } from "../../../core/oauth/consent.ts";
import { accountAction, workspaceAction } from "../../_server/make-action.ts";

export const allowClientAction = workspaceAction(consentAnswer, allowClient);
export const denyClientAction = accountAction(consentAnswer, denyClient);
