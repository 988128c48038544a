/** Questions from `ask_user` and `report_progress`, and their answers. */

import { randomUUID } from "node:crypto";
import type { Question, Session } from "@handback/db/generated/client";
import { type Attachment, attachments } from "@handback/protocol/attachments/attachment";
import { filled } from "@handback/protocol/input";
import { LIMITS } from "@handback/protocol/limits";
import type { FactOf } from "@handback/protocol/link/facts";
import { Refusal } from "@handback/protocol/refusal";
import { NO_TASK_YET } from "@handback/protocol/sessions/guidance";
import {
  ASK_WAIT_MILLISECONDS,
  type Ask,
  chooseAsk,
  concludeAsk,
  formatAnswer,
  isOpen,
  isWaiting,
  questionExpiry,
} from "@handback/protocol/sessions/questions";
import type { ToolInput } from "@handback/protocol/tools/catalogue";
import { paragraphs } from "@handback/protocol/wording";
import { z } from "zod";
import { requireActor } from "../actor.ts";
import { claimAttachments, claimStored } from "../attachments/claim-attachments.ts";
import { formatDownloads } from "../attachments/downloads.ts";
import { attachmentsIn } from "../attachments/lists.ts";
import { type AccountContext, type Context, changeWorkspace, readWorkspace, type Work } from "../context.ts";
import { id } from "../ids.ts";
import { announce, TOPICS } from "../topics.ts";
import { waitFor } from "../wait-for.ts";
import { lockSession } from "./find-session.ts";
import { recordEvent } from "./history.ts";
import { changeRun, lockRunningSession } from "./runs.ts";

function asAsk(question: Question): Ask {
  return { ...question, expiresAt: question.expiresAt.getTime() };
}

/** The answer as its agent reads it, with where to fetch its files. */
function withDownloads<Row extends Pick<Question, "answer" | "attachments">>(ctx: Context, row: Row): Row {
  return { ...row, answer: row.answer && paragraphs(row.answer, formatDownloads(ctx, attachmentsIn(row.attachments))) };
}

async function asksOf(tx: Work, sessionId: string): Promise<Ask[]> {
  const asked = await tx.db.question.findMany({ where: { sessionId, atRelay: false }, orderBy: { createdAt: "asc" } });
  return asked.map((question) => asAsk(withDownloads(tx, question)));
}

async function storeQuestion(
  tx: Work,
  session: Session,
  question: Pick<Question, "id" | "text" | "atRelay">,
  lasts = false,
): Promise<string> {
  const expiresAt = new Date(questionExpiry(tx.now.getTime(), lasts));
  const data = { ...question, workspaceId: tx.workspaceId, sessionId: session.id, createdAt: tx.now, expiresAt };
  const { count } = await tx.db.question.createMany({ data, skipDuplicates: true });
  // A lasting question is in the history already, as its progress update.
  if (count > 0 && !lasts) await recordEvent(tx, session.id, "asked", question.text);
  return question.id;
}

async function storeAnswer(
  tx: Work,
  sessionId: string,
  questionId: string,
  answer: string,
  files: Attachment[],
): Promise<void> {
  const { count } = await tx.db.question.updateMany({
    where: { id: questionId, sessionId, answer: null },
    data: { answer, attachments: files },
  });
  if (count > 0) {
    await recordEvent(tx, sessionId, "answered", answer);
    // The answer is about to wake an idle agent, which is quiet only if it stays idle from now on.
    await tx.db.session.updateMany({ where: { id: sessionId, activity: "idle" }, data: { activityAt: tx.now } });
  }
  tx.afterCommit(() => announce(tx.services, TOPICS.questions(sessionId)));
}

/** Stores a question from a progress update. A launched agent's comes from its relay, through `recordQuestion`. */
export async function postQuestion(tx: Work, session: Session, text: string): Promise<void> {
  if (tx.actor.kind === "launched") return;
  const isRepeat = (await asksOf(tx, session.id)).some((ask) => ask.text === text && isOpen(ask, tx.now.getTime()));
  if (!isRepeat) await storeQuestion(tx, session, { id: randomUUID(), text, atRelay: false }, true);
}

