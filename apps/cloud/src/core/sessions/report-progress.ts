import type { Session } from "@handback/db/generated/client";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { checkProgress } from "@handback/protocol/sessions/progress";
import type { PlanStep } from "@handback/protocol/sessions/vocabulary";
import type { ToolInput } from "@handback/protocol/tools/catalogue";
import { count } from "@handback/protocol/wording";
import { type Context, changeSession, type Work } from "../context.ts";
import { checkOpen } from "../tasks/task-status.ts";
import { findActiveSession, lockReportedOn, refuseTeammates } from "./find-session.ts";
import { recordEvent } from "./history.ts";
import { isReplaced } from "./runs.ts";

/** The session that the agent names, else the task's running one. It must have checked in. */
export async function lockRunningSession(
  tx: Work,
  named: { task: string; session?: string | undefined },
): Promise<Session> {
  const { task, session: own } = await lockReportedOn(tx, named);
  const session = own ?? refuseTeammates(tx, await findActiveSession(tx, task.id));
  if (session?.state === "running" && !isReplaced(tx.actor, session)) return session;
  checkOpen(task);
  const problem = session ? `Session ${session.shortId} is ${session.state}.` : `${task.key} has no running session.`;
  throw new Refusal("conflict", `${problem} Call start_task first.`);
}

function describePlan(plan: readonly PlanStep[]): string {
  return `${plan.filter((step) => step.done).length} of ${count(plan.length, "step")} done`;
}

/** Returns what the agent is told. */
export function reportProgress(ctx: Context, input: ToolInput<"report_progress">): Promise<string> {
  const receipt = checkProgress(input);
  const { message, kind = "progress" } = input;
  const plan = input.plan?.length ? input.plan : undefined;
  return changeSession(ctx, async (tx) => {
    const session = await lockRunningSession(tx, input);
    if (session.updates >= LIMITS.updatesPerSession) {
      const problem = `This session has made its ${LIMITS.updatesPerSession} updates.`;
      throw new Refusal("refused", `${problem} Carry on, and put the rest in finish_task.`);
    }
    if (plan) await recordEvent(tx, session.id, "plan", describePlan(plan));
    if (message) await recordEvent(tx, session.id, kind, message);
    const question = kind === "question" ? message : null;
    await tx.db.session.update({
      where: { id: session.id },
      data: { plan, note: message, question, updates: { increment: 1 } },
    });
    return receipt;
  });
}
