#!/usr/bin/env node
/** The `handback` program. Each command's code is loaded when it runs, so that the others cost it no time. */
import { Command, InvalidArgumentError, Option } from "commander";
import { VERSION } from "../installation.ts";
import { messageOf } from "../printable.ts";
import { requireOwner, warn } from "./context.ts";

const JSON_OPTION = ["--json", "print JSON"] as const;
const FORCE_OPTION = ["--force", "go ahead even though reports are still queued for the server"] as const;

/** About a screenful. */
const DEFAULT_LINES = 50;

function wholeNumber(typed: string): number {
  if (!/^\d+$/.test(typed.trim())) throw new InvalidArgumentError("Give a whole number.");
  return Number(typed);
}

/** A command that acts as this computer's owner. */
function ownerCommand(parent: Command, usage: string, description: string): Command {
  return parent.command(usage).description(description).hook("preAction", requireOwner);
}

const program = new Command("handback")
  .description("Runs coding agents on this computer, for the tasks on your Handback server.")
  .version(VERSION)
  .addHelpText(
    "after",
    `
Examples:
  handback pair https://handback.example.com CODE
  handback project add ~/code/shop --key SHOP
  handback run
  handback start SHOP-1
  handback attach SHOP-1
  handback queue add SHOP-2 SHOP-3

HANDBACK_HOME names the folder that holds all that Handback stores.`,
  );

ownerCommand(program, "pair <url> <code>", "join the account that made the pairing code")
  .option("--name <name>", "what to call this computer (default: its host name)")
  .option("--remote-start <value>", "what to do with a start from another device: refuse, ask or auto")
  .option("--two-factor <value>", "the weakest proof to take from another device: off, code or passkey")
  .option(...FORCE_OPTION)
  .option(...JSON_OPTION)
  .action(async (url, code, options) => (await import("./pair.ts")).pair(url, code, options));

ownerCommand(program, "unpair", "leave the account; running agents go on")
  .option(...FORCE_OPTION)
  .option(...JSON_OPTION)
  .action(async (options) => (await import("./pair.ts")).unpair(options));

program
  .command("run")
  .description("run the relay in the foreground")
  .action(async () => (await import("./run.ts")).run());

program
  .command("status")
  .description("show the relay's state; succeeds only while it is connected")
  .option(...JSON_OPTION)
  .action(async (options) => (await import("./status.ts")).status(options));

ownerCommand(program, "open", "open the dashboard and link that browser to this computer")
  .option("--no-browser", "only print the address")
  .option(...JSON_OPTION)
  .action(async (options) => (await import("./keys.ts")).open(options));

const keys = program.command("keys").description("list, accept and remove the keys that count on this computer");
keys
  .command("list", { isDefault: true })
  .description("list linked browsers, authenticators and passkeys")
  .option(...JSON_OPTION)
  .action(async (options) => (await import("./keys.ts")).listKeys(options));
ownerCommand(keys, "accept <id>", "let one of the account's passkeys or authenticators count here")
  .option("--two-factor <value>", "then also change that setting: off, code or passkey")
  .action(async (id, options) => (await import("./keys.ts")).acceptKey(id, options));
ownerCommand(keys, "remove <id>", "unlink a browser, or stop taking a passkey or an authenticator").action(async (id) =>
  (await import("./keys.ts")).removeKey(id),
);

const config = program.command("config").description("read and change this computer's settings");
config
  .command("list")
  .description("show every setting")
  .option(...JSON_OPTION)
  .action(async (options) => (await import("./config.ts")).listSettings(options));
config
  .command("get <key>")
  .description("print one setting")
  .option(...JSON_OPTION)
  .action(async (key, options) => (await import("./config.ts")).getSetting(key, options));
ownerCommand(config, "set <key> <value>", "change a setting; an empty value restores its default")
  .allowUnknownOption()
  .addHelpText("after", `\nExample:\n  handback config set agents.claude.args '["--model", "opus"]'`)
  .action(async (key, value) => (await import("./config.ts")).setSetting(key, value));

const project = program.command("project").description("say which folder each project has on this computer");
ownerCommand(project, "add [folder]", "set a project's folder (default: this one), creating the project if need be")
  .option("--key <key>", "the project's key, such as SHOP")
  .option("--name <name>", "the project's name (default: the folder's)")
  .option("--workspace <name>", "its workspace (default: the one that has the project, else your personal one)")
  .option(...JSON_OPTION)
  .action(async (folder = ".", options) => (await import("./project.ts")).addProject(folder, options));
