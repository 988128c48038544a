/** Everything that can be known to stop a launch, checked before a session exists. Each refusal says how to mend it. */

import { hasSettled } from "@handback/protocol/checks/verdict";
import type { LaunchAction } from "@handback/protocol/commands/actions";
import type { ResumeAction, SecondOpinionAction } from "@handback/protocol/commands/order";
import { Refusal } from "@handback/protocol/refusal";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { parseTaskKey } from "@handback/protocol/tasks/keys";
import { checkModel, chooseModel, type ModelChoice } from "@handback/protocol/tasks/models";
import { type Place, type Program, programName } from "@handback/protocol/tasks/vocabulary";
import { count } from "@handback/protocol/wording";
import type { Adapter, Environment, LaunchContext, ProgramAdapter } from "../agents/adapter.ts";
import { AGENT_ADAPTERS, PROGRAM_ADAPTERS } from "../agents/adapters.ts";
import { modelArguments, withModel } from "../agents/model-arguments.ts";
import { shellCommand, userShell } from "../agents/shell.ts";
import { placeOf, taskOf } from "../policy/launch-action.ts";
import { findProgram, notFound } from "../programs/find-program.ts";
import { OPENER } from "../programs/open-link.ts";
import type { CliVersions } from "../programs/versions.ts";
import type { Review, SessionRecord, SessionRecords } from "../sessions/records.ts";
import type { Settings } from "../store/settings.ts";
import { environmentIn, findEnvrc, outsideWorktrees } from "../worktrees/environment.ts";
import { appTaskOf, requireRunLine } from "./app-launch.ts";
import { checkCloudMessage } from "./cloud-message.ts";
import {
  checkBase,
  findLocation,
  type Location,
  type LocationParts,
  prepareLocation,
  usersFolderOf,
} from "./location.ts";

export type CheckParts = LocationParts & { settings: Settings; versions: CliVersions };

export interface LaunchPlan
  extends LaunchContext,
    Pick<Location, "worktree" | "worktreeId" | "startCommit" | "base" | "remarks"> {
  adapter: ProgramAdapter;
  /** The CLI or, for a desktop app, what opens its link. */
  executable: string;
  userArguments: string[];
  /** Why it starts without Handback's tools. */
  whyUnconnected?: string;
  /** The agent has handed back in this conversation before. */
  isSentBackInto?: boolean;
  /** For a second opinion. */
  assignment?: Assignment;
}

/** What a reviewer is to judge, and the files that tell it so. */
export interface Assignment {
  review: Review;
  files: Record<string, string>;
}

export function agentAdapter(agent: Program): Adapter | undefined {
  return agent === "shell" ? undefined : AGENT_ADAPTERS[agent];
}

export function noSuchPlace(agent: Program, place: Place): Refusal {
  const what = place === "desktop" ? "desktop app" : "cloud";
  return new Refusal(
    "conflict",
    `${programName(agent)} has no ${what} to start in. Set the task to run in a terminal.`,
  );
}

type Records = { records: SessionRecords };

function findNamed({ records }: Records, { sessionId, project }: ResumeAction | SecondOpinionAction): SessionRecord {
  const record = records.get(sessionId);
  if (record?.project.id === project.id) return record;
  throw new Refusal("not_found", `This computer has no session ${shortId(sessionId)}.`);
}

/** The session whose work is to be judged. */
export function findAuthor(parts: Records, action: SecondOpinionAction): SessionRecord {
  const author = findNamed(parts, action);
  if (author.brief?.key !== action.taskKey) throw new Refusal("refused", "That session is of another task.");
  if (!hasSettled(author.checks))
    throw new Refusal("conflict", "Its checks have not settled. Ask again once they have.");
  const busy = parts.records
    .withProcess("live")
    .find(({ review }) => review?.sessionId === action.sessionId && !review.opinion);
  if (busy) throw new Refusal("conflict", `${programName(busy.agent)} is already judging ${action.taskKey}.`);
  return author;
}

