/** The commands that pair this computer, run its relay and hold its settings. */
import { type Command, Option } from "commander";
import { JSON_OPTION, ownerCommand, wholeNumber } from "./declare.ts";

const FORCE_OPTION = ["--force", "go ahead even though reports are still queued for the server"] as const;

/** About a screenful. */
const DEFAULT_LINES = 50;

export function addComputerCommands(program: Command): void {
  ownerCommand(program, "pair <url> <code>", "join the account that made the pairing code")
    .option("--name <name>", "what to call this computer (default: its host name)")
    .option("--remote-start <value>", "what to do with a start from another device: refuse, ask or auto")
    .option("--two-factor <value>", "the weakest proof to take from another device: off, code or passkey")
    .option(...FORCE_OPTION)
    .option(...JSON_OPTION)
    .action(async (url, code, options) => (await import("../pair.ts")).pair(url, code, options));

  ownerCommand(program, "unpair", "leave the account; running agents go on")
    .option(...FORCE_OPTION)
    .option(...JSON_OPTION)
    .action(async (options) => (await import("../pair.ts")).unpair(options));

  program
    .command("run")
    .description("run the relay in the foreground")
    .action(async () => (await import("../run.ts")).run());

  program
    .command("status")
    .description("show the relay's state; succeeds only while it is connected")
    .option(...JSON_OPTION)
    .action(async (options) => (await import("../status.ts")).status(options));

  ownerCommand(program, "open", "open the dashboard and link that browser to this computer")
    .option("--no-browser", "only print the address")
    .option(...JSON_OPTION)
    .action(async (options) => (await import("../keys.ts")).open(options));

  const keys = program.command("keys").description("list, accept and remove the keys that count on this computer");
  keys
    .command("list", { isDefault: true })
    .description("list linked browsers, authenticators and passkeys")
    .option(...JSON_OPTION)
    .action(async (options) => (await import("../keys.ts")).listKeys(options));
  ownerCommand(keys, "accept <id>", "let one of the account's passkeys or authenticators count here")
    .option("--two-factor <value>", "then also change that setting: off, code or passkey")
    .action(async (id, options) => (await import("../keys.ts")).acceptKey(id, options));
  ownerCommand(keys, "remove <id>", "unlink a browser, or stop taking a passkey or an authenticator").action(
    async (id) => (await import("../keys.ts")).removeKey(id),
  );

  const config = program.command("config").description("read and change this computer's settings");
  config
    .command("list")
    .description("show every setting")
    .option(...JSON_OPTION)
    .action(async (options) => (await import("../config.ts")).listSettings(options));
  config
    .command("get <key>")
    .description("print one setting")
    .option(...JSON_OPTION)
    .action(async (key, options) => (await import("../config.ts")).getSetting(key, options));
  ownerCommand(config, "set <key> <value>", "change a setting; an empty value restores its default")
    .allowUnknownOption()
    .addHelpText("after", `\nExample:\n  handback config set agents.claude.args '["--model", "opus"]'`)
    .action(async (key, value) => (await import("../config.ts")).setSetting(key, value));

  const service = program.command("service").description("run the relay at login, as you");
  ownerCommand(service, "install", "start the relay now and at each login; run it again after an upgrade")
    .option(...JSON_OPTION)
    .action(async (options) => (await import("../service.ts")).installService(options));
  ownerCommand(service, "uninstall", "stop the service and remove it; agents, settings and the pairing stay")
    .option(...JSON_OPTION)
    .action(async (options) => (await import("../service.ts")).uninstallService(options));
  service
    .command("run", { hidden: true })
    .option("--parent <pid>", "exit when this process has ended", wholeNumber)
    .action(async (options) => (await import("../service.ts")).runService(options));

  program
    .command("doctor")
    .description("check the link, clock, git, agents and projects; fails if something is broken")
    .option(...JSON_OPTION)
    .action(async (options) => (await import("../doctor.ts")).doctor(options));

  program
    .command("logs")
    .description("print the end of the relay's log")
    .option("-n, --lines <count>", "how many lines", wholeNumber, DEFAULT_LINES)
    .option("-f, --follow", "keep printing until Ctrl-C")
    .option("--keeper", "print the log of the process that holds the terminals instead")
    .addOption(new Option(...JSON_OPTION).conflicts("follow"))
    .addHelpText("after", "\nExample:\n  handback logs --lines 200 --follow")
    .action(async (options) => (await import("../logs.ts")).logs(options));
}
