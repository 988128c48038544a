/** The commands for tasks. They reach every workspace of the owner's, so none runs inside a launched session. */
import { type Command, Option } from "commander";
import { JSON_OPTION, ownerCommand, wholeNumber } from "./declare.ts";

export const PROJECT_OPTION = ["--project <key>", "the project (default: the one whose folder this is)"] as const;

/** Takes `--workspace` and `--json`. `projectTarget` and `workspaceOf` read its options. */
export function taskCommand(group: Command, usage: string, description: string): Command {
  return ownerCommand(group, usage, description)
    .option("--workspace <name>", "the workspace (default: that of the project with its key on this computer)")
    .option(...JSON_OPTION);
}

const WAIT_HELP = `
It exits with:
  0    handed back as done, with no check failed; or marked done
  2    handed back as partly done or blocked, or its checks failed
  3    it needs you, and will not go on until you act
  4    canceled or deleted
  124  the time ran out`;

function addImportCommand(task: Command): void {
  taskCommand(task, "import [file]", "add the items of a list, a CSV or GitHub issues as tasks; - is standard input")
    .option(...PROJECT_OPTION)
    .option("--dry-run", "only show what would be added")
    .option("--include-done", "also add what is ticked or closed, as done or canceled")
    .option("--github", "take the issues of the project's repository, with your gh")
    .option("--label <label>", "only the issues with this label; may be repeated", (one, all: string[] = []) => [
      ...all,
      one,
    ])
    .addOption(new Option("--undo <id>", "remove what that import added").conflicts(["dryRun", "includeDone"]))
    .addHelpText(
      "after",
      "\nExamples:\n  handback task import backlog.md --dry-run\n  handback task import --github --label bug",
    )
    .action(async (file, options) => (await import("../task-import.ts")).importTasks(file, options));
}

export function addTaskCommands(program: Command): void {
  const task = program.command("task").description("add, read and change tasks, and wait for their results");
  const add = taskCommand(task, "add <title>", "add a task at the end of a project's roadmap")
    .option(...PROJECT_OPTION)
    .addHelpText(
      "after",
      '\nExample:\n  handback task add "Fix the login" --done-when "A test covers it" --description - < notes.md',
    )
    .action(async (title, options) => (await import("../task-changes.ts")).addTask(title, options));
  addImportCommand(task);
  taskCommand(task, "list", "list tasks in roadmap order")
    .option("--project <key>", "the project (default: the one whose folder this is, else all)")
    .option("--status <status>", "only those with this status")
    .option("--label <label>", "only those with this label")
    .option("--query <words>", "only those that have all these words")
    .action(async (options) => (await import("../task-reads.ts")).listTasks(options));
  taskCommand(task, "show <task>", "print a task in full, with its last report").action(async (key, options) =>
    (await import("../task-reads.ts")).showTask(key, options),
  );
  const edit = taskCommand(
    task,
    "edit <task>",
    "change a task; a list is replaced whole, and an empty value clears a field",
  )
    .option("--position <place>", "its place in the roadmap; 1 is first", wholeNumber)
    .action(async (key, options) => (await import("../task-changes.ts")).editTask(key, options));
  taskCommand(task, "wait <task>", "wait until a task has settled, with its checks, or needs you")
    .option("--timeout <time>", "give up after this long, such as 90s, 30m or 8h")
    .option("--keep-waiting", "go on waiting while it needs you")
    .addHelpText("after", WAIT_HELP)
    .action(async (key, options) => (await import("../task-wait.ts")).waitForTask(key, options));

  // The fields' schemas take long to load, so only the commands that have their flags wait for them.
  program.hook("preSubcommand", async ({ args }, chosen) => {
    if (chosen !== task || !args.some((word) => word === add.name() || word === edit.name())) return;
    for (const [name, flag] of Object.entries((await import("../task-flags.ts")).TASK_FLAGS)) {
      if (name !== "title") add.addOption(flag);
      edit.addOption(flag);
    }
  });
}