function findResumed(parts: Records, action: ResumeAction): SessionRecord {
  const record = findNamed(parts, action);
  const name = shortId(record.sessionId);
  if (record.review) throw new Refusal("conflict", "A reviewer is not resumed. Ask for a new second opinion.");
  if (record.where !== "terminal") throw new Refusal("conflict", `Session ${name} did not run in a terminal.`);
  return record;
}

export function agentOf(parts: { records: SessionRecords }, action: LaunchAction): Program {
  if (action.type === "run_app") return "shell";
  return action.type === "resume" ? findResumed(parts, action).agent : action.agent;
}

/** The session's last run, for a launch that gives it another with the same agent. */
function earlierRun(parts: Records, action: LaunchAction): SessionRecord | undefined {
  if (action.type !== "resume" && action.type !== "send_back") return undefined;
  const earlier = parts.records.get(action.sessionId);
  return earlier?.agent === agentOf(parts, action) ? earlier : undefined;
}

/** A session keeps its model and effort through resuming and sending back. */
export function modelOf(parts: Records, action: LaunchAction): ModelChoice {
  return chooseModel((action.type === "start" || action.type === "send_back") && action, earlierRun(parts, action));
}

export function keepsConversation(action: LaunchAction): boolean {
  return action.type === "resume" || (action.type === "send_back" && action.sameConversation === true);
}

function checkAction(parts: CheckParts, action: LaunchAction): void {
  if (action.type === "second_opinion") return void findAuthor(parts, action);
  const [agent, task, place] = [agentOf(parts, action), taskOf(action), placeOf(action)];
  // It goes on command lines: the agent's, and those that the user is told to paste.
  if (task && !parseTaskKey(task.key)) throw new Refusal("invalid_input", "The task's key is not a key.");
  const earlier = "sessionId" in action ? parts.records.get(action.sessionId) : undefined;
  const earlierTask = earlier?.brief;
  if (earlier?.review || (earlierTask && earlierTask.id !== task?.id) || (task && agent === "shell")) {
    throw new Refusal("refused", "That session is of another task.");
  }
  const adapter = agentAdapter(agent);
  if (place !== "terminal" && !(place === "desktop" ? adapter?.desktopLink : adapter?.cloudInvocation)) {
    throw noSuchPlace(agent, place);
  }
  if (adapter) checkModel({ agent: adapter.agent, where: place, ...modelOf(parts, action) });
  if (keepsConversation(action) && !earlierRun(parts, action)) {
    throw new Refusal("not_found", "This computer no longer has that conversation. Send the work back in a new one.");
  }
  if (task && place === "cloud") checkCloudMessage(task);
  if (appTaskOf(parts, action)) requireRunLine(parts, action);
}

export function checkRoom({ records, settings, program }: CheckParts, action: LaunchAction): void {
  const task = taskOf(action);
  const others = records.withProcess("live").filter(({ brief }) => !task || brief?.id !== task.id).length;
  if (others < settings.maxSessions() || placeOf(action) === "desktop") return;
  throw new Refusal(
    "conflict",
    `This computer has ${count(others, "open terminal")}, which is all that max-sessions allows. ` +
      `Stop a session, or raise the limit:\n${program} config set max-sessions ${others + 1}`,
  );
}

function missingProgram(parts: CheckParts, agent: Program, command: string, environment: Environment): Refusal {
  const where = notFound(command, environment);
  if (agent === "shell") return new Refusal("not_found", `Your shell was not found. ${where} Set SHELL to one.`);
  const { whyUnread } = parts.environments;
  if (whyUnread && !parts.settings.startupScript()) {
    return new Refusal("conflict", `${whyUnread}\nSo only the relay's own PATH was searched. ${where}`);
  }
  return new Refusal(
    "not_found",
    `${programName(agent)} was not found on this computer. ${where}\n` +
      `To install it, run:\n${AGENT_ADAPTERS[agent].installLine}\n` +
      `If it is installed somewhere else, run this with its path:\n` +
      `${parts.program} config set agents.${agent}.command /path/to/${agent}`,
  );
}

async function checkVersion({ versions }: CheckParts, plan: LaunchPlan): Promise<void> {
  const adapter = agentAdapter(plan.adapter.agent);
  const reason = adapter && (await versions.whyTooOld(adapter, plan.executable, plan));
  if (reason) throw new Refusal("conflict", `${reason} To update it, run:\n${adapter.version.updateLine}`);
}

