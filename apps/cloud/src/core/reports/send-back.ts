/** Sending work back with changes or answers. A launch of it is claimed like any other, in claim-run.ts. */

import type { Session } from "@handback/db/generated/client";
import type { SendBackAction } from "@handback/protocol/commands/order";
import { Refusal } from "@handback/protocol/refusal";
import { hasHandedBack } from "@handback/protocol/sessions/vocabulary";
import { type Reply, reply } from "@handback/protocol/tasks/brief";
import { taskReference } from "@handback/protocol/tasks/fields";
import { chooseModel } from "@handback/protocol/tasks/models";
import type { ToolInput } from "@handback/protocol/tools/catalogue";
import { z } from "zod";
import { computerOf, requireActor } from "../actor.ts";
import { claimAttachments } from "../attachments/claim-attachments.ts";
import { briefWithComments } from "../comments/read-discussions.ts";
import { type Context, changeWorkspace, readWorkspace, type Work } from "../context.ts";
import { id } from "../ids.ts";
import { taskUrl } from "../links.ts";
import { checkNotArchived, identityOf } from "../projects/find-project.ts";
import { markCommentsSent } from "../review/sent-comments.ts";
import { agentFor, checkNoOtherActive } from "../sessions/create-session.ts";
import { findLatestSession, type SessionOnTask } from "../sessions/find-session.ts";
import { recordEvent } from "../sessions/history.ts";
import { findTask, type KeyedTask, lockTask } from "../tasks/find-task.ts";
import { type StepDetails, takeStep } from "../tasks/task-status.ts";

export interface Returnable extends SessionOnTask {
  /** Null for work that was moved to review without a report. */
  reportId: string | null;
}

/** The session and report that the task's work would go back to. `shownReportId` is the one that the sender read. */
export async function findReturnable(tx: Work, task: KeyedTask, shownReportId?: string | null): Promise<Returnable> {
  agentFor(task);
  checkNotArchived(task.project);
  await checkNoOtherActive(tx, task);
  const session = await findLatestSession(tx, task);
  if (!session)
    throw new Refusal("conflict", `${task.key} has had no session, so there is no work to send back. Start one.`);
  const refuse = (problem: string): Refusal =>
    new Refusal("conflict", `${problem} Edit ${task.key} and start a new session.`);
  if (!hasHandedBack(session.state))
    throw refuse(`The latest session, ${session.shortId}, is ${session.state} and has not handed back.`);
  if (session.place === "desktop" || session.place === "cloud") {
    throw new Refusal(
      "refused",
      `Session ${session.shortId} ran in the agent's ${session.place} app. Ask for the changes there.`,
    );
  }
  const report = await tx.db.report.findFirst({ where: { taskId: task.id, late: false }, orderBy: { number: "desc" } });
  const reportId = report?.sessionId === session.id ? report.id : null;
  if (shownReportId !== undefined && shownReportId !== reportId)
    throw new Refusal("conflict", `${task.key} has a newer report. Read that first.`);
  return { task, session, reportId };
}

/** Stores the reply on the report, and on the task for `start_task` to show. */
export async function recordReply(
  tx: Work,
  on: Returnable,
  { kind, text, attachments = [] }: Reply,
  step: "sent_back" | "returned",
  details: StepDetails = {},
): Promise<Session> {
  await claimAttachments(tx, on.task.id, attachments);
  const columns = { replyKind: kind, replyText: text, replyAttachments: attachments };
  const data = { ...columns, replyBy: tx.actor.name, replySent: true };
  if (on.reportId) await tx.db.report.update({ where: { id: on.reportId }, data });
  await recordEvent(tx, on.session.id, kind, text);
  const session = await takeStep(tx, on, step, { ...details, task: columns });
  await markCommentsSent(tx, session, text);
  return session;
}

/** Whether the person's own computer can launch this session again. If not, work goes back by `writeBack`. */
export function isRelaunchable(session: Pick<Session, "computerId" | "userId">, userId: string): boolean {
  return session.computerId !== null && session.userId === userId;
}

export const writtenReply = z.object({ task: taskReference, reportId: id.nullable(), reply });

/** For a session that was started outside Handback, or on a computer out of reach: whoever takes the task up next reads it. */
export function writeBack(ctx: Context, input: z.output<typeof writtenReply>): Promise<void> {
  const { userId } = requireActor(ctx.actor, "person");
  return changeWorkspace(ctx, async (tx) => {
    const on = await findReturnable(tx, await lockTask(tx, input.task), input.reportId);
    if (isRelaunchable(on.session, userId))
      throw new Refusal("refused", `Send it to ${on.session.computerName}, which ran it.`);
    const returnedBy = on.session.userId === userId ? null : tx.actor.name;
    await recordReply(tx, on, input.reply, "returned", { session: { returnedBy } });
  });
}

/** An agent's request to send work back: what its computer asks the user to allow or, for a hosted agent, the task's link. */
export function requestChanges(
  ctx: Context,
  input: ToolInput<"request_changes">,
): Promise<SendBackAction | { link: string }> {
  return readWorkspace(ctx, async (tx) => {
    const { task, session, reportId } = await findReturnable(tx, await findTask(tx, input.task));
    const link = taskUrl(tx, task.key);
    const here = computerOf(tx.actor);
    if (!here) return { link };
    if (session.computerId !== here) {
      throw new Refusal(
        "refused",
        `Session ${session.shortId} did not run on this computer. The user can request the changes at ${link}`,
      );
    }
    return {
      type: "send_back",
      project: identityOf(task.project),
      task: { ...(await briefWithComments(tx, task)), reply: { kind: "changes", text: input.changes } },
      agent: session.agent && session.agent !== "shell" ? session.agent : agentFor(task),
      ...chooseModel(session),
      sessionId: session.id,
      reportId,
      ...(input.same_conversation && { sameConversation: true }),
    };
  });
}
