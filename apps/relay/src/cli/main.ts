#!/usr/bin/env node
/** The `handback` program. Each command's code is loaded when it runs, so that the others cost it no time. */
import { Command } from "commander";
import { VERSION } from "../installation.ts";
import { messageOf } from "../printable.ts";
import { addComputerCommands } from "./commands/computer.ts";
import { addProjectCommands } from "./commands/projects.ts";
import { addQueueCommands } from "./commands/queue.ts";
import { addReviewCommands } from "./commands/review.ts";
import { addSessionCommands } from "./commands/sessions.ts";
import { addTaskCommands } from "./commands/tasks.ts";
import { warn } from "./context.ts";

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

addComputerCommands(program);
addProjectCommands(program);
addTaskCommands(program);
addQueueCommands(program);
addSessionCommands(program);
addReviewCommands(program);

// Nobody reading, as after `| head`, is no fault.
process.stdout.on("error", () => undefined);

program.parseAsync().catch((error: unknown) => {
  warn(messageOf(error));
  process.exit(1);
});
