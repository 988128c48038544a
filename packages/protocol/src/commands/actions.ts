/** The rules for each action, in one table. It imports only types from the schemas, so that pages load no zod for it. */
import { QUESTION_OPEN_MILLISECONDS, shortId } from "../sessions/vocabulary.ts";
import { DOER_NAMES, programName } from "../tasks/vocabulary.ts";
import type { Power } from "../trust/decide.ts";
import { count } from "../wording.ts";
import type { Action, RequestedAction } from "./order.ts";
import type { Results } from "./outcome.ts";

/** What an order asks for, or what a launched agent asks its owner for. */
export type AnyAction = Action | RequestedAction;
export type ActionType = AnyAction["type"];
export type ActionOf<Type extends ActionType> = Extract<AnyAction, { type: Type }>;

interface Rules<Given> {
  /** The row of the trust table that decides on it. */
  power: Power | "none" | ((action: Given) => Power);
  /** How long its order lasts, and whether the cloud keeps it for a computer that is offline or fails it at once. */
  lifetime: { milliseconds: number; waitsOffline: boolean };
  /** False if a repeat after a crash could do it twice, or undo what the owner has changed since. */
  isRepeatable: boolean;
  /** Whether it opens a channel, which its order's id names. Such an order goes over the page's socket. */
  opensChannel: boolean;
  /** Which of the schemas in outcome.ts its result has. An action that results in a `launch` or a `queue` can wait for the owner. */
  result: keyof Results;
  /** A few words for logs and lists. They never include the text that it carries. */
  summary(action: Given): string;
}

const MINUTE = 60_000;
const AT_ONCE = { milliseconds: MINUTE, waitsOffline: false } as const;
/** An upload may be slow, and a signature may wait for a touch of its key. */
const SLOW = { milliseconds: 10 * MINUTE, waitsOffline: false } as const;
/** Long enough for a laptop that sleeps through a holiday. */
const LASTING = { milliseconds: 30 * 24 * 60 * MINUTE, waitsOffline: true } as const;

const LAUNCH = {
  lifetime: { milliseconds: 10 * MINUTE, waitsOffline: true },
  isRepeatable: true,
  opensChannel: false,
  result: "launch",
} as const;
const CHANNEL = { lifetime: AT_ONCE, isRepeatable: false, opensChannel: true, result: "none" } as const;
const ONCE = { lifetime: AT_ONCE, isRepeatable: false, opensChannel: false, result: "none" } as const;
const REPEATABLE = { ...ONCE, isRepeatable: true } as const;

const VERDICTS = { allow: "Allow", allow_for_session: "Allow for the session", deny: "Deny", answer: "Answer" };
const session = ({ sessionId }: { sessionId: string }): string => `session ${shortId(sessionId)}`;
const worktree = (action: { worktree: string; project: { key: string } }): string =>
  `the worktree ${action.worktree} of ${action.project.key}`;

