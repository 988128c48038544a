#!/usr/bin/env node
// The `handback-cloud` program. Each command loads its code when it runs, so that --help is instant.
import { Command as Program } from "commander";
import manifest from "../../../../package.json" with { type: "json" };
import { parseConfig } from "../platform/config/config.ts";

const HELP = `
Examples:
  handback-cloud up
  PORT=8080 handback-cloud up --no-relay
  DATABASE_URL=postgresql://… REDIS_URL=redis://… handback-cloud serve
  handback-cloud admin pair-code owner@example.com
  handback-cloud backup handback.backup

Variables:
  HANDBACK_HOME            the data folder
  HOST, PORT               where to listen (127.0.0.1, 4747)
  HANDBACK_URL             the address that people use (http://localhost:PORT)
  HANDBACK_SECRET          the source of every key (generated into the data folder)
  HANDBACK_SIGNUP          invite (the default) or open
  SMTP_URL, SMTP_FROM      where mail goes, and its sender (else none is sent)
  DATABASE_URL, REDIS_URL  your own services (else private ones are started)
  S3_URL                   a bucket for images (else the data folder)
  HANDBACK_TRUSTED_PROXIES proxies whose X-Forwarded-For is believed (none)
  HANDBACK_METRICS_PORT    where Prometheus finds /metrics (off)`;

const PASSPHRASE = "\nThe passphrase is asked for in a terminal, or is the first line of standard input.\n";

const example = (line: string): string => `\nExample:\n  ${line}`;
const config = (): ReturnType<typeof parseConfig> => parseConfig(process.env);

const program = new Program("handback-cloud")
  .description("Handback's server: the dashboard, hosted MCP, and the gateway that computers dial.")
  .version(manifest.version)
  .addHelpText("after", HELP);

program
  .command("up")
  .description("run everything on this machine, with a relay for this computer, and print the link")
  .option("--no-relay", "leave this computer out")
  .option("--json", "print the link as JSON")
  .addHelpText("after", example("PORT=8080 handback-cloud up"))
  .action(async (options) => (await import("./serve.ts")).up(config(), options));

program
  .command("serve")
  .description("run the server alone")
  .option("--json", "print the address as JSON")
  .addHelpText("after", example("DATABASE_URL=postgresql://… REDIS_URL=redis://… handback-cloud serve"))
  .action(async (options) => (await import("./serve.ts")).serve(config(), options));

program
  .command("migrate")
  .description("bring the database up to date; safe when several run at once")
  .option("--json", "print the applied migrations as JSON")
  .addHelpText("after", example("DATABASE_URL=postgresql://… handback-cloud migrate"))
  .action(async (options) => (await import("./admin.ts")).migrateDatabase(config(), options));

program
  .command("backup <file>")
  .description("write the database, images and keys to one encrypted file, beside a running server or without one")
  .option("--skip-missing-images", "go on where an image's file is lost")
  .option("--json", "print what was written as JSON")
  .addHelpText("after", PASSPHRASE + example("handback-cloud backup handback.backup < passphrase.txt"))
  .action(async (file, options) => (await import("./backup.ts")).backup(config(), file, options));

program
  .command("restore <file>")
  .description("fill an empty server that is not running from a backup; voids sign-ins, tokens and waiting commands")
  .option("--json", "print what was restored as JSON")
  .addHelpText("after", PASSPHRASE + example("handback-cloud restore handback.backup < passphrase.txt"))
  .action(async (file, options) => (await import("./backup.ts")).restore(config(), file, options));

const admin = program
  .command("admin")
  .description("manage accounts, beside a running server or without one")
  .addHelpText("after", example("handback-cloud admin create-token owner@example.com"));

admin
  .command("create-user <email>")
  .description("make an account, with the password from standard input")
  .option("--json", "print the account as JSON")
  .addHelpText("after", example("handback-cloud admin create-user owner@example.com < password.txt"))
  .action(async (email, options) => (await import("./admin.ts")).createUser(config(), email, options));

