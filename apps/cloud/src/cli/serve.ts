// `handback-cloud serve`: the server alone.
import { hasAccounts } from "../core/accounts/sign-up.ts";
import type { Config } from "../platform/config/config.ts";
import { createServices } from "../server/create-services.ts";
import { runServer } from "./run-server.ts";
import { serveHttp } from "./serve-http.ts";
import { commandLine, type OutputOptions, printResult } from "./terminal.ts";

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