export const ACTIONS = {
  start: {
    ...LAUNCH,
    power: ({ where }) => (where === "cloud" ? "start_in_cloud" : "start"),
    summary: ({ task, agent, where }) =>
      `Start ${task.key} with ${DOER_NAMES[agent]}${where === "terminal" ? "" : ` (${where})`}`,
  },
  send_back: { ...LAUNCH, power: "relaunch", summary: ({ task }) => `Send ${task.key} back with ${task.reply.kind}` },
  new_session: {
    ...LAUNCH,
    power: "relaunch",
    summary: ({ agent, project, worktree }) => `Start ${programName(agent)} in ${project.key}, worktree ${worktree}`,
  },
  run_app: { ...LAUNCH, power: "relaunch", summary: ({ taskKey }) => `Run the app of ${taskKey}` },
  resume: { ...LAUNCH, power: "relaunch", summary: (action) => `Resume ${session(action)}` },
  second_opinion: {
    ...LAUNCH,
    power: "relaunch",
    summary: ({ agent, taskKey }) => `Ask ${programName(agent)} for a second opinion on ${taskKey}`,
  },

  // No agent elsewhere has the power `relaunch`, so only a person's approval fills a queue.
  queue: {
    ...LAUNCH,
    power: "relaunch",
    result: "queue",
    summary: ({ entries }) =>
      `Queue ${(entries.length === 1 && entries[0]?.start.task.key) || count(entries.length, "task")}`,
  },
  pause_queue: { ...REPEATABLE, power: "stop", lifetime: LASTING, summary: () => "Pause the queue" },
  resume_queue: { ...ONCE, power: "steer", summary: () => "Resume the queue" },
  remove_queued: {
    ...REPEATABLE,
    power: "stop",
    lifetime: LASTING,
    summary: ({ entryIds }) => `Remove ${count(entryIds.length, "task")} from the queue`,
  },
  stop_queue: { ...REPEATABLE, power: "stop", lifetime: LASTING, summary: () => "Stop everything in the queue" },

  stop: {
    ...REPEATABLE,
    power: "stop",
    lifetime: LASTING,
    summary: (action) => `Stop ${session(action)}`,
  },
  close: { ...REPEATABLE, power: "stop", summary: (action) => `Close ${session(action)} of ${action.taskKey}` },
  interrupt: { ...ONCE, power: "steer", summary: (action) => `Interrupt ${session(action)}` },
  open_input: { ...ONCE, power: "steer", summary: (action) => `Type into ${session(action)}` },
  send_message: { ...CHANNEL, power: "steer", summary: (action) => `Send a message to ${session(action)}` },
  withdraw_message: { ...REPEATABLE, power: "steer", summary: (action) => `Withdraw a message to ${session(action)}` },
  send_message_now: { ...ONCE, power: "steer", summary: (action) => `Send a message to ${session(action)} now` },
  revise_task: {
    ...ONCE,
    power: "steer",
    summary: (action) => `Give ${session(action)} the edited ${action.brief.key}`,
  },
  carry_on: { ...REPEATABLE, power: "steer", summary: (action) => `Tell ${session(action)} to carry on` },
  delete_session: { ...REPEATABLE, power: "steer", summary: (action) => `Delete ${session(action)}` },
  answer: {
    ...REPEATABLE,
    power: "steer",
    lifetime: { milliseconds: QUESTION_OPEN_MILLISECONDS, waitsOffline: true },
    summary: (action) => `Answer ${session(action)}`,
  },
  answer_prompt: {
    ...ONCE,
    power: "steer",
    summary: (action) => `${VERDICTS[action.answer.verdict]} a prompt of ${session(action)}`,
  },

  view_terminal: { ...CHANNEL, power: "view", summary: (action) => `View the terminal of ${session(action)}` },
  view_conversation: { ...CHANNEL, power: "view", summary: (action) => `View the conversation of ${session(action)}` },
  view_diff: { ...CHANNEL, power: "view", summary: (action) => `View the diff of ${session(action)}` },
  view_check_output: { ...CHANNEL, power: "view", summary: (action) => `View a check's output of ${session(action)}` },
  run_checks: { ...ONCE, power: "steer", summary: (action) => `Run the checks of ${session(action)}` },
  begin_viewing: { ...REPEATABLE, power: "view", summary: () => "Let a browser view terminals and diffs" },
  merge: {
    ...REPEATABLE,
    power: "steer",
    lifetime: SLOW,
    result: "merge",
    summary: (action) =>
      `Merge the work of ${session(action)} into ${action.target}${action.anyway ? " whatever its checks say" : ""}${action.pushTo ? ", and push that" : ""}`,
  },
  withdraw_merge: {
    ...REPEATABLE,
    power: "stop",
    lifetime: LASTING,
    summary: (action) => `Withdraw the merge of ${session(action)}`,
  },
  update_from_base: {
    ...ONCE,
    power: "steer",
    lifetime: SLOW,
    result: "update",
    summary: (action) => `Merge ${action.target} into the work of ${session(action)}`,
  },
  update_from_prerequisites: {
    ...ONCE,
    power: "steer",
    lifetime: SLOW,
    summary: (action) => `Merge prerequisites' new work into ${session(action)} and the work built on it`,
  },
  push: {
    ...ONCE,
    power: "steer",
    lifetime: SLOW,
    result: "push",
    summary: ({ branch, remote, lease }) =>
      `Push ${branch} to ${remote.name}${lease ? ` in place of ${shortId(lease)}` : ""}`,
  },
  check_pull_request: { ...ONCE, power: "view", summary: (action) => `Check the pull request of ${session(action)}` },
  view_feedback: {
    ...CHANNEL,
    power: "view",
    summary: (action) => `View the pull request's feedback for ${session(action)}`,
  },

  create_worktree: {
    ...ONCE,
    power: "steer",
    summary: ({ project, branch }) => `Create a worktree of ${project.key} for ${branch}`,
  },
  rename_worktree: { ...ONCE, power: "steer", summary: (action) => `Rename ${worktree(action)}` },
  inspect_worktree: {
    ...REPEATABLE,
    power: "view",
    result: "inspection",
    summary: (action) => `Look at ${worktree(action)}`,
  },
  delete_worktree: { ...ONCE, power: "steer", result: "deletion", summary: (action) => `Delete ${worktree(action)}` },
  restore_worktree: {
    ...ONCE,
    power: "steer",
    summary: ({ project, deleted }) => `Restore the worktree ${deleted} of ${project.key}`,
  },

  confirm: { ...ONCE, power: ({ power }) => power, summary: ({ title }) => title },
  // Its power is put to `decideAllowance`.
  allow: {
    ...REPEATABLE,
    power: ({ action }): Power => powerOf(action),
    result: "allowance",
    summary: ({ action }): string => `Allow: ${summarize(action)}`,
  },
  /** The server denies a launch that it has withdrawn, and that must reach the computer for as long as the launch waits. */
  deny: {
    ...REPEATABLE,
    lifetime: { ...LAUNCH.lifetime, waitsOffline: false },
    power: "stop",
    summary: () => "Deny a request",
  },

  set_folder: { ...ONCE, power: "configure", summary: ({ project }) => `Set the folder of project ${project.key}` },
  set_trust: {
    ...ONCE,
    power: "configure",
    summary: ({ trust }) => `Set two-factor to ${trust.twoFactor} and remote-start to ${trust.remoteStart}`,
  },
  accept_authenticator: { ...ONCE, power: "configure", summary: () => "Accept an authenticator" },
  // The secret from `handback open` is its whole proof.
  link_browser: { ...REPEATABLE, power: "none", summary: () => "Link a browser" },
} as const satisfies { [Type in ActionType]: Rules<ActionOf<Type>> };