project
  .command("list")
  .description("list the projects that have a folder here")
  .option(...JSON_OPTION)
  .action(async (options) => (await import("./project.ts")).listProjects(options));
ownerCommand(
  project,
  "set <key> <setting> <value>",
  "change folder, isolate, base, copy, setup, run, check.NAME, check-timeout, check-rounds or reviewer; an empty value resets it",
)
  .addHelpText(
    "after",
    `\nExamples:\n  handback project set SHOP copy ".env .env.local"\n  handback project set SHOP setup "npm ci"\n  handback project set SHOP check.test "npm test"`,
  )
  .action(async (key, setting, value) => (await import("./project.ts")).setProjectSetting(key, setting, value));
ownerCommand(project, "remove <key>", "forget a project's folder; no file is deleted").action(async (key) =>
  (await import("./project.ts")).removeProject(key),
);

ownerCommand(program, "start <task>", "start a session on a task, now")
  .option("--agent <agent>", "the agent to use instead of the task's")
  .option("--model <model>", "the model to use instead of the task's, as the agent's CLI names it")
  .option("--effort <effort>", "how hard it thinks, such as low, medium or high")
  .option("--workspace <name>", "the task's workspace (default: that of the project with its key on this computer)")
  .option("--base <branch>", "the branch to start from and merge into, instead of the task's or the project's")
  .option("--from-upstream", "start from the base's upstream, as it was last fetched")
  .option("--allow-missing", "start even if a prerequisite's work on another computer cannot be fetched")
  .option("--where <place>", "cloud: agree to a task that is set to run in its vendor's cloud")
  .option(...JSON_OPTION)
  .action(async (task, options) => (await import("./start.ts")).start(task, options));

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
  .action(async (tasks, options) => (await import("./queue.ts")).add(tasks, options));
queue
  .command("list", { isDefault: true })
  .description("show what runs, what is next, and why each other task waits")
  .option(...JSON_OPTION)
  .action(async (options) => (await import("./queue.ts")).list(options));
ownerCommand(queue, "remove <task...>", "take tasks out of the queue")
  .option(...JSON_OPTION)
  .action(async (tasks, options) => (await import("./queue.ts")).remove(tasks, options));
ownerCommand(queue, "pause", "start nothing more; what runs goes on")
  .option(...JSON_OPTION)
  .action(async (options) => (await import("./queue.ts")).pause(options));
ownerCommand(queue, "resume", "go on after a pause, and try paused agents again")
  .option(...JSON_OPTION)
  .action(async (options) => (await import("./queue.ts")).resume(options));
ownerCommand(queue, "stop", "remove every unfinished task, and end its session")
  .option(...JSON_OPTION)
  .action(async (options) => (await import("./queue.ts")).stop(options));

ownerCommand(program, "send <session> <text>", "give a session a message, which waits until its agent can take it")
  .option(...JSON_OPTION)
  .action(async (session, text, options) => (await import("./send.ts")).send(session, text, options));

ownerCommand(program, "new", "start a session with no task, now")
  .option("--project <key>", "its project (default: the one whose folder this is)")
  .option("--agent <agent>", "claude, codex, copilot, pi or shell (default: the default-agent setting)")
  .option("--worktree <name>", "the worktree to run in (default: the project's folder)")
  .option("--label <label>", "what to show it as")
  .option("--prompt <text>", "its first message")
  .option(...JSON_OPTION)
  .action(async (options) => (await import("./start.ts")).startWithoutTask(options));

ownerCommand(program, "resume <session>", "start a stopped or failed session again, in its conversation")
  .option(...JSON_OPTION)
  .action(async (session, options) => (await import("./start.ts")).resume(session, options));

ownerCommand(program, "diff <task>", "show a task's own work, committed or not")
  .option("--all", "show everything that a merge would bring")
  .option(...JSON_OPTION)
  .action(async (task, options) => (await import("./review.ts")).diff(task, options));

ownerCommand(program, "check <task>", "run the project's checks on a task's work; succeeds only if all pass")
  .option(...JSON_OPTION)
  .action(async (task, options) => (await import("./check.ts")).check(task, options));

ownerCommand(program, "merge <task>", "merge a task's work into its base")
  .option("--squash", "make it one commit")
  .option("--message <text>", "the message of the squash or the merge commit")
  .option("--push", "push the base afterwards")
  .option("--anyway", "merge at once, although its checks have not passed")
  .option("--withdraw", "withdraw its merge that is being checked")
  .option("--yes", "do not ask first")
  .option(...JSON_OPTION)
  .action(async (task, options) => (await import("./review.ts")).merge(task, options));

