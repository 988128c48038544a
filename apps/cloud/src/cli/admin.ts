// The operator's short commands. They work on the database, beside a running server or without one.
import { parseInput } from "@handback/protocol/input";
import { createAgentToken } from "../core/accounts/agent-tokens.ts";
import { resetTwoFactor } from "../core/accounts/authenticators.ts";
import { newAddress, setAddress } from "../core/accounts/change-address.ts";
import { passwordReset, resetPassword } from "../core/accounts/change-password.ts";
import { createAccount, newAccount } from "../core/accounts/create-account.ts";
import { deleteAsOperator } from "../core/accounts/delete-account.ts";
import { setDisabled } from "../core/accounts/disable-account.ts";
import { type ListedUser, listUsers, operatorContext, setInviter } from "../core/accounts/operator.ts";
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

function describeUser({ email, name, unconfirmedEmail, isInviter, isDisabled }: ListedUser, width: number): string {
  const marks = [
    isInviter && "inviter",
    isDisabled && "disabled",
    unconfirmedEmail && `unconfirmed address ${unconfirmedEmail}`,
  ];
  // The name is the person's own text, so it comes last and in quotes.
  return [email.padEnd(width), ...marks.filter(Boolean).map((mark) => `[${mark}]`), JSON.stringify(name)].join("  ");
}

export async function printUsers(config: Config, options: OutputOptions): Promise<void> {
  const users = await withServices(config, listUsers);
  const width = users.reduce((widest, { email }) => Math.max(widest, email.length), 0);
  const lines = users.map((user) => describeUser(user, width));
  printResult(options, { users }, lines.join("\n") || "There are no accounts. Make one with create-user.");
}

export async function disableUser(config: Config, email: string, options: OutputOptions): Promise<void> {
  await withServices(config, async (services) => setDisabled(await operatorContext(services, email), true));
  const ended = "Their sign-ins, tokens and invitations have ended, and their computers cannot connect.";
  printResult(options, { isDisabled: true }, `The account is disabled. ${ended}`);
}

export async function enableUser(config: Config, email: string, options: OutputOptions): Promise<void> {
  await withServices(config, async (services) => setDisabled(await operatorContext(services, email), false));
  const next = "They can sign in, and their computers connect again within five minutes.";
  printResult(options, { isDisabled: false }, `The account is enabled. ${next}`);
}

export async function deleteUser(config: Config, email: string, options: OutputOptions): Promise<void> {
  const deletedWorkspaces = await withServices(config, async (services) =>
    deleteAsOperator(await operatorContext(services, email)),
  );
  const names = deletedWorkspaces.map((name) => JSON.stringify(name)).join(", ");
  printResult(
    options,
    { deletedWorkspaces },
    `Deleted the account, and the workspaces that only they were in: ${names}.`,
  );
}

export async function setUserEmail(
  config: Config,
  email: string,
  newEmail: string,
  options: OutputOptions,
): Promise<void> {
  const input = parseInput(newAddress, { email: newEmail });
  await withServices(config, async (services) => setAddress(await operatorContext(services, email), input));
  printResult(options, input, `Their address is now ${input.email}.`);
}

export async function setUserInviter(
  config: Config,
  email: string,
  isInviter: boolean,
  options: OutputOptions,
): Promise<void> {
  await withServices(config, async (services) => setInviter(await operatorContext(services, email), isInviter));
  const text = isInviter
    ? "They are an inviter: their invitations can make accounts."
    : "They are no inviter: unless HANDBACK_SIGNUP is open, their invitations work only for existing accounts.";
  printResult(options, { isInviter }, text);
}

async function withServices<Result>(config: Config, use: (services: Services) => Promise<Result>): Promise<Result> {
  const platform = await openAdminPlatform(config, createLogger());
  try {
    return await use(createServices(platform));
  } finally {
    await platform.close();
  }
}
