/** The session state machine, and what each step does to the session's task. */
import { isClosed, type TaskStatus } from "../tasks/vocabulary.ts";
import { isActive, SESSION_STATES, type SessionState } from "./vocabulary.ts";

interface Rule {
  from: readonly SessionState[];
  to: SessionState;
  task?: (status: TaskStatus) => TaskStatus;
}

const UNFINISHED = ["starting", "running", "stopped"] as const;

const RULES = {
  /** The agent called `start_task`. */
  checked_in: { from: SESSION_STATES, to: "running", task: () => "in_progress" },
  handed_back: { from: SESSION_STATES, to: "finished", task: () => "in_review" },
  marked_finished: { from: UNFINISHED, to: "finished", task: () => "in_review" },
  /** Launched with no task, or into a desktop app or a vendor's cloud, so it may never check in. */
  opened: { from: ["starting"], to: "running", task: () => "in_progress" },
  /** Launched again in its conversation, where it checks in anew. */
  resumed: { from: ["stopped", "failed"], to: "starting" },
  /** Launched again, to read what the user wrote back. */
  sent_back: { from: ["finished", "done"], to: "running", task: () => "in_progress" },
  /** The user wrote back to a session that no computer of theirs can launch again, for the next agent to read. */
  returned: { from: ["finished", "done"], to: "closed", task: () => "todo" },
  /** The user marked the task done. */
  reviewed: { from: [...UNFINISHED, "finished"], to: "done", task: () => "done" },
  closed: { from: UNFINISHED, to: "closed", task: (status) => (status === "in_progress" ? "todo" : status) },
  /** The process ended, by itself after checking in or because someone stopped it. */
  stopped: { from: ["starting", "running"], to: "stopped" },
  /** The process could not be started, or ended by itself before checking in. */
  failed: { from: ["starting"], to: "failed" },
} satisfies Record<string, Rule>;

export type Step = keyof typeof RULES;
export const STEPS = Object.keys(RULES) as Step[];

/** The state after a step, or null where the step does not apply. */
export function nextState(state: SessionState, step: Step): SessionState | null {
  const rule: Rule = RULES[step];
  return rule.from.includes(state) ? rule.to : null;
}

export function nextTaskStatus(status: TaskStatus, step: Step): TaskStatus {
  const rule: Rule = RULES[step];
  return rule.task?.(status) ?? status;
}

/** A task that is done or canceled is reopened by the user's reply to its report, and by nothing that an agent reports. */
export function mayStepOn(status: TaskStatus, step: Step): boolean {
  return !isClosed(status) || step === "sent_back" || step === "returned" || nextTaskStatus(status, step) === status;
}

const STEP_FOR_STATUS: Record<TaskStatus, Step | null> = {
  backlog: "closed",
  todo: "closed",
  in_progress: null,
  in_review: "marked_finished",
  done: "reviewed",
  canceled: "closed",
};

export interface Settlement {
  step: Step | null;
  endsTerminal: boolean;
}

/** What becomes of a session when someone gives its task this status. While the task stays open, only one at work changes. */
export function settlementFor(status: TaskStatus, state: SessionState): Settlement {
  const wanted = isClosed(status) || isActive(state) ? STEP_FOR_STATUS[status] : null;
  const step = wanted && nextState(state, wanted) ? wanted : null;
  return { step, endsTerminal: isClosed(status) || step === "closed" };
}
