"use client";
/** Keeps in view what was being typed as an answer when its question was answered elsewhere, or closed. */
import dynamic from "next/dynamic";
import type { ReactNode } from "react";
import { createStore, useStore } from "../browser/store.ts";

const UnsentAnswer = dynamic(async () => (await import("./unsent-answer.tsx")).UnsentAnswer);

interface TypedAnswer {
  questionId: string;
  workspaceId: string;
  sessionId: string;
  text: string;
}

/** What this tab has typed and not sent. */
export const typedAnswers = createStore<TypedAnswer[]>([]);

/** An empty text takes the answer off the list. */
export function setTyped(answer: TypedAnswer): void {
  const others = typedAnswers.get().filter(({ questionId }) => questionId !== answer.questionId);
  typedAnswers.set(answer.text.trim() ? [...others, answer] : others);
}

interface UnsentAnswersProps {
  /** The ids of the workspace, or of the sessions, whose questions the page shows. */
  within: string[];
  /** The ids of the questions among those that are still open. */
  open: string[];
}

export function UnsentAnswers({ within, open }: UnsentAnswersProps): ReactNode {
  return useStore(typedAnswers)
    .filter(({ workspaceId, sessionId }) => within.includes(workspaceId) || within.includes(sessionId))
    .filter(({ questionId }) => !open.includes(questionId))
    .map((answer) => (
      <UnsentAnswer key={answer.questionId} text={answer.text} onDismiss={() => setTyped({ ...answer, text: "" })} />
    ));
}
