// What every browser test stands on: a whole system with a repository and a scripted model, and watched browsers.
import { type BrowserContext, test as base, expect, type Page } from "@playwright/test";
import { type AgentHomeOptions, makeAgentHome } from "../../support/agent-home.ts";
import { type ClaudeCodeHome, type ClaudeCodeOptions, makeClaudeCodeHome } from "../../support/claude-code.ts";
import { type ScriptedModel, startScriptedModel } from "../../support/model/scripted-model.ts";
import { makeRepository, type Repository } from "../../support/repository.ts";
import { prepareSystem, type System, type SystemOptions } from "../../support/system.ts";
import { type SharedServer, startSharedServer } from "./shared-server.ts";
import { claimServer } from "./steps.ts";

export interface World {
  system: System;
  /** Brings a page to the owner's empty Inbox, signed in and linked to the computer. */
  arrive(page: Page): Promise<void>;
  model: ScriptedModel;
  repository: Repository;
  claude: ClaudeCodeHome;
}

interface AgentOptions {
  claudeCode?: Partial<ClaudeCodeOptions>;
  /** Installs these real CLIs, in place of Claude Code alone. */
  agents?: AgentHomeOptions["agents"];
  /** Those CLIs ask before they run a command. */
  permissionPrompts?: boolean;
}

type MakeSystem = (environment: Record<string, string>) => Promise<Pick<World, "system" | "arrive">>;

interface Fixtures {
  /** On the worker's shared server, which saves some ten seconds. Its system's `pid`, `start` and `halt` are the relay's. */
  joinServer(options?: AgentOptions): Promise<World>;
  /** On a server of its own, for a test of the first run, of the server's settings, or of its going away. */
  startWorld(options?: AgentOptions & SystemOptions): Promise<World>;
  makeWorld(options: AgentOptions, makeSystem: MakeSystem): Promise<World>;
  /** A page in a browser that shares nothing with the others. */
  openBrowser(): Promise<Page>;
  /** Any console error, policy violation or uncaught error fails the test, unless it matches a pattern added here. */
  expectedErrors: RegExp[];
  errors: string[];
}

function watch(context: BrowserContext, errors: string[]) {
  context.on("weberror", (event) => errors.push(String(event.error().stack)));
  // Chromium reports each violation of the Content Security Policy on the console.
  context.on("console", (message) => {
    if (message.type() === "error") errors.push(`${message.text()} (${message.location().url})`);
  });
}

export const test = base.extend<Fixtures, { sharedServer: SharedServer }>({
  sharedServer: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const server = await startSharedServer();
      await use(server);
      await server.stop();
    },
    { scope: "worker" },
  ],

  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  expectedErrors: ({}, use) => use([]),

  errors: async ({ context, expectedErrors }, use) => {
    const errors: string[] = [];
    watch(context, errors);
    await use(errors);
    expect(errors.filter((error) => !expectedErrors.some((pattern) => pattern.test(error)))).toEqual([]);
  },

  openBrowser: ({ browser, errors }, use) =>
    use(async () => {
      const context = await browser.newContext();
      watch(context, errors);
      return context.newPage();
    }),

  joinServer: ({ makeWorld, sharedServer }, use) => use((options = {}) => makeWorld(options, sharedServer.addOwner)),

  startWorld: ({ makeWorld }, use) =>
    use((options = {}) =>
      makeWorld(options, async (environment) => {
        const system = await prepareSystem({ ...options, environment: { ...environment, ...options.environment } });
        return { system, arrive: (page) => claimServer(page, system) };
      }),
    ),

  makeWorld: async ({ browser, errors: _watched }, use, testInfo) => {
    const worlds: World[] = [];
    await use(async ({ claudeCode, agents, permissionPrompts }, makeSystem) => {
      const model = await startScriptedModel();
      const repository = makeRepository({ "greeting.txt": "Hello\n" });
      const home = { modelUrl: model.url, trustedFolders: [repository.folder] };
      const claude = agents
        ? makeAgentHome({ ...home, agents, permissionPrompts })
        : makeClaudeCodeHome({ ...home, ...claudeCode });
      const world = { ...(await makeSystem(claude.environment)), model, repository, claude };
      worlds.push(world);
      await world.system.start();
      return world;
    });
    // Pages go first, or they would complain about the server going away.
    await Promise.all(browser.contexts().flatMap((context) => context.pages().map((page) => page.close())));
    for (const { system, model } of worlds) {
      if (testInfo.status !== "passed") console.error(system.output());
      await system.stop();
      await model.close();
    }
  },
});