async function planDesktop(parts: CheckParts, adapter: ProgramAdapter, location: Location): Promise<LaunchPlan> {
  const environment = await parts.environments.general();
  const executable = findProgram(OPENER, environment);
  if (executable) return { ...location, adapter, environment, executable, userArguments: [] };
  throw new Refusal(
    "not_found",
    `This computer has no ${OPENER} to open an app with. Set the task to run in a terminal.`,
  );
}

function argumentsFor(parts: Records, action: LaunchAction, given: string[]): string[] {
  const adapter = agentAdapter(agentOf(parts, action));
  if (!adapter) return given;
  // Any other argument of the user's could undo what keeps a reviewer from writing.
  if (action.type === "second_opinion") return modelArguments(adapter, given);
  return withModel(adapter, given, modelOf(parts, action));
}

async function planLaunch(parts: CheckParts, action: LaunchAction, location: Location): Promise<LaunchPlan> {
  const { settings, environments } = parts;
  const agent = agentOf(parts, action);
  const adapter = PROGRAM_ADAPTERS[agent];
  if (placeOf(action) === "desktop") return planDesktop(parts, adapter, location);

  const folders = { folder: location.folder, usersFolder: usersFolderOf(parts, action) };
  let { environment, remarks } = await environmentIn(parts, folders);
  const shellArguments = appTaskOf(parts, action) ? shellCommand(environment, requireRunLine(parts, action)).args : [];
  const { command, args } =
    agent === "shell" ? { command: userShell(environment), args: shellArguments } : settings.agent(agent);
  const find = (): string | undefined => findProgram(command, outsideWorktrees(environment));
  if (!find() && !settings.startupScript() && !environments.whyUnread) {
    // It may have been installed since the login shell was last asked.
    environments.forget();
    ({ environment, remarks } = await environmentIn(parts, folders));
  }
  const executable = find();
  if (!executable) throw missingProgram(parts, agent, command, environment);

  const isReview = action.type === "second_opinion";
  const userArguments = argumentsFor(parts, action, args);
  const plan = { ...location, adapter, environment, executable, userArguments };
  if (placeOf(action) !== "terminal") return plan;
  await checkVersion(parts, plan);
  const hooks = isReview && AGENT_ADAPTERS[action.agent].findFolderHooks?.(plan);
  if (hooks) {
    const problem = `${programName(agent)} would run the hooks in ${hooks}, which could change the work.`;
    throw new Refusal("conflict", `${problem} Choose another reviewer.`);
  }
  const whyUnconnected = adapter.whyUnconnected(plan);
  if (whyUnconnected && (isReview || taskOf(action))) throw new Refusal("conflict", whyUnconnected);
  return { ...plan, whyUnconnected, remarks: [...(location.remarks ?? []), ...remarks] };
}

function needsScript(parts: CheckParts, action: LaunchAction): boolean {
  if (placeOf(action) === "desktop") return false;
  return parts.settings.startupScript() !== "" || findEnvrc(usersFolderOf(parts, action)) !== undefined;
}

/** For a launch that has yet to be allowed, for which nothing is made and not even the startup script may run. */
export async function checkRequest(parts: CheckParts, action: LaunchAction): Promise<string> {
  checkAction(parts, action);
  const location = await findLocation(parts, action);
  if (!needsScript(parts, action)) await planLaunch(parts, action, location);
  if (action.type === "start" && action.base) await checkBase(parts, action, location);
  return location.folder;
}

/** For a launch that was allowed. It makes the task's worktree, once nothing else is known to be in the way. */
export async function prepareLaunch(parts: CheckParts, action: LaunchAction): Promise<LaunchPlan> {
  checkRoom(parts, action);
  checkAction(parts, action);
  const found = await findLocation(parts, action);
  const early = needsScript(parts, action) ? undefined : await planLaunch(parts, action, found);
  const location = await prepareLocation(parts, action, found);
  return early && location.folder === found.folder ? { ...early, ...location } : planLaunch(parts, action, location);
}
