/** The commands for the queue. */
import type { Command } from "commander";
import { JSON_OPTION, ownerCommand, wholeNumber } from "./declare.ts";

export function addQueueCommands(program: Command): void {
  const queue = program.command("queue").description("hand this computer several tasks with one approval");
  ownerCommand(
    queue,
    "add <task...>",
    "show the tasks' text and queue them; each starts when what it waits for has passed",
  )
    .option("--at-once <count>", "how many run at a time (default: 3, or as many as the queue has)", wholeNumber)
    .option("--at <time>", 'when to begin, such as 22:30, "tomorrow 7am" or "in 2 hours" (default: now)')
    .option("--hours <count>", "how long after that they may still start (default: 24, at most 168)", wholeNumber)
    .option("--with-prerequisites", "also queue the tasks that they still wait for")
    .option("--agent <agent>", "the agent to use instead of each task's")
    .option("--model <model>", "the model to use instead of each task's, as the agent's CLI names it")
    .option("--effort <effort>", "how hard it thinks, such as low, medium or high")
    .option("--workspace <name>", "their workspace (default: that of the first task's project on this computer)")
    .option("--yes", "do not ask first")
    .option(...JSON_OPTION)
    .addHelpText("after", "\nExample:\n  handback queue add SHOP-1 SHOP-2 SHOP-3 --at-once 2 --at 10pm")
    .action(async (tasks, options) => (await import("../queue.ts")).add(tasks, options));
  queue
    .command("list", { isDefault: true })
    .description("show what runs, what is next, and why each other task waits")
    .option(...JSON_OPTION)
    .action(async (options) => (await import("../queue.ts")).list(options));
  ownerCommand(queue, "remove <task...>", "take tasks out of the queue")
    .option(...JSON_OPTION)
    .action(async (tasks, options) => (await import("../queue.ts")).remove(tasks, options));
  ownerCommand(queue, "pause", "start nothing more; what runs goes on")
    .option(...JSON_OPTION)
    .action(async (options) => (await import("../queue.ts")).pause(options));
  ownerCommand(queue, "resume", "go on after a pause, and try paused agents again")
    .option(...JSON_OPTION)
    .action(async (options) => (await import("../queue.ts")).resume(options));
  ownerCommand(queue, "stop", "remove every unfinished task, and end its session")
    .option(...JSON_OPTION)
    .action(async (options) => (await import("../queue.ts")).stop(options));
}
