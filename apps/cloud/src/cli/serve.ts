// The two commands that run the server.

import { newSecret } from "../core/accounts/credentials.ts";
import { hasAccounts } from "../core/accounts/sign-up.ts";
import type { FirstRun } from "../core/services.ts";
import type { Config } from "../platform/config/config.ts";
import { directUrl } from "../platform/config/direct-url.ts";
import { createServices } from "../server/create-services.ts";
import { connectComputer, keepRelayRunning, relayEnvironment } from "./local-relay.ts";
import { runServer, serveHttp } from "./run-server.ts";
import { commandLine, type OutputOptions, printResult } from "./terminal.ts";

/** `handback-cloud serve`: the server alone. */
export function serve(config: Config, options: OutputOptions): Promise<void> {
  return runServer(config, async (platform, closers) => {
    closers.add((await serveHttp(platform)).close);
    printResult(options, { url: config.url }, `Handback is serving ${config.url}`);
    if (await hasAccounts(createServices(platform))) return;
    const line = commandLine("admin create-user owner@example.com", config.home);
    process.stderr.write(
      `There is no account yet. To make one, run this with the same variables and your address:\n  ${line}\n`,
    );
  });
}

/** `handback-cloud up`: the server and a relay for this computer, with the link that claims both. */
export function up(config: Config, options: OutputOptions & { relay: boolean }): Promise<void> {
  // Taken now, before Next adds variables of its own.
  const relayEnv = relayEnvironment(config, process.env);
  // A line for each request would bury the link.
  return runServer({ ...config, logLevel: config.logLevel ?? "warn" }, async (platform, closers) => {
    let firstRun: FirstRun | undefined;
    if (!(await hasAccounts(createServices(platform)))) {
      firstRun = { secret: newSecret() };
      if (options.relay) firstRun.connectComputer = (choice) => connectComputer(directUrl(config), relayEnv, choice);
    }
    closers.add((await serveHttp(platform, firstRun)).close);
    if (options.relay) closers.add(keepRelayRunning(relayEnv, platform.log));

    const link = firstRun ? `${config.url}/welcome#${firstRun.secret}` : config.url;
    const invitation = firstRun ? "Open this link to make your account, and keep it to yourself:" : "Open:";
    const text = `\nHandback is running. ${invitation}\n\n  ${link}\n\nIts data is in ${config.home}. Ctrl-C stops it.`;
    printResult(options, { url: link, firstRun: Boolean(firstRun), home: config.home }, text);
  });
}
