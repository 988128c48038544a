/** Registers the commands that keep a relay running and find out why it is not. */
import { type Command, InvalidArgumentError, Option } from "commander";
import { JSON_OPTION, ownerCommand } from "./command-parts.ts";

/** About a screenful. */
const DEFAULT_LINES = 50;

function wholeNumber(typed: string): number {
  if (!/^\d+$/.test(typed.trim())) throw new InvalidArgumentError("Give a whole number.");
  return Number(typed);
}

export function addUpkeepCommands(program: Command): void {
  const service = program.command("service").description("run the relay at login, as you");
  ownerCommand(service, "install", "start the relay now and at each login; run it again after an upgrade")
    .option(...JSON_OPTION)
    .action(async (options) => (await import("./service-commands.ts")).installService(options));
  ownerCommand(service, "uninstall", "stop the service and remove it; agents, settings and the pairing stay")
    .option(...JSON_OPTION)
    .action(async (options) => (await import("./service-commands.ts")).uninstallService(options));
  service
    .command("run", { hidden: true })
    .option("--parent <pid>", "leave when this process has", wholeNumber)
    .action(async (options) => (await import("./service-commands.ts")).runService(options));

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
}
