/**
 * The rules of agents' questions, from `ask_user` and `report_progress`. The cloud follows them for hosted and local
 * agents. The relay follows them for launched ones, whose answers come to it as signed commands.
 */
import { LIMITS } from "../limits.ts";
import { Refusal } from "../refusal.ts";
import type { ToolInput } from "../tools/catalogue.ts";
import { excerpt, paragraphs } from "../wording.ts";
import { QUESTION_OPEN_MILLISECONDS, shortId } from "./vocabulary.ts";

/** Under the 60 seconds after which clients give a call up. */
export const ASK_WAIT_MILLISECONDS = 45_000;
const QUESTION_QUOTED = 200;
/** The expiry of a lasting question: one from `report_progress`, which only an answer or its session's end closes. */
const NEVER = Date.UTC(9999, 0);

export interface Ask {
  id: string;
  text: string;
  expiresAt: number;
  answer: string | null;
  /** The answer went out in a result whose caller was still there, or was posted to the agent as a message. */
  delivered: boolean;
}

export function questionExpiry(now: number, lasts: boolean): number {
  return lasts ? NEVER : now + QUESTION_OPEN_MILLISECONDS;
}

export function isLasting({ expiresAt }: { expiresAt: number | Date }): boolean {
  return Number(expiresAt) === NEVER;
}

export function formatAnswer({ text, answer }: Pick<Ask, "text" | "answer">): string {
  return `The user answered "${excerpt(text, QUESTION_QUOTED)}":\n${answer}`;
}

export function isUnread(ask: Ask): boolean {
  return ask.answer !== null && !ask.delivered;
}

export function isOpen(ask: Pick<Ask, "answer" | "expiresAt">, now: number): boolean {
  return ask.answer === null && now < ask.expiresAt;
}

/**
 * Which of the session's questions a call is about, or the text of the new one to store. A caller that never learned
 * its question's id asks again in the same words, and gets the same question.
 */
export function chooseAsk(asks: readonly Ask[], input: ToolInput<"ask_user">, now: number): Ask | string {
  const { question, ask: reference } = input;
  if (reference) {
    const named = asks.find((ask) => shortId(ask.id) === reference.toLowerCase());
    if (!named)
      throw new Refusal("not_found", `Your session has no ask ${JSON.stringify(reference)}. Ask with \`question\`.`);
    if (!question || question === named.text) return named;
    throw new Refusal("invalid_input", "Give `ask` to keep waiting, or `question` to ask something new, not both.");
  }
  if (!question) throw new Refusal("invalid_input", "Give a `question`, or the `ask` id of one to keep waiting for.");
  const repeated = asks.find((ask) => ask.text === question && (isOpen(ask, now) || isUnread(ask)));
  if (repeated) return repeated;
  if (asks.filter((ask) => !isLasting(ask)).length < LIMITS.questionsPerSession) return question;
  throw new Refusal(
    "refused",
    `This session has asked its ${LIMITS.questionsPerSession} questions. Put the rest in finish_task.`,
  );
}

/** Whether a call about this question has anything left to wait for. */
export function isWaiting(asks: readonly Ask[], id: string, now: number): boolean {
  return !asks.some(isUnread) && asks.some((ask) => ask.id === id && isOpen(ask, now));
}

/** What the call returns when it stops waiting, and which answers that delivers. */
export function concludeAsk(asks: readonly Ask[], id: string, now: number): { text: string; delivered: string[] } {
  const answered = asks.filter((ask) => isUnread(ask) || (ask.id === id && ask.answer !== null));
  const answers = answered.map(formatAnswer);
  const own = asks.find((ask) => ask.id === id && ask.answer === null);
  const closed = `Question ${shortId(id)} was closed unanswered. Hand back with finish_task as blocked, with it in \`questions\`.`;
  const waiting = `No answer yet to question ${shortId(id)}. Call ask_user with ask "${shortId(id)}" to keep waiting.`;
  // A client that gives a call up may leave its connection open, and then an answer only seemed to be delivered.
  const earlier = asks.findLast((ask) => ask.text === own?.text && ask.delivered);
  const reminder = earlier && `When you asked the same before, the user answered:\n${earlier.answer}`;
  if (own && !isOpen(own, now) && answered.length === 0) throw new Refusal("conflict", closed);
  return {
    text: paragraphs(...answers, reminder, own && (isOpen(own, now) ? waiting : closed)),
    delivered: answered.map((ask) => ask.id),
  };
}
