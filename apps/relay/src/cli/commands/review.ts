/** The commands that show, check and merge a task's work. */
import type { Command } from "commander";
import { JSON_OPTION, ownerCommand } from "./declare.ts";

export function addReviewCommands(program: Command): void {
  ownerCommand(program, "diff <task>", "show a task's own work, committed or not")
    .option("--all", "show everything that a merge would bring")
    .option(...JSON_OPTION)
    .action(async (task, options) => (await import("../review.ts")).diff(task, options));

  ownerCommand(program, "check <task>", "run the project's checks on a task's work; succeeds only if all pass")
    .option(...JSON_OPTION)
    .action(async (task, options) => (await import("../check.ts")).check(task, options));

  ownerCommand(program, "merge <task>", "merge a task's work into its base")
    .option("--squash", "make it one commit")
    .option("--message <text>", "the message of the squash or the merge commit")
    .option("--push", "push the base afterwards")
    .option("--anyway", "merge at once, although its checks have not passed")
    .option("--withdraw", "withdraw its merge that is being checked")
    .option("--yes", "do not ask first")
    .option(...JSON_OPTION)
    .action(async (task, options) => (await import("../review.ts")).merge(task, options));
}
