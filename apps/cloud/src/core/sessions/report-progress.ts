import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { checkProgress } from "@handback/protocol/sessions/progress";
import type { PlanStep } from "@handback/protocol/sessions/vocabulary";
import type { ToolInput } from "@handback/protocol/tools/catalogue";
import { count, paragraphs } from "@handback/protocol/wording";
import { type Context, changeSession } from "../context.ts";
import { recordEvent } from "./history.ts";
import { postQuestion, takeAnswers } from "./questions.ts";
import { lockRunningSession } from "./runs.ts";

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
    if (kind === "question" && message) await postQuestion(tx, session, message);
    await tx.db.session.update({
      where: { id: session.id },
      data: { plan, note: message, updates: { increment: 1 } },
    });
    return paragraphs(receipt, ...(await takeAnswers(tx, session.id)));
  });
}
