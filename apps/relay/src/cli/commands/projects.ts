/** The commands for the folders and worktrees of projects. */
import type { Command } from "commander";
import { JSON_OPTION, ownerCommand } from "./declare.ts";

export function addProjectCommands(program: Command): void {
  const project = program.command("project").description("say which folder each project has on this computer");
  ownerCommand(project, "add [folder]", "set a project's folder (default: this one), creating the project if need be")
    .option("--key <key>", "the project's key, such as SHOP")
    .option("--name <name>", "the project's name (default: the folder's)")
    .option("--workspace <name>", "its workspace (default: the one that has the project, else your personal one)")
    .option(...JSON_OPTION)
    .action(async (folder = ".", options) => (await import("../project.ts")).addProject(folder, options));
  project
    .command("list")
    .description("list the projects that have a folder here")
    .option(...JSON_OPTION)
    .action(async (options) => (await import("../project.ts")).listProjects(options));
  ownerCommand(
    project,
    "set <key> <setting> <value>",
    "change folder, isolate, base, copy, setup, run, check.NAME, check-timeout, check-rounds or reviewer; an empty value resets it",
  )
    .addHelpText(
      "after",
      `\nExamples:\n  handback project set SHOP copy ".env .env.local"\n  handback project set SHOP setup "npm ci"\n  handback project set SHOP check.test "npm test"`,
    )
    .action(async (key, setting, value) => (await import("../project.ts")).setProjectSetting(key, setting, value));
  ownerCommand(project, "remove <key>", "forget a project's folder; no file is deleted").action(async (key) =>
    (await import("../project.ts")).removeProject(key),
  );

  ownerCommand(program, "task-folder <task> [folder]", "give a task its own folder here; with no folder, clear it")
    .option(...JSON_OPTION)
    .action(async (task, folder, options) => (await import("../project.ts")).setTaskFolder(task, folder, options));

  const worktree = program.command("worktree").description("find and bring back deleted worktrees");
  worktree
    .command("deleted")
    .description("list the deleted worktrees whose work or ignored files are kept")
    .option(...JSON_OPTION)
    .action(async (options) => (await import("../worktree.ts")).listDeleted(options));
  ownerCommand(worktree, "restore <id>", "bring one back, named by the start of its id; nothing is overwritten")
    .option(...JSON_OPTION)
    .action(async (id, options) => (await import("../worktree.ts")).restore(id, options));
}
