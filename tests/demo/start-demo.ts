// Sets the demo up: the built product in scratch folders, with real Claude Code on the scripted model.
import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Closers } from "../../apps/cloud/src/platform/closers.ts";
import { provideClaudeCode } from "../../infra/demo-claude-code.mjs";
import { makeClaudeCodeHome } from "../support/claude-code.ts";
import { connectAgent } from "../support/mcp-client.ts";
import { startScriptedModel } from "../support/model/scripted-model.ts";
import { outputOf } from "../support/program.ts";
import { makeRepository } from "../support/repository.ts";
import type { Account } from "../support/sign-in.ts";
import { prepareSystem, type System } from "../support/system.ts";
import { endSystem } from "./end-system.ts";
import { sampleFiles } from "./sample-files.ts";
import { ALLOWED, PROJECT, SAMPLES } from "./samples.ts";
import { demoScript } from "./script.ts";
import { serveSignInLink } from "./sign-in-link.ts";

const WATCHABLE_PACE_MS = 1500;
const CONNECT_MS = 60_000;

export interface DemoOptions {
  /** Milliseconds that a script spends on each step of its plan. */
  pace?: number;
  onProgress?(words: string): void;
}

async function pairComputer(system: System, account: Account): Promise<void> {
  await outputOf(system.cloud(["admin", "create-user", account.email], { input: account.password }));
  const code = await outputOf(system.cloud(["admin", "pair-code", account.email]));
  await outputOf(
    system.handback(["pair", "--name", "demo-computer", "--remote-start", "auto", "--", system.url, code]),
  );
  const deadline = Date.now() + CONNECT_MS;
  while ((await system.handback(["status"])).code !== 0) {
    if (Date.now() > deadline) throw new Error(`The demo's relay did not connect.\n${system.output()}`);
    await sleep(100);
  }
}

async function addTasks(system: System, account: Account, folder: string): Promise<void> {
  await outputOf(system.handback(["project", "add", folder, "--key", PROJECT.key, "--name", PROJECT.name]));
  await outputOf(system.handback(["project", "set", PROJECT.key, "check.test", "node --test"]));
  const token = await outputOf(system.cloud(["admin", "create-token", account.email]));
  const planner = await connectAgent(`${system.url}/api/mcp`, token);
  for (const { task } of Object.values(SAMPLES)) await planner.call("create_task", { project: PROJECT.key, ...task });
  await planner.client.close();
}

/**
 * Needs a build. Nothing is inherited from this process's environment, and no task has been started.
 * `link` signs a browser in and links it, any number of times. `stop` ends everything and removes the folders.
 */
export function startDemo({ pace = WATCHABLE_PACE_MS, onProgress }: DemoOptions = {}) {
  return Closers.guard(async (closers) => {
    const removeAtEnd = (folder: string) =>
      closers.add(async () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
    const program = provideClaudeCode();
    const model = await startScriptedModel();
    closers.add(() => model.close());
    model.script(demoScript(pace));

    const repository = makeRepository(sampleFiles("start"));
    removeAtEnd(repository.folder);
    const claude = makeClaudeCodeHome({
      modelUrl: model.url,
      trustedFolders: [repository.folder],
      allow: ALLOWED,
      claude: { script: `#!/bin/sh\nexec '${program.replaceAll("'", "'\\''")}' "$@"\n` },
    });
    removeAtEnd(claude.home);

    onProgress?.("Starting Handback in a scratch folder…");
    // The dashboard shows the model's name, which must not be a real one's.
    const environment = { ...claude.environment, ANTHROPIC_MODEL: "scripted-demo", CLAUDE_CODE_TMPDIR: claude.home };
    const system = await prepareSystem({ environment });
    removeAtEnd(dirname(system.home));
    closers.add(() => endSystem(system));
    const account = { email: "demo@example.com", password: randomBytes(12).toString("base64url") };
    const signIn = await serveSignInLink(system, account);
    closers.add(async () => signIn.close());
    Object.assign(system.environment, { HANDBACK_URL: signIn.url });
    await system.start();

    onProgress?.("Adding a computer, a sample repository and its tasks…");
    await pairComputer(system, account);
    await addTasks(system, account, repository.folder);
    return { link: signIn.link, account, system, repository, stop: () => closers.close() };
  });
}