admin
  .command("create-token <email>")
  .description("print a hosted-MCP token for their personal workspace")
  .option("--json", "print the token as JSON")
  .addHelpText("after", example("handback-cloud admin create-token owner@example.com"))
  .action(async (email, options) => (await import("./admin.ts")).createToken(config(), email, options));

admin
  .command("pair-code <email>")
  .description("print a single-use code that pairs a computer with their account")
  .option("--json", "print the code as JSON")
  .addHelpText("after", example("handback-cloud admin pair-code owner@example.com"))
  .action(async (email, options) => (await import("./admin.ts")).createPairCode(config(), email, options));

admin
  .command("reset-password <email>")
  .description("set a new password from standard input, and end their sign-ins")
  .option("--json", "print the result as JSON")
  .addHelpText("after", example("handback-cloud admin reset-password owner@example.com < password.txt"))
  .action(async (email, options) => (await import("./admin.ts")).resetUserPassword(config(), email, options));

admin
  .command("reset-two-factor <email>")
  .description("remove their passkeys, authenticators and recovery codes, and end their sign-ins")
  .option("--json", "print the result as JSON")
  .addHelpText("after", example("handback-cloud admin reset-two-factor owner@example.com"))
  .action(async (email, options) => (await import("./admin.ts")).resetUserTwoFactor(config(), email, options));

admin
  .command("list-users")
  .description("list the accounts, and which are inviters or disabled")
  .option("--json", "print the accounts as JSON")
  .addHelpText("after", example("handback-cloud admin list-users"))
  .action(async (options) => (await import("./admin.ts")).printUsers(config(), options));

admin
  .command("add-inviter <email>")
  .description("let their invitations make accounts, as the first account's do")
  .option("--json", "print the result as JSON")
  .addHelpText("after", example("handback-cloud admin add-inviter lead@example.com"))
  .action(async (email, options) => (await import("./admin.ts")).setUserInviter(config(), email, true, options));

admin
  .command("remove-inviter <email>")
  .description("let their invitations, old and new, work only for existing accounts")
  .option("--json", "print the result as JSON")
  .addHelpText("after", example("handback-cloud admin remove-inviter lead@example.com"))
  .action(async (email, options) => (await import("./admin.ts")).setUserInviter(config(), email, false, options));

admin
  .command("disable-user <email>")
  .description("end their sign-ins, tokens and computers' links, and keep them out")
  .option("--json", "print the result as JSON")
  .addHelpText("after", example("handback-cloud admin disable-user mate@example.com"))
  .action(async (email, options) => (await import("./admin.ts")).disableUser(config(), email, options));

admin
  .command("enable-user <email>")
  .description("let a disabled account sign in, and its computers connect, again")
  .option("--json", "print the result as JSON")
  .addHelpText("after", example("handback-cloud admin enable-user mate@example.com"))
  .action(async (email, options) => (await import("./admin.ts")).enableUser(config(), email, options));

admin
  .command("delete-user <email>")
  .description("delete their account for good, with the workspaces that only they are in")
  .option("--json", "print the result as JSON")
  .addHelpText("after", example("handback-cloud admin delete-user mate@example.com"))
  .action(async (email, options) => (await import("./admin.ts")).deleteUser(config(), email, options));

admin
  .command("set-email <email> <new-email>")
  .description("change their address, or confirm the one that they chose")
  .option("--json", "print the result as JSON")
  .addHelpText("after", example("handback-cloud admin set-email old@example.com new@example.com"))
  .action(async (email, newEmail, options) =>
    (await import("./admin.ts")).setUserEmail(config(), email, newEmail, options),
  );

try {
  await program.parseAsync();
} catch (error) {
  process.stderr.write(`${error instanceof Error ? error.message : error}\n`);
  process.exitCode = 1;
}
// A library's forgotten timer must not keep a finished command alive. Output is flushed first.
process.stdout.write("", () => process.stderr.write("", () => process.exit()));
