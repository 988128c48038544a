/** Why a session needs its user, in the words that the Inbox and a session's page share. */
import type { Prompt } from "@handback/protocol/sessions/prompts";
import {
  CHECK_IN_MILLISECONDS,
  isModelFault,
  type ModelFault,
  SILENCE_MILLISECONDS,
  stateInWords,
} from "@handback/protocol/sessions/vocabulary";
import { isQuiet, isRetried } from "../../core/sessions/quiet.ts";
import { isSilent } from "../../core/sessions/silence.ts";
import type { SessionView } from "../../core/sessions/view-session.ts";
import { isOverdue } from "../../core/sessions/view-session.ts";
import { agentName } from "./session-words.ts";

export interface SessionProblem {
  tone: "warn" | "bad";
  title: string;
  text: string;
  /** It is mended by typing in the session's terminal. */
  inTerminal: boolean;
  /** The agent's turn is over, and a message gets it going again. */
  takesReply?: boolean;
}

const FAULTS: Record<ModelFault, { what: string; mend: string }> = {
  waiting_limit: {
    what: "hit a usage limit",
    mend: "Carry on once the limit has reset, or you have raised it.",
  },
  waiting_error: {
    what: "hit an API error",
    mend: "Carry on to try again. Its conversation shows the error.",
  },
  waiting_sign_in: {
    what: "needs you to sign in",
    mend: "Its sign-in or key has expired or was refused. Sign in again in its terminal, then carry on.",
  },
};

/** A card then says what the agent asks and takes the answer, so nothing else sends the user to the terminal. */
export function isAskedOnCard(session: SessionView, prompts: readonly Prompt[], now: Date): boolean {
  const { activity, questions } = session;
  const isAsking = activity === "waiting_answer" || activity === "working";
  return prompts.length > 0 || (isAsking && questions.length > 0 && !isQuiet(session, now));
}

export function problemOf(session: SessionView, now: Date): SessionProblem | null {
  const agent = agentName(session);
  const waits = (title: string, text: string): SessionProblem => ({
    tone: "warn",
    title,
    text,
    inTerminal: session.live,
  });
  if (session.state === "failed") {
    const title = `${agent} ${session.reviewedSessionId ? "gave no opinion" : "could not start"}`;
    return { tone: "bad", title, text: session.note ?? "", inTerminal: false };
  }
  if (session.endReason && session.taskId !== null) return waits(`${agent} was cut off`, session.endReason);
  if (session.isLeftRunning) {
    const text = `Its session is ${stateInWords(session.state)}, but nothing has ended its process. Stop it, unless you want it to go on.`;
    return { ...waits(`${agent} is still running`, text), inTerminal: false };
  }
  if (session.state === "stopped" && session.taskId !== null) {
    return waits(
      `${agent} stopped without handing back`,
      session.worktreeState === "gone"
        ? "Its worktree is gone. Close the session, or start the task again."
        : "Its work is kept. Resume the session, move the task to review, or start it again.",
    );
  }
  if (session.activity === "waiting_trust") {
    return waits(
      `${agent} asks whether to trust this folder`,
      "It has not worked there before, and goes on once you have answered.",
    );
  }
  if (session.activity === "waiting_permission") {
    return waits(`${agent} is waiting for a permission`, "It goes on once you have allowed or denied what it asks.");
  }
  if (isModelFault(session.activity)) {
    const { what, mend } = FAULTS[session.activity];
    const text = isRetried(session) ? "It was queued, so its computer tries again by itself." : mend;
    return { ...waits(`${agent} ${what}`, text), takesReply: true };
  }
  if (isQuiet(session, now)) {
    const text = "It ended its turn without handing back. Send it a message, or tell it to carry on.";
    return { ...waits(`${agent} has gone quiet`, text), takesReply: true };
  }
  if (session.activity === "waiting_answer" || (session.activity === "working" && session.questions.length > 0)) {
    return waits(`${agent} has a question`, "It goes on once you have answered.");
  }
  if (isOverdue(session, now)) {
    const title = `${agent} has not checked in after ${CHECK_IN_MILLISECONDS / 1000} seconds`;
    return waits(title, "Look at its terminal: it may want you to sign in, or be showing a menu.");
  }
  if (isSilent(session, now)) {
    const title = `${agent} has not been heard from for ${SILENCE_MILLISECONDS / 60_000} minutes`;
    if (session.live) return waits(title, "Look at its terminal. A command may hang, or its model may not answer.");
    return waits(title, "Look where it runs. If it has stopped, move the task to review or close the session.");
  }
  return null;
}
