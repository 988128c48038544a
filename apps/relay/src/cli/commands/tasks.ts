/** The commands for tasks. They reach every workspace of the owner's, so none runs inside a launched session. */
import type { Command } from "commander";
import { JSON_OPTION, ownerCommand } from "./declare.ts";

export const PROJECT_OPTION = ["--project <key>", "the project (default: the one whose folder this is)"] as const;

/** Takes `--workspace` and `--json`. `projectTarget` and `workspaceOf` read its options. */
export function taskCommand(group: Command, usage: string, description: string): Command {
  return ownerCommand(group, usage, description)
    .option("--workspace <name>", "the workspace (default: that of the project with its key on this computer)")
    .option(...JSON_OPTION);
}

export function addTaskCommands(program: Command): void {
  program.command("task").description("add, read and change tasks, and wait for their results");
}