type TypesWhere<Rule> = { [Type in ActionType]: (typeof ACTIONS)[Type] extends Rule ? Type : never }[ActionType];

export type ResultOf<Type extends ActionType> = Results[(typeof ACTIONS)[Type]["result"]];
/** The actions that give a session a process. */
export type LaunchAction = ActionOf<TypesWhere<{ result: "launch" }>>;
/** The actions that can wait for the owner with no call held open. */
export type WaitingAction = LaunchAction | ActionOf<"queue">;

/** The compiler cannot see that an action's own type picks the row that takes it. */
function rulesOf(action: AnyAction): Rules<AnyAction> {
  return ACTIONS[action.type] as Rules<AnyAction>;
}

export function powerOf(action: Exclude<AnyAction, { type: "link_browser" }>): Power {
  const { power } = rulesOf(action);
  return typeof power === "function" ? power(action) : (power as Power);
}

export function summarize(action: AnyAction): string {
  return rulesOf(action).summary(action);
}

export function isLaunch(action: AnyAction): action is LaunchAction {
  return ACTIONS[action.type].result === "launch";
}

export function canWait(action: AnyAction): action is WaitingAction {
  return isLaunch(action) || action.type === "queue";
}

export function workspaceOf(action: RequestedAction): string {
  return action.type === "queue" ? action.workspaceId : action.project.workspaceId;
}

/** Also takes a stored command, whose type is plain text. */
export function opensChannel({ type }: { type: string }): boolean {
  return ACTIONS[type as ActionType].opensChannel;
}

/** Whether an earlier code or touch can be enough for it. Allowing an agent to look is not looking. */
export function isViewing(action: Action): boolean {
  return ACTIONS[action.type].power === "view";
}

/** How long a code or a touch lets a browser view. */
export const VIEWING_MILLISECONDS = 12 * 60 * MINUTE;

/** An order is written before its touch, which may have to come from a phone. It stays within the margin below. */
export const TOUCHED_MILLISECONDS = AT_ONCE.milliseconds + 45_000;

/** It tells a new order from any that release 0.1.0 may have run and then forgotten. */
export const ORDER_VERSION = 2;

/** How far past its lifetime an order may reach, since a browser only estimates the cloud's time. */
const ESTIMATE_MILLISECONDS = MINUTE;

export function isWithinLifetime(order: { action: Action; expiresAt: number }, now: number): boolean {
  const longest = ACTIONS[order.action.type].lifetime.milliseconds + ESTIMATE_MILLISECONDS;
  return order.expiresAt > now && order.expiresAt <= now + longest;
}