/** The answers that a hosted or local agent has not had yet, for the result of its call. */
export async function takeAnswers(tx: Work, sessionId: string): Promise<string[]> {
  if (tx.actor.kind === "launched") return [];
  const unread = await tx.db.query<Pick<Question, "text" | "answer" | "attachments">>`
    WITH taken AS (
      UPDATE questions SET delivered = true
      WHERE session_id = ${sessionId}::uuid AND NOT at_relay AND NOT delivered AND answer IS NOT NULL
      RETURNING text, answer, attachments, created_at
    )
    SELECT text, answer, attachments FROM taken ORDER BY created_at`;
  return unread.map((question) => formatAnswer(withDownloads(tx, question)));
}

/** For a hosted or local agent. `gone` says that the caller has stopped waiting. Returns what the agent is told. */
export async function askUser(ctx: Context, input: ToolInput<"ask_user">, gone: AbortSignal): Promise<string> {
  requireActor(ctx.actor, "hosted", "local");
  const now = (): number => ctx.services.now().getTime();
  const { sessionId, askId } = await changeWorkspace(ctx, async (tx) => {
    const session = await lockRunningSession(tx, input);
    const chosen = chooseAsk(await asksOf(tx, session.id), input, now());
    if (typeof chosen !== "string") return { sessionId: session.id, askId: chosen.id };
    return {
      sessionId: session.id,
      askId: await storeQuestion(tx, session, { id: randomUUID(), text: chosen, atRelay: false }),
    };
  });
  const asks = await waitFor(ctx.services, {
    topic: TOPICS.questions(sessionId),
    milliseconds: ASK_WAIT_MILLISECONDS,
    signal: gone,
    read: () => readWorkspace(ctx, (tx) => asksOf(tx, sessionId)),
    isSettled: (current) => !isWaiting(current, askId, now()),
  });
  const { text, delivered } = concludeAsk(asks, askId, now());
  if (delivered.length > 0 && !gone.aborted) {
    await readWorkspace(ctx, ({ db }) =>
      db.question.updateMany({ where: { id: { in: delivered } }, data: { delivered: true } }),
    );
  }
  return text;
}

/** A launched agent's question, which its relay holds. */
export function recordQuestion(ctx: Context, { id, text, lasts }: FactOf<"question">): Promise<void> {
  const { brief } = requireActor(ctx.actor, "launched");
  if (!brief) throw new Refusal("conflict", NO_TASK_YET);
  return changeWorkspace(ctx, async (tx) => {
    await storeQuestion(tx, await lockRunningSession(tx, { task: brief.key }), { id, text, atRelay: true }, lasts);
  });
}

/** The answer that a relay took for its agent. */
export function recordAnswer(ctx: AccountContext, fact: FactOf<"answered">): Promise<void> {
  return changeRun(ctx, fact, async (tx, { task }) => {
    const files = task ? await claimStored(tx, task.id, fact.attachments) : [];
    const asAnswerer = { ...tx, actor: { ...tx.actor, name: fact.by } };
    await storeAnswer(asAnswerer, fact.sessionId, fact.questionId, fact.text, files);
  });
}

export const givenAnswer = z.object({
  questionId: id,
  text: filled(LIMITS.document),
  attachments: attachments.optional(),
});

/** Answers a question that is not `atRelay`. One that is takes an `answer` order, which its computer decides on. */
export function answerQuestion(ctx: Context, given: z.output<typeof givenAnswer>): Promise<void> {
  const { questionId, text, attachments: files = [] } = given;
  requireActor(ctx.actor, "person");
  return changeWorkspace(ctx, async (tx) => {
    const where = { id: questionId, atRelay: false };
    const found = await tx.db.question.findFirst({ where });
    if (!found) throw new Refusal("not_found", "There is no such question.");
    const { task, session } = await lockSession(tx, found.sessionId);
    // An answer steers an agent that may have a shell on its owner's computer.
    if (session.userId !== tx.actor.userId) throw new Refusal("refused", "Only its own person answers an agent.");
    if (!isOpen(asAsk(await tx.db.question.findFirstOrThrow({ where })), tx.now.getTime())) {
      throw new Refusal("conflict", "That question has been answered or closed.");
    }
    if (task) await claimAttachments(tx, task.id, files);
    await storeAnswer(tx, found.sessionId, questionId, text, files);
  });
}
