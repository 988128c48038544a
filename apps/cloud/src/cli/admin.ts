// The operator's short commands. They work on the database, beside a running server or without one.
import { parseInput } from "@handback/protocol/input";
import { createAgentToken } from "../core/accounts/agent-tokens.ts";
import { resetTwoFactor } from "../core/accounts/authenticators.ts";
import { passwordReset, resetPassword } from "../core/accounts/change-password.ts";
import { createAccount, newAccount } from "../core/accounts/create-account.ts";
import { operatorContext } from "../core/accounts/operator.ts";
import { createPairingCode } from "../core/computers/pairing.ts";
import type { Services } from "../core/services.ts";
import { openAdminPlatform } from "../platform/admin-platform.ts";
import type { Config } from "../platform/config/config.ts";
import { createLogger } from "../platform/monitoring/log.ts";
import { openStorage } from "../platform/storage.ts";
import { createServices } from "../server/create-services.ts";
import { type OutputOptions, printResult, readPassword } from "./terminal.ts";

export async function migrateDatabase(config: Config, options: OutputOptions): Promise<void> {
  const { migrated, close } = await openStorage(config, "admin", createLogger());
  await close();
  const lines = [...migrated.map((name) => `Applied ${name}.`), "The database is up to date."];
  printResult(options, { applied: migrated }, lines.join("\n"));
}

export async function createUser(config: Config, email: string, options: OutputOptions): Promise<void> {
  const input = parseInput(newAccount, { email, password: await readPassword() });
  const account = await withServices(config, (services) => createAccount(services, input));
  printResult(options, account, `Made an account for ${account.email}.`);
}

export async function createToken(config: Config, email: string, options: OutputOptions): Promise<void> {
  const token = await withServices(config, async (services) =>
    createAgentToken(await operatorContext(services, email), { name: "Command line" }),
  );
  printResult(options, { token }, token);
}

export async function createPairCode(config: Config, email: string, options: OutputOptions): Promise<void> {
  const pairing = await withServices(config, async (services) =>
    createPairingCode(await operatorContext(services, email)),
  );
  printResult(options, pairing, pairing.code);
}

export async function resetUserPassword(config: Config, email: string, options: OutputOptions): Promise<void> {
  const input = parseInput(passwordReset, { password: await readPassword() });
  await withServices(config, async (services) => resetPassword(await operatorContext(services, email), input));
  printResult(options, { reset: "password" }, "Set the new password and ended their sign-ins.");
}

export async function resetUserTwoFactor(config: Config, email: string, options: OutputOptions): Promise<void> {
  await withServices(config, async (services) => resetTwoFactor(await operatorContext(services, email)));
  const next = "Once they add a passkey or an authenticator, each computer has to accept it with `handback keys`.";
  printResult(options, { reset: "two-factor" }, `Turned two-factor off and ended their sign-ins. ${next}`);
}

async function withServices<Result>(config: Config, use: (services: Services) => Promise<Result>): Promise<Result> {
  const platform = await openAdminPlatform(config, createLogger());
  try {
    return await use(createServices(platform));
  } finally {
    await platform.close();
  }
}
