"use server";
import { cancelLaunch, launchChoice } from "../../core/commands/cancel-launch.ts";
/** What a person does to a session without its computer. */
import { writeBack, writtenReply } from "../../core/reports/send-back.ts";
import { closeSession, markSessionFinished, sessionChoice } from "../../core/sessions/end-session.ts";
import { answerQuestion, givenAnswer } from "../../core/sessions/questions.ts";
import { workspaceAction } from "../_server/make-action.ts";

export const closeSessionAction = workspaceAction(sessionChoice, closeSession);
export const markSessionFinishedAction = workspaceAction(sessionChoice, markSessionFinished);
export const answerQuestionAction = workspaceAction(givenAnswer, answerQuestion);
export const writeBackAction = workspaceAction(writtenReply, writeBack);
export const cancelLaunchAction = workspaceAction(launchChoice, cancelLaunch);
