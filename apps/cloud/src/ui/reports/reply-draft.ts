/** All that a person has written back to a session's work, and the one text in which the agent reads it. */
import type { SendBackAction } from "@handback/protocol/commands/order";
import type { Reply } from "@handback/protocol/tasks/brief";
import { paragraphs } from "@handback/protocol/wording";
import { useLayoutEffect, useState } from "react";
import { attachmentsToText } from "../attachments/as-text.ts";
import { useStore } from "../browser/store.ts";
import { type Draft, useDraft } from "../browser/use-draft.ts";
import {
  type EarlierComment,
  formatComment,
  isUntouched,
  type LineComment,
  writtenComments,
} from "../review/comments.ts";
import { type Comments, diffOnPage, useComments } from "../review/use-comments.ts";
import type { ReplyOffer } from "./reply-offer.ts";

type Fields = Record<string, string>;

interface ReplyDraft
  extends Pick<Reply, "kind" | "text">,
    Pick<SendBackAction, "reviewed">,
    Pick<Comments, "edits" | "isSaving"> {
  questions: string[];
  /** By the number of the question. */
  answers: Draft<Fields>;
  /** Its field "0" is what should change. The others are the reply's files and choices. */
  changes: Draft<Fields>;
  unsent: LineComment[];
  /** Those that are not resolved. */
  earlier: EarlierComment[];
  goesAgain(comment: EarlierComment): boolean;
  setGoesAgain(comment: EarlierComment, isChosen: boolean): void;
  /** A launch can still fail long after it was sent, so what was typed stays until the next round. */
  markSent(): void;
  forget(): void;
}

export function useReplyDraft(offer: ReplyOffer, preface: string | undefined): ReplyDraft {
  const round = String(offer.notes.round);
  const [questions] = useState(offer.questions);
  const isSpent = ({ sentFor = round }: Fields): boolean => sentFor !== round;
  // Changes that were never sent outlive the report that they were begun on. Answers fit only its questions.
  const saved = { 0: offer.unsent, attachments: attachmentsToText(offer.unsentFiles) };
  const changes = useDraft<Fields>(`changes:${offer.sessionId}`, saved, isSpent);
  const answers = useDraft<Fields>(`answers:${offer.reportId}`, Object.fromEntries(questions.map((_, at) => [at, ""])));
  useLayoutEffect(() => {
    if (isSpent(changes.values)) changes.reset();
  });
  const { comments, earlier: sent, edits, isSaving } = useComments(offer);

  const typed = (changes.values[0] ?? "").trim();
  // What a failed launch left unsent has the answers and comments in it already.
  const isNew = (part: string): boolean => !typed.includes(part);
  // The agent may read it in a new conversation, so each answer comes with its question.
  const answered = questions
    .flatMap((question, index) => {
      const answer = answers.values[index]?.trim();
      return answer ? `Question: ${question}\nAnswer: ${answer}` : [];
    })
    .filter(isNew);
  const unsent = writtenComments(comments).filter((comment) => isNew(formatComment(comment)));
  const earlier = sent.filter((comment) => !comment.isResolved && isNew(formatComment(comment)));
  function goesAgain(comment: EarlierComment): boolean {
    const choice = changes.values[comment.id];
    return choice ? choice === "yes" : isUntouched(comment);
  }
  const asked = paragraphs(preface, typed, ...[...unsent, ...earlier.filter(goesAgain)].map(formatComment));
  const diff = useStore(diffOnPage);
  // A reply from the Inbox with no new comment says nothing of the code, which its sender may never have seen.
  const readElsewhere = unsent.some(isUntouched) ? {} : undefined;

  return {
    reviewed: diff?.sessionId === offer.sessionId ? { tree: diff.tree } : readElsewhere,
    ...{ questions, answers, changes, unsent, earlier, edits, isSaving, goesAgain },
    kind: asked === "" ? "answers" : "changes",
    text: paragraphs(asked, ...answered),
    setGoesAgain: ({ id }, isChosen) => changes.bind(id).onChange(isChosen ? "yes" : "no"),
    markSent: () => changes.bind("sentFor").onChange(round),
    forget(): void {
      changes.forget();
      answers.forget();
    },
  };
}
