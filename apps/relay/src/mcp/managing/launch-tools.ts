/** How one agent starts or resumes another, and when the user is asked first. */
import { randomUUID } from "node:crypto";
import { ACTIONS } from "@handback/protocol/commands/actions";
import type { NewSessionAction, ResumeAction } from "@handback/protocol/commands/order";
import { LIMITS } from "@handback/protocol/limits";
import { Refusal } from "@handback/protocol/refusal";
import { nextState } from "@handback/protocol/sessions/transitions";
import { type SessionState, shortId } from "@handback/protocol/sessions/vocabulary";
import { type Agent, programName } from "@handback/protocol/tasks/vocabulary";
import type { ToolInput } from "@handback/protocol/tools/catalogue";
import { AGENT_ADAPTERS } from "../../agents/adapters.ts";
import { type Autonomy, UNKNOWN } from "../../agents/autonomy.ts";
import { checkMessage } from "../../keeper/message.ts";
import { agentOf, type CheckParts, checkRequest, checkRoom } from "../../launches/check-launch.ts";
import type { Launcher } from "../../launches/launcher.ts";
import { findLocation, pendingSetup } from "../../launches/location.ts";
import type { LaunchJob } from "../../launches/open-run.ts";
import { deliverFirstPrompt } from "../../messages/first-prompt.ts";
import type { Mailbox } from "../../messages/mailbox.ts";
import { askOwner } from "../../policy/agent-requests.ts";
import type { Processes } from "../../sessions/processes.ts";
import type { SessionRecord } from "../../sessions/records.ts";
import { worktreeAt } from "../../worktrees/list.ts";
import { findWorktree } from "../../worktrees/repositories.ts";
import {
  type Call,
  confirm,
  confirmIn,
  findSession,
  nameOf,
  projectSessions,
  projectWorktrees,
  type Question,
} from "./call.ts";
import { resumedMode, whyLessGuarded } from "./compare-modes.ts";
import { checkAccess } from "./session-tools.ts";
import { viewSession } from "./views.ts";

export type LaunchToolParts = CheckParts & { launcher: Launcher; processes: Processes; mailbox: Mailbox };

/** As many as one person can follow. With the depth, it ends any loop of agents that start each other. */
const MOST_AGENT_MADE = 8;
const DEEPEST = 2;

/** The startup script may not run before the user is asked, so this goes by the login shell's variables. */
async function predictMode(
  { parts }: Call<LaunchToolParts>,
  action: NewSessionAction | ResumeAction,
  agent: Agent,
): Promise<Autonomy> {
  const { folder } = await findLocation(parts, action);
  const context = { folder, environment: await parts.environments.general() };
  const predicted = AGENT_ADAPTERS[agent].modes.predict(context, parts.settings.agent(agent).args);
  const earlier = action.type === "resume" && parts.records.get(action.sessionId);
  return earlier ? resumedMode(earlier, predicted) : predicted;
}

async function whyAsk(
  call: Call<LaunchToolParts>,
  action: NewSessionAction | ResumeAction,
  hasPrompt: boolean,
): Promise<string | undefined> {
  const agent = agentOf(call.parts, action);
  if (agent === "shell") return "it has no permission prompts";
  const excess = await whyLessGuarded(call, await predictMode(call, action, agent));
  if (excess) return excess;
  const running = projectSessions(call).filter(({ depth, process }) => depth > 0 && process !== "ended");
  if (running.length >= MOST_AGENT_MADE) return `${running.length} sessions that agents started are running already`;
  if (call.caller.depth >= DEEPEST) return `it would be ${call.caller.depth + 1} agents deep`;
  if (hasPrompt && call.parts.settings.agentAccess() === "confirm") return "agent-access is confirm";
  return undefined;
}

function jobFor({ parts, caller }: Call<LaunchToolParts>, action: NewSessionAction | ResumeAction): LaunchJob {
  const expiresAt = parts.clock.now() + ACTIONS[action.type].lifetime.milliseconds;
  const askedBy = { name: nameOf(caller), proof: "agent_here" } as const;
  return { id: randomUUID(), expiresAt, action, askedBy, depth: caller.depth + 1 };
}

/** What to show if the launch would run `setup`, which has no prompts and runs whatever the worktree's files say. */
async function describeSetup(
  call: Call<LaunchToolParts>,
  action: NewSessionAction | ResumeAction,
): Promise<string | undefined> {
  const { folder } = await findLocation(call.parts, action);
  const setup = pendingSetup(call.parts, action.project.id, folder);
  if (!setup) return undefined;
  const branch = worktreeAt(await projectWorktrees(call), folder)?.branch;
  const place = branch ? `the branch ${branch}` : "a detached HEAD";
  return `This runs first, on ${place}, whose files an agent may have changed:\n${setup}`;
}

