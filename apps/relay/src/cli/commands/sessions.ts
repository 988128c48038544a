/** The commands that start, watch and end sessions, and answer what agents ask for. */
import type { Command } from "commander";
import { JSON_OPTION, ownerCommand } from "./declare.ts";

export function addSessionCommands(program: Command): void {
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
    .action(async (task, options) => (await import("../start.ts")).start(task, options));

  ownerCommand(program, "send <session> <text>", "give a session a message, which waits until its agent can take it")
    .option(...JSON_OPTION)
    .action(async (session, text, options) => (await import("../send.ts")).send(session, text, options));

  ownerCommand(program, "new", "start a session with no task, now")
    .option("--project <key>", "its project (default: the one whose folder this is)")
    .option("--agent <agent>", "claude, codex, copilot, pi or shell (default: the default-agent setting)")
    .option("--worktree <name>", "the worktree to run in (default: the project's folder)")
    .option("--label <label>", "what to show it as")
    .option("--prompt <text>", "its first message")
    .option(...JSON_OPTION)
    .action(async (options) => (await import("../start.ts")).startWithoutTask(options));

  ownerCommand(program, "resume <session>", "start a stopped or failed session again, in its conversation")
    .option(...JSON_OPTION)
    .action(async (session, options) => (await import("../start.ts")).resume(session, options));

  program
    .command("sessions")
    .description("list this computer's sessions, newest first")
    .option("--all", "include older sessions that have ended")
    .option(...JSON_OPTION)
    .action(async (options) => (await import("../list-sessions.ts")).listSessions(options));

  ownerCommand(
    program,
    "attach <session>",
    "put a session, named by its id or task, in this terminal; Ctrl-] detaches",
  ).action(async (session) => (await import("../attach.ts")).attach(session));

  ownerCommand(program, "conversation <session>", "print what was said and done in a session, named by its id or task")
    .option("--follow", "go on printing what comes; with --json, one event to a line")
    .option(...JSON_OPTION)
    .action(async (session, options) => (await import("../conversation.ts")).showConversation(session, options));

  ownerCommand(program, "stop [session]", "end a session, named by its id or task, and all that it started")
    .option("--all", "end every session on this computer, and pause its queue")
    .option(...JSON_OPTION)
    .action(async (session, options) => (await import("../sessions.ts")).stop(session, options));

  program
    .command("requests")
    .description("show what waits for your yes or no")
    .option("--watch", "stay, and show each request as it comes")
    .option(...JSON_OPTION)
    .action(async (options) => (await import("../requests.ts")).listRequests(options));

  ownerCommand(program, "allow <id>", "allow a waiting request, named by the start of its id")
    .option(...JSON_OPTION)
    .action(async (id, options) => (await import("../requests.ts")).allow(id, options));

  ownerCommand(program, "deny <id>", "deny a waiting request")
    .option(...JSON_OPTION)
    .action(async (id, options) => (await import("../requests.ts")).deny(id, options));

  program
    .command("mcp")
    .description("serve Handback's tools to one of your own agents, over standard input and output")
    .addHelpText("after", "\nExample:\n  claude mcp add --scope user handback-local -- handback mcp")
    .action(async () => (await import("../mcp.ts")).mcp());
}
