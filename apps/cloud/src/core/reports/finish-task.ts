import { hash } from "node:crypto";
import type { Session } from "@handback/db/generated/client";
import type { CheckRun } from "@handback/protocol/checks/results";
import { LIMITS } from "@handback/protocol/limits";
import { checkHandBack, formatReceipt, type HandBack } from "@handback/protocol/reports/hand-back";
import type { NamedImage } from "@handback/protocol/reports/images";
import { hasHandedBack } from "@handback/protocol/sessions/vocabulary";
import { isClosed } from "@handback/protocol/tasks/vocabulary";
import type { ToolInput } from "@handback/protocol/tools/catalogue";
import { storeChecks } from "../checks/store-checks.ts";
import { type Context, changeWorkspace, type Work } from "../context.ts";
import { holdToQuota } from "../quotas.ts";
import { createOutsideSession } from "../sessions/create-session.ts";
import {
  findActiveSession,
  findLatestSession,
  lockReportedOn,
  lockSession,
  refuseTeammates,
  type SessionOnTask,
} from "../sessions/find-session.ts";
import { recordEvent } from "../sessions/history.ts";
import { answersOlderText } from "../sessions/older-text.ts";
import { takeAnswers } from "../sessions/questions.ts";
import { isSuperseded } from "../sessions/runs.ts";
import { approvedBrief, findTasks, type KeyedTask } from "../tasks/find-task.ts";
import { takeStep } from "../tasks/task-status.ts";
import { addImages, checkNamed, checkRoom } from "./images.ts";

const LATE = "The task has moved on since this session began, so the report is stored and the task stays as it is.";
const NEWEST = { orderBy: { number: "desc" }, select: { id: true, number: true, digest: true } } as const;

interface Content {
  report: HandBack & { followUps: string[] };
  images: { id: string; digest: string; caption: string | undefined }[];
}

async function latestOrNewSession(tx: Work, task: KeyedTask): Promise<Session> {
  const latest = await findLatestSession(tx, task);
  const goesOn = latest?.userId === tx.actor.userId && (hasHandedBack(latest.state) || isClosed(task.status));
  return goesOn ? latest : createOutsideSession(tx, task);
}

async function sortFollowUps(tx: Work, given: readonly string[]): Promise<{ keys: string[]; unknown: string[] }> {
  const found: string[] = [];
  const unknown: string[] = [];
  for (const reference of given) {
    const [task] = await findTasks(tx, [reference]);
    if (task) found.push(task.key);
    else unknown.push(JSON.stringify(reference));
  }
  return { keys: [...new Set(found)], unknown };
}

/** Gives the report's id. A retry of the session's last hand-back gives that one's, and changes nothing. */
async function storeReport(tx: Work, on: SessionOnTask, { report, images }: Content, late: boolean): Promise<string> {
  const [taskId, sessionId] = [on.task.id, on.session.id];
  const digest = hash("sha256", JSON.stringify([report, images.map((image) => [image.digest, image.caption])]));
  const ownLast = await tx.db.report.findFirst({ where: { sessionId }, ...NEWEST });
  if (ownLast?.digest === digest && (late || hasHandedBack(on.session.state))) return ownLast.id;

  const number = ((await tx.db.report.findFirst({ where: { taskId }, ...NEWEST }))?.number ?? 0) + 1;
  holdToQuota(tx, "text", { isWorkDone: true });
  const place = { workspaceId: tx.workspaceId, taskId, sessionId, number };
  const outdated = answersOlderText(tx, on);
  const { id } = await tx.db.report.create({
    data: { ...report, ...place, digest, late, outdated, createdAt: tx.now },
  });
  await tx.db.image.updateMany({ where: { sessionId, reportId: null }, data: { reportId: id } });
  // An agent whose hand-back was queued has been told to stop, so its report counts for more than the last images.
  const isQueued = tx.actor.kind === "launched" && tx.actor.late;
  const room = isQueued ? LIMITS.imagesPerSession - (await checkRoom(tx, on.session, 0)) : images.length;
  await addImages(tx, on.session, images.slice(0, room), id);
  const { outcome, summary } = report;
  if (late) await recordEvent(tx, sessionId, "late_report", outcome);
  else
    await takeStep(tx, on, "handed_back", {
      text: outcome,
      session: { note: summary },
      task: { outcome, heldByChecks: false },
    });
  return id;
}

/** Stores an agent's report and puts its task up for review. Returns what the agent is told. `checks` are those that its relay is about to run. */
export function finishTask(
  ctx: Context,
  input: ToolInput<"finish_task">,
  namedImages: readonly NamedImage[],
  checks?: CheckRun,
): Promise<string> {
  return changeWorkspace(ctx, async (tx) => {
    const { task, session: named } = await lockReportedOn(tx, input);
    const handBack = checkHandBack((approvedBrief(tx.actor, task.id) ?? task).doneWhen, input);
    const followUps = await sortFollowUps(tx, input.follow_ups ?? []);
    const files = checkNamed(tx, namedImages, input.images?.length ?? 0);
    const images = files.map(({ id, digest = id }, index) => ({ id, digest, caption: input.images?.[index]?.caption }));

    const active = await findActiveSession(tx, task.id);
    const on = { task, session: named ?? refuseTeammates(tx, active) ?? (await latestOrNewSession(tx, task)) };
    const late = isSuperseded(tx.actor, on) || (active !== null && active.id !== on.session.id);
    const reportId = await storeReport(tx, on, { report: { ...handBack, followUps: followUps.keys }, images }, late);
    // Any other agent that hands back in a launched session's name leaves its result as it is.
    const run = tx.actor.kind === "launched" ? (checks ?? null) : (on.session.checks as CheckRun | null);
    if (!late && (run || on.session.checks)) await storeChecks(tx, await lockSession(tx, on.session.id), run);

    const remarks = await takeAnswers(tx, on.session.id);
    if (followUps.unknown.length > 0)
      remarks.push(`Left out of follow_ups, being no task: ${followUps.unknown.join(", ")}.`);
    if (late) remarks.push(LATE);
    return formatReceipt(task.key, handBack, await tx.db.image.count({ where: { reportId, refusal: null } }), remarks);
  });
}