ownerCommand(program, "task-folder <task> [folder]", "give a task its own folder here; with no folder, clear it")
  .option(...JSON_OPTION)
  .action(async (task, folder, options) => (await import("./project.ts")).setTaskFolder(task, folder, options));

const worktree = program.command("worktree").description("find and bring back deleted worktrees");
worktree
  .command("deleted")
  .description("list the deleted worktrees whose work or ignored files are kept")
  .option(...JSON_OPTION)
  .action(async (options) => (await import("./worktree.ts")).listDeleted(options));
ownerCommand(worktree, "restore <id>", "bring one back, named by the start of its id; nothing is overwritten")
  .option(...JSON_OPTION)
  .action(async (id, options) => (await import("./worktree.ts")).restore(id, options));

program
  .command("sessions")
  .description("list this computer's sessions, newest first")
  .option("--all", "include older sessions that have ended")
  .option(...JSON_OPTION)
  .action(async (options) => (await import("./sessions.ts")).listSessions(options));

ownerCommand(
  program,
  "attach <session>",
  "put a session, named by its id or task, in this terminal; Ctrl-] detaches",
).action(async (session) => (await import("./attach.ts")).attach(session));

ownerCommand(program, "conversation <session>", "print what was said and done in a session, named by its id or task")
  .option("--follow", "go on printing what comes; with --json, one event to a line")
  .option(...JSON_OPTION)
  .action(async (session, options) => (await import("./conversation.ts")).showConversation(session, options));

ownerCommand(program, "stop [session]", "end a session, named by its id or task, and all that it started")
  .option("--all", "end every session on this computer, and pause its queue")
  .option(...JSON_OPTION)
  .action(async (session, options) => (await import("./sessions.ts")).stop(session, options));

const service = program.command("service").description("run the relay at login, as you");
ownerCommand(service, "install", "start the relay now and at each login; run it again after an upgrade")
  .option(...JSON_OPTION)
  .action(async (options) => (await import("./service.ts")).installService(options));
ownerCommand(service, "uninstall", "stop the service and remove it; agents, settings and the pairing stay")
  .option(...JSON_OPTION)
  .action(async (options) => (await import("./service.ts")).uninstallService(options));
service
  .command("run", { hidden: true })
  .option("--parent <pid>", "exit when this process has ended", wholeNumber)
  .action(async (options) => (await import("./service.ts")).runService(options));

program
  .command("doctor")
  .description("check the link, clock, git, agents and projects; fails if something is broken")
  .option(...JSON_OPTION)
  .action(async (options) => (await import("./doctor.ts")).doctor(options));

program
  .command("logs")
  .description("print the end of the relay's log")
  .option("-n, --lines <count>", "how many lines", wholeNumber, DEFAULT_LINES)
  .option("-f, --follow", "keep printing until Ctrl-C")
  .option("--keeper", "print the log of the process that holds the terminals instead")
  .addOption(new Option(...JSON_OPTION).conflicts("follow"))
  .addHelpText("after", "\nExample:\n  handback logs --lines 200 --follow")
  .action(async (options) => (await import("./logs.ts")).logs(options));

program
  .command("requests")
  .description("show what waits for your yes or no")
  .option("--watch", "stay, and show each request as it comes")
  .option(...JSON_OPTION)
  .action(async (options) => (await import("./requests.ts")).listRequests(options));

ownerCommand(program, "allow <id>", "allow a waiting request, named by the start of its id")
  .option(...JSON_OPTION)
  .action(async (id, options) => (await import("./requests.ts")).allow(id, options));

ownerCommand(program, "deny <id>", "deny a waiting request")
  .option(...JSON_OPTION)
  .action(async (id, options) => (await import("./requests.ts")).deny(id, options));

program
  .command("mcp")
  .description("serve Handback's tools to one of your own agents, over standard input and output")
  .addHelpText("after", "\nExample:\n  claude mcp add --scope user handback-local -- handback mcp")
  .action(async () => (await import("./mcp.ts")).mcp());

// Nobody reading, as after `| head`, is no fault.
process.stdout.on("error", () => undefined);

try {
  await program.parseAsync();
} catch (error) {
  warn(messageOf(error));
  process.exit(1);
}
