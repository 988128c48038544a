/** What an agent on a task is told: its first message, and the end of `start_task`'s answer. */
import type { Brief } from "../tasks/brief.ts";
import type { Program } from "../tasks/vocabulary.ts";
import { shortId } from "./vocabulary.ts";

/** Fixed but for the key and the id. It goes on a command line, so it never holds text that someone wrote. */
export function firstMessage(taskKey: string, sessionId: string): string {
  return (
    `Work on Handback task ${taskKey} as session ${shortId(sessionId)}. ` +
    `Begin by calling the handback tool start_task with task "${taskKey}" and session "${shortId(sessionId)}". ` +
    "If that tool is not listed yet, its server is still connecting: search your tools for it."
  );
}

/** For work that goes back into its conversation, whose agent has called `start_task` before. */
export function sentBackMessage(taskKey: string, sessionId: string): string {
  return `${firstMessage(taskKey, sessionId)} Call it although you have before: it now has my reply to your report.`;
}

/** The agent fetches the new text itself, so no CLI's input box gets to act on what someone wrote. */
export function revisedMessage(taskKey: string): string {
  return `I have edited ${taskKey}. Call the handback tool start_task again to read it, and work to the new text.`;
}

/** The files in which a reviewer finds what it is to judge. */
export const REVIEW_FILES = { task: "review-task.md", diff: "review-changes.diff" } as const;

/** It goes on a command line, so it holds only the paths of those files. */
export function reviewerMessage(taskFile: string, diffFile: string): string {
  return (
    `Give a second opinion on the work in this folder. Read the task in ${taskFile} and then all of the diff in ${diffFile}. ` +
    "Then call the handback tool finish_review. If that tool is not listed yet, search your tools for it."
  );
}

function describeOpening(text: string, sessionId: string): string | undefined {
  const [, key = ""] = /^Work on Handback task (\S+)/.exec(text) ?? [];
  if (text === firstMessage(key, sessionId)) return `Handback started the agent on ${key}.`;
  if (text === sentBackMessage(key, sessionId)) return `Handback sent ${key} back to the agent.`;
  const [, taskFile = "", diffFile = ""] =
    /^Give a second .{1,80}? task in (.{1,1000}?) and then all of the diff in (.{1,1000}?)\. Then/.exec(text) ?? [];
  return text === reviewerMessage(taskFile, diffFile) ? "Handback asked the agent for a second opinion." : undefined;
}

export const REVIEWER_REMINDER = "Your opinion has not reached me. Call the handback tool finish_review now.";

/** What Carry on types. The order for it has no text, so these words are the relay's own. */
export function carryOnMessage(isOnTask: boolean): string {
  if (!isOnTask) return "Carry on.";
  return (
    "Carry on with your task, using your own judgement. If you cannot go on without my decision, call ask_user. " +
    "When you are done or blocked, hand back with finish_task."
  );
}

/** Begins the message that gives an agent the output of the checks that failed. */
export const CHECKS_FAILED = "Handback ran the project's checks on the work that you handed back, and it did not pass";

function describeFollowUp(text: string): string | undefined {
  const [, key = ""] = /^I have edited (\S+)\./.exec(text) ?? [];
  if (text === revisedMessage(key)) return `Handback told the agent that ${key} was edited.`;
  if (text === carryOnMessage(true)) return "Handback told the agent to carry on.";
  if (text === REVIEWER_REMINDER) return "Handback reminded the agent to give its opinion.";
  return text.startsWith(CHECKS_FAILED) ? "Handback told the agent that a check failed." : undefined;
}

/**
 * What people are shown in place of a message that Handback wrote in its user's name. Undefined for any other text.
 * A message that went through the mailbox keeps its words after the first line, since it is known to be read by them.
 */
export function describeOwnMessage(text: string, sessionId: string): string | undefined {
  const gist = describeFollowUp(text);
  return gist ? `${gist}\n\n${text}` : describeOpening(text, sessionId);
}

export interface Workplace {
  agent: Program | null;
  isInWorktree: boolean;
}

/**
 * Codex's sandbox keeps a worktree's git folder read-only. Making it writable would also let a command move the
 * branches of other tasks, or point git at hooks of its own.
 */
function worktreeGuidance(agent: Program | null): string {
  const commit =
    agent === "codex"
      ? "Your sandbox may not let you commit, and you need not: the user reviews and merges uncommitted work too."
      : "Commit your work before you hand it back.";
  return `- You are in a git worktree, on a branch of its own. ${commit}`;
}

const PORTS_GUIDANCE =
  "- If HANDBACK_PORT is set, that port and the nine after it are yours alone. Run any server on those.";

export function workGuidance(task: Brief, sessionId: string, { agent, isInWorktree }: Workplace): string {
  const criteria =
    task.doneWhen.length > 0 ? " In `criteria`, give each Done when item's number and an honest verdict." : "";
  return [
    `Your session is ${shortId(sessionId)}.`,
    "- Call report_progress when you have a plan, and when scope or risk changes. Report nothing routine.",
    "- If you need the user's decision to go on, call ask_user. Show anything visual with attach_image.",
    ...(isInWorktree ? [worktreeGuidance(agent), PORTS_GUIDANCE] : []),
    `- Hand the work back with finish_task: a summary, and the outcome done, partial or blocked.${criteria}`,
    "- Do not mark the task done. The user does that after reviewing your report.",
  ].join("\n");
}

export const NO_TASK_YET = "Your session has no task. Take a free one with start_task first.";
