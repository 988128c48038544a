/** What a start carries, whether it may go ahead, and what every launch records. */

import type { Session } from "@handback/db/generated/client";
import type { PrerequisiteWork, StartAction } from "@handback/protocol/commands/order";
import type { CallInput } from "@handback/protocol/link/calls";
import type { Asker } from "@handback/protocol/link/facts";
import { Refusal } from "@handback/protocol/refusal";
import type { Brief } from "@handback/protocol/tasks/brief";
import { keysToBuildOn } from "@handback/protocol/tasks/dependencies";
import { checkModel, chooseModel, type ModelChoice, plannedModel } from "@handback/protocol/tasks/models";
import type { Agent, Place } from "@handback/protocol/tasks/vocabulary";
import { PROOF_WORDS } from "@handback/protocol/trust/decide";
import { type Relay, requireActor } from "../actor.ts";
import { briefWithComments } from "../comments/read-discussions.ts";
import { type Context, readWorkspace, type Work } from "../context.ts";
import { identityOf } from "../projects/find-project.ts";
import { briefOf, findTask, type KeyedTask } from "../tasks/find-task.ts";
import { checkPresentKey } from "../tasks/former-keys.ts";
import { listPrerequisites, type Prerequisite, tiedComputerId } from "../tasks/get-task.ts";
import { stateAfter } from "../tasks/task-status.ts";
import { agentFor, checkFree } from "./create-session.ts";
import { findSession } from "./find-session.ts";

export async function checkLaunch(tx: Work, task: KeyedTask, computerId: string): Promise<void> {
  await checkFree(tx, task);
  checkTie(task, computerId);
}

export function checkTie(task: KeyedTask, computerId: string): void {
  const tied = tiedComputerId(task);
  if (tied && tied !== computerId) {
    throw new Refusal(
      "refused",
      `${task.key} is tied to another computer. Start it there, or change the task's computer.`,
    );
  }
}

export async function buildsOn(tx: Work, task: KeyedTask): Promise<string[]> {
  return keysToBuildOn(await listPrerequisites(tx, task));
}

/** For each of those, its latest session in a worktree, and preferably one that is known to have changed something. */
export async function findPrerequisiteWork(tx: Work, waitsFor: Prerequisite[]): Promise<PrerequisiteWork[]> {
  const keys = keysToBuildOn(waitsFor);
  const wanted = waitsFor.filter(({ key }) => keys.includes(key));
  if (wanted.length === 0) return [];
  const sessions = await tx.db.session.findMany({
    where: { taskId: { in: wanted.map(({ id }) => id) }, worktree: { not: null }, computerName: { not: null } },
    select: { taskId: true, computerId: true, computerName: true, workState: true, base: true },
    orderBy: { createdAt: "desc" },
  });
  return wanted.flatMap(({ id, key }) => {
    const own = sessions.filter(({ taskId }) => taskId === id);
    const session = own.find(({ workState }) => workState !== null) ?? own[0];
    if (!session) return [];
    const { computerId, computerName, workState: state, base } = session;
    return { task: key, computerId, computerName, state, base };
  });
}

/** Refuses unless that computer may start this session of the task again. */
export async function findResumable(
  tx: Work,
  task: KeyedTask,
  sessionId: string,
  computerId: string,
): Promise<Session> {
  const session = await findSession(tx, sessionId);
  if (session.taskId !== task.id || session.computerId !== computerId || session.place !== "terminal") {
    throw new Refusal("refused", `Session ${session.shortId} did not run ${task.key} in a terminal on that computer.`);
  }
  stateAfter(session, "resumed");
  await checkLaunch(tx, task, computerId);
  return session;
}

/** A caller that has read the task's prerequisites and discussion gives them as `known`. */
export async function startActionFor(
  tx: Work,
  task: KeyedTask,
  wanted: ModelChoice & { agent?: Agent | undefined; where?: Place | undefined },
  known?: { waitsFor: Prerequisite[]; prerequisiteWork: PrerequisiteWork[]; discussion: Brief["discussion"] },
): Promise<StartAction> {
  const { agent = agentFor(task), where = task.runIn } = wanted;
  const model = chooseModel(wanted, where === "terminal" && plannedModel(task, agent));
  checkModel({ agent, where, ...model });
  const waitsFor = known?.waitsFor ?? (await listPrerequisites(tx, task));
  const prerequisiteWork = known?.prerequisiteWork ?? (await findPrerequisiteWork(tx, waitsFor));
  return {
    type: "start",
    project: identityOf(task.project),
    task: known ? briefOf({ ...task, discussion: known.discussion }) : await briefWithComments(tx, task),
    agent,
    where,
    ...model,
    buildsOn: keysToBuildOn(waitsFor),
    ...(waitsFor.length > 0 && { prerequisiteWork }),
    ...(task.base !== null && { base: task.base }),
  };
}

/** What the owner's `handback start` launches. */
export function prepareStart(ctx: Context, input: CallInput<"prepare_start">): Promise<StartAction> {
  const { computerId } = requireActor(ctx.actor, "computer");
  return readWorkspace(ctx, async (tx) => {
    const task = await findTask(tx, input.task);
    checkPresentKey(input.task, task);
    await checkLaunch(tx, task, computerId);
    return startActionFor(tx, task, input);
  });
}

export interface DescribedLaunch {
  computer: Relay;
  /** The same transaction, under the name of whoever asked. */
  asAsker: Work;
  /** For the history: with what proof, and whether the computer asked first. */
  how: string;
}

export async function describeLaunch(
  tx: Work,
  { askedBy, allowedBy }: { askedBy: Asker; allowedBy?: Asker | undefined },
): Promise<DescribedLaunch> {
  const relay = requireActor(tx.actor, "computer");
  // It may have been renamed since its link opened.
  const { name, user: owner } = await tx.db.computer.findUniqueOrThrow({
    where: { id: relay.computerId },
    select: { name: true, user: { select: { name: true } } },
  });
  const nameOf = (asker: Asker): string => asker.name ?? owner.name;
  const asked = allowedBy
    ? `The computer asked first, and ${nameOf(allowedBy)} allowed it ${PROOF_WORDS[allowedBy.proof]}.`
    : "The computer did not ask first.";
  return {
    computer: { ...relay, name },
    asAsker: { ...tx, actor: { ...relay, name: nameOf(askedBy) } },
    how: `On ${name}, ${PROOF_WORDS[askedBy.proof]}. ${asked}`,
  };
}

type RunColumns = Pick<
  Session,
  | "run"
  | "live"
  | "folder"
  | "worktree"
  | "base"
  | "model"
  | "effort"
  | "wordingDigest"
  | "workState"
  | "worktreeState"
  | "activity"
  | "supervision"
  | "hasWorked"
  | "exitCode"
  | "lastOutput"
> & { outdated: []; conflictsWith: [] };

/** The columns of a session that has just got a new terminal. */
export function freshRun(
  run: number,
  place: Pick<CallInput<"claim_run">, "folder" | "worktree" | "base" | "model" | "effort">,
): RunColumns {
  return {
    run,
    live: true,
    folder: place.folder,
    worktree: place.worktree ?? null,
    base: place.base ?? null,
    model: place.model ?? null,
    effort: place.effort ?? null,
    wordingDigest: null,
    workState: null,
    worktreeState: null,
    outdated: [],
    conflictsWith: [],
    activity: null,
    supervision: null,
    hasWorked: false,
    exitCode: null,
    lastOutput: null,
  };
}
