/** `handback task wait`: asks the server until a task has settled, so it follows one that runs anywhere. */
import { setTimeout as sleep } from "node:timers/promises";
import type { CallInput, CallOutput } from "@handback/protocol/link/calls";
import { isRefusal } from "@handback/protocol/refusal";
import type { TaskResult } from "@handback/protocol/tasks/results";
import { printableLine } from "../printable.ts";
import { show, warn } from "./context.ts";
import { callServer, ifRelayRuns } from "./relay-client.ts";
import { type TaskOptions, workspaceFor } from "./task-reads.ts";
import { parseDuration } from "./times.ts";

type Answer = CallOutput<"task_result">;
type WaitOptions = TaskOptions & { timeout?: string; keepWaiting?: boolean };

/** 1 is left for a command that failed. */
const EXIT_CODES: Record<Exclude<TaskResult, "unstarted" | "pending"> | "timeout", number> = {
  passed: 0,
  unchecked: 0,
  done: 0,
  failed_checks: 2,
  partial: 2,
  blocked: 2,
  needs_person: 3,
  canceled: 4,
  deleted: 4,
  /** As for `timeout`. */
  timeout: 124,
};

const PAUSE_MILLISECONDS = 1000;
/** With no relay running, each question opens a link of its own, which shows the computer as online for a moment. */
const OWN_LINK_MILLISECONDS = 15_000;
/** What one question may take beyond the timeout, so that even `--timeout 0` gets an answer. */
const LAST_ANSWER_MILLISECONDS = 3000;

/** A relay or a server that restarts is waited for. */
async function ask(input: CallInput<"task_result">): Promise<Answer> {
  try {
    return await callServer("task_result", input);
  } catch (error) {
    if (!isRefusal(error) || error.code !== "unavailable") throw error;
    return { result: "pending", words: error.message.replace(/\.$/, "") };
  }
}

async function pause(deadline: number): Promise<void> {
  const end = Math.min(performance.now() + OWN_LINK_MILLISECONDS, deadline);
  do await sleep(Math.min(PAUSE_MILLISECONDS, Math.max(0, deadline - performance.now())));
  while (performance.now() < end && !(await ifRelayRuns(async () => true)));
}

function finish(options: WaitOptions, key: string, result: keyof typeof EXIT_CODES, words: string): void {
  show(options, { key, result, description: words }, printableLine(`${key}: ${words}.`));
  // A question that is still on its way would keep the process alive.
  process.stdout.write("", () => process.exit(EXIT_CODES[result]));
}

export async function waitForTask(typed: string, options: WaitOptions): Promise<void> {
  const deadline = performance.now() + (options.timeout === undefined ? Infinity : parseDuration(options.timeout));
  let input: CallInput<"task_result"> = { task: typed, workspace: await workspaceFor(typed, options) };
  // Now, since an upgrade that stops the relay also removes this version's files.
  await import("../link/call-once.ts");
  let last: Answer | undefined;
  const giveUp = (): void =>
    finish(options, input.task, "timeout", `The time ran out. ${last?.words ?? "The server has not answered"}`);
  const watchdog = setInterval(() => {
    if (performance.now() < deadline + LAST_ANSWER_MILLISECONDS) return;
    clearInterval(watchdog);
    giveUp();
  }, PAUSE_MILLISECONDS).unref();

  while (true) {
    const answer: Answer = await ask(input);
    const { result, words, task } = answer;
    if (task) input = { task: task.key, id: task.id, workspace: task.workspaceId };
    const isOver = performance.now() >= deadline;
    // A session's news and its queue's arrive one after the other, and between them a task can seem stuck.
    const isStuck = !options.keepWaiting && (last?.result === "needs_person" || isOver);
    const goesOn = result === "unstarted" || result === "pending" || (result === "needs_person" && !isStuck);
    if (!goesOn) return finish(options, input.task, result, words);
    const isNews = words !== last?.words && (result !== "needs_person" || options.keepWaiting);
    last = answer;
    if (isOver) return giveUp();
    if (isNews) warn(printableLine(`Waiting for ${input.task}. ${words}.`));
    await pause(deadline);
  }
}
