import type { Session } from "@handback/db/generated/client";
import { Refusal } from "@handback/protocol/refusal";
import { type Environment, sortServers } from "@handback/protocol/sessions/environment";
import type { Workplace } from "@handback/protocol/sessions/guidance";
import type { ToolInput } from "@handback/protocol/tools/catalogue";
import { withdrawOvertaken } from "../commands/end-work.ts";
import { type Context, changeWorkspace, type Work } from "../context.ts";
import { approvedBrief, briefOf, lockTask } from "../tasks/find-task.ts";
import { type FullTask, getTask } from "../tasks/get-task.ts";
import { takeStep } from "../tasks/task-status.ts";
import { checkFree, createOutsideSession } from "./create-session.ts";
import { findActiveSession, lockReportedOn, refuseTeammates, sessionChange } from "./find-session.ts";
import { checkLaunch } from "./launch.ts";
import { digestWording } from "./older-text.ts";
import { takeAnswers } from "./questions.ts";
import { isReplaced, isSuperseded } from "./runs.ts";
import { noteCall } from "./silence.ts";

export interface CheckIn {
  task: FullTask;
  sessionId: string;
  workplace: Workplace;
  /** To its earlier questions. */
  answers: string[];
}

/** What the agent says of its servers gives way to its CLI's transcript, which a launched Claude Code has. */
function environmentAfter(session: Session, said: ToolInput<"start_task">["environment"]): Environment | undefined {
  if (!said) return undefined;
  const known = session.environment as Environment | null;
  const model = said.model || null;
  if (known?.source === "transcript") return { ...known, model: known.model ?? model };
  const names = session.place === "terminal" && session.agent === "claude" ? [] : (said.mcp_servers ?? []);
  return { source: "agent", model, servers: sortServers(names.map((name) => ({ name, state: "connected" }))) };
}

/** A launched session with no task makes this one its own. */
async function takeTaskIfFree(tx: Work, key: string): Promise<Work> {
  const { actor } = tx;
  if (actor.kind !== "launched" || actor.taskId) return tx;
  const task = await lockTask(tx, key);
  await checkLaunch(tx, task, actor.computerId);
  const taken = { taskId: task.id, state: "starting", stateIfFailed: null } as const;
  const { count } = await tx.db.session.updateMany({ where: { id: actor.sessionId, taskId: null }, data: taken });
  if (count === 0) throw new Refusal("conflict", "Your session has just taken another task.");
  tx.emit(sessionChange({ ...task, id: actor.sessionId, taskId: task.id }));
  await withdrawOvertaken(tx, task);
  // The task's next run must not have the number of this session's present one.
  await tx.db.task.update({ where: { id: task.id }, data: { lastRun: Math.max(task.lastRun, actor.run) } });
  return { ...tx, actor: { ...actor, taskId: task.id } };
}

/** An agent checks in: in the session it names, else the running one, else a new one. */
export function startTask(ctx: Context, input: ToolInput<"start_task">): Promise<CheckIn> {
  return changeWorkspace(ctx, async (entered) => {
    const tx = await takeTaskIfFree(entered, input.task);
    const { actor } = tx;
    const { task, session: named } = await lockReportedOn(tx, input);
    const session =
      named ??
      refuseTeammates(tx, await findActiveSession(tx, task.id)) ??
      (await createOutsideSession(tx, task, input.agent));
    // A check-in that waited in an outbox must not undo what the user has done since.
    const isLate = actor.kind === "launched" && actor.late;
    if (isReplaced(actor, session) || (isLate && isSuperseded(actor, { task, session }))) {
      throw new Refusal(
        "conflict",
        `${task.key} has moved on without this run of session ${session.shortId}. You can stop.`,
      );
    }
    await checkFree(tx, task, session.id);
    await noteCall(tx, session);

    const said = {
      agent: session.agent ?? input.agent,
      environment: environmentAfter(session, input.environment),
      wordingDigest: digestWording(approvedBrief(actor, task.id) ?? briefOf(task)),
    };
    const isRepeat =
      named === session && session.state === "running" && !session.stateIfFailed && task.status === "in_progress";
    // A new conversation makes its own plan. The old one stays until now, in case the launch fails.
    const plan = session.stateIfFailed ? [] : undefined;
    if (isRepeat) await tx.db.session.update({ where: { id: session.id }, data: said });
    else await takeStep(tx, { task, session }, "checked_in", { session: { ...said, note: null, plan } });
    return {
      task: await getTask(tx, { id: task.id }),
      sessionId: session.id,
      workplace: { agent: session.agent, isInWorktree: session.worktree !== null },
      answers: await takeAnswers(tx, session.id),
    };
  });
}