/** Launches at once unless there is a reason to ask. `ask` returns what the user's yes changes about the job. */
async function launchOrAsk(
  call: Call<LaunchToolParts>,
  action: NewSessionAction | ResumeAction,
  hasPrompt: boolean,
  ask: (reason: string, setup: string | undefined) => Promise<Partial<LaunchJob>>,
): Promise<SessionRecord> {
  const { parts } = call;
  let reason: string | undefined;
  let setup: string | undefined;
  const launched = await parts.launcher.launchUnless(jobFor(call, action), async () => {
    setup = await describeSetup(call, action);
    reason = (await whyAsk(call, action, hasPrompt)) ?? (setup && "it runs the project's setup");
    call.signal.throwIfAborted();
    return reason !== undefined;
  });
  if (launched) return launched;
  checkRoom(parts, action);
  await checkRequest(parts, action);
  const allowed = await ask(reason ?? "", setup);
  return parts.launcher.launch({ ...jobFor(call, action), ...allowed }, false);
}

export async function createSession(call: Call<LaunchToolParts>, input: ToolInput<"create_session">): Promise<object> {
  const { parts, caller, signal } = call;
  const { agent = parts.settings.defaultAgent(), prompt } = input;
  const { project } = caller;
  const checkTyping = (): void => {
    if (prompt) checkAccess(call, "type into a session. Leave `prompt` out");
  };
  checkTyping();
  if (prompt) checkMessage(prompt);
  const action = { ...input, type: "new_session", project, agent } as const;
  let wasAsked = false;
  const ask = async (reason: string, setup: string | undefined): Promise<Partial<LaunchJob>> => {
    wasAsked = true;
    const found = await findWorktree(parts, project, input.worktree);
    const title = `Start ${programName(agent)} in the worktree ${found.name} (${reason})`;
    const details = [setup, setup && prompt && "Its prompt:", prompt].filter(Boolean).join("\n\n");
    if (details.length > LIMITS.document)
      throw new Refusal("invalid_input", "The prompt is too long to show the user.");
    const question: Question = { power: "relaunch", title, details };
    const { worktree, allowedBy } = await confirmIn(call, question, found);
    checkTyping();
    return { action: { ...action, worktree: worktree.name }, allowedBy };
  };
  const record = await launchOrAsk(call, action, prompt !== undefined, ask);
  const send = async (text: string): Promise<string | null> => {
    // The startup script's variables may have given it another mode than the one that was predicted.
    const isLessGuarded = !wasAsked && (await whyLessGuarded(call, record.autonomy ?? UNKNOWN));
    if (isLessGuarded) return "It may do more unasked than you. Use send_session_input, which asks the user.";
    return deliverFirstPrompt(parts.mailbox, record, text, { kind: "agent", name: nameOf(caller) }, signal);
  };
  const reason = prompt ? await send(prompt) : "No prompt was given.";
  return { ...(await viewSession(call, record)), prompt_delivered: reason === null, prompt_reason: reason };
}

/** Only the server knows that a task's session was closed or reviewed after its process had ended. */
async function stateOf(
  { parts }: Call<LaunchToolParts>,
  { brief, workspaceId, sessionId, state }: SessionRecord,
): Promise<SessionState> {
  if (!brief) return state;
  const asked = parts.link.call("session_states", { workspaceId, sessionIds: [sessionId] });
  return (await asked.catch(() => undefined))?.[sessionId] ?? state;
}

export async function resumeSession(call: Call<LaunchToolParts>, typed: string): Promise<object> {
  const { parts, caller, signal } = call;
  const target = findSession(call, typed);
  const { sessionId, project, brief: task } = target;
  if (target.process !== "ended") {
    return { ...(await viewSession(call, target)), started: false, note: "It is already running, and was left alone." };
  }
  const state = await stateOf(call, target);
  if (!nextState(state, "resumed")) {
    const mend = state === "finished" ? " To have more done, use request_changes." : "";
    throw new Refusal("conflict", `Session ${shortId(sessionId)} is ${state}, not stopped or failed.${mend}`);
  }
  const action = { type: "resume", project, sessionId, task } as const;
  if (task) {
    await askOwner(parts, action, nameOf(caller), signal);
    const note = `Only the user starts work on ${task.key}. They have been asked, and have 10 minutes. Do not ask again.`;
    return { ...(await viewSession(call, target)), started: false, note };
  }
  const ask = async (reason: string, setup = ""): Promise<Partial<LaunchJob>> => {
    const question: Question = { power: "relaunch", title: `Resume ${nameOf(target)} (${reason})`, details: setup };
    return { allowedBy: await confirm(call, question, parts.records.removalOf(sessionId)) };
  };
  const record = await launchOrAsk(call, action, false, ask);
  return { ...(await viewSession(call, record)), started: true };
}
