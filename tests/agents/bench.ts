// A real keeper, adapter and CLI, with the test in the relay's place.
import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Prompt, PromptAnswer } from "@handback/protocol/sessions/prompts";
import type { Agent, Program } from "@handback/protocol/tasks/vocabulary";
import { createToolServer } from "@handback/protocol/tools/server";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { expect, onTestFailed, onTestFinished } from "vitest";
import { PROGRAM_ADAPTERS, promptHookHandlers } from "../../apps/relay/src/agents/adapters.ts";
import { type SessionLaunch, sessionRequest } from "../../apps/relay/src/agents/spawn-request.ts";
import { requireKeeper, startKeeper } from "../../apps/relay/src/keeper/client.ts";
import type { RelayMethods, ViewerMethods } from "../../apps/relay/src/keeper/contract.ts";
import { relayPaths } from "../../apps/relay/src/store/paths.ts";
import { REPOSITORY_ROOT } from "../../infra/test-programs.mjs";
import { type AgentHomeOptions, makeAgentHome } from "../support/agent-home.ts";
import { startScriptedModel } from "../support/model/scripted-model.ts";
import { makeRepository } from "../support/repository.ts";

/** For a CLI to start, or to end its turn, on a busy computer. */
export const PATIENCE_MILLISECONDS = 60_000;
export const SLOW = { timeout: 4 * PATIENCE_MILLISECONDS };

export async function openBench(agent: Agent, options: Partial<AgentHomeOptions> = {}) {
  const model = await startScriptedModel();
  onTestFinished(() => model.close());
  // Without a resource of its own in the project, Pi would not ask about trust.
  const repository = makeRepository({ ".pi/settings.json": "{}" });
  const { folder } = repository;
  const user = makeAgentHome({ modelUrl: model.url, agents: [agent], trustedFolders: [folder], ...options });
  // So that what a CLI leaves among temporary files is searched, and removed, with the rest.
  const environment = { ...user.environment, TMPDIR: join(user.home, "tmp"), COLORTERM: "truecolor" };
  mkdirSync(environment.TMPDIR);
  const paths = relayPaths(join(user.home, ".handback"));
  const keeper = await startKeeper(paths, join(REPOSITORY_ROOT, "apps/relay/dist/keeper.js"));
  const states = new Map<string, string>();
  const conversations = new Map<string, string>();
  const prompts = new Map<string, Prompt[]>();
  const tools = createMcpHandler(
    () =>
      createToolServer({
        caller: "launched",
        run: async (name) => ({
          text: `${name} was called`,
          data: {
            key: "DATA-1",
            title: "",
            description: "",
            done_when: [],
            attachments: [],
            reply: null,
            comments: [],
            has_earlier_comments: false,
          },
        }),
        onFault: console.error,
      }),
    { maxSubscriptions: 0 },
  );
  keeper.serve<RelayMethods>({
    status: ({ id, status }) =>
      void states.set(
        id,
        status.state === "blocked" ? `${status.kind}` : status.state === "done" ? "idle" : status.state,
      ),
    conversation: ({ id, conversationId }) => void conversations.set(id, conversationId),
    prompts: (told) => void prompts.set(told.id, told.prompts),
    ...promptHookHandlers(() => agent),
    exited: () => {},
    async mcp({ headers, body }) {
      const response = await tools.fetch(new Request("http://127.0.0.1/mcp", { method: "POST", headers, body }));
      return { status: response.status, headers: Object.fromEntries(response.headers), body: await response.text() };
    },
  });
  const { mcpUrl } = await keeper.call("adopt", null);
  const lastScreens: string[] = [];
  onTestFailed(() => console.log(lastScreens.join("\n")));
  onTestFinished(async () => {
    for (const id of await keeper.call("list", null)) {
      lastScreens.push(...(await keeper.call("read", { id, lines: 60 })).lines);
      await keeper.call("stop", { id });
    }
    keeper.close();
  });

  async function launch(given: Partial<SessionLaunch> = {}, program: Program = agent) {
    const id = randomUUID();
    const privateFolder = join(paths.runs, id);
    const request = sessionRequest(paths, {
      id,
      adapter: PROGRAM_ADAPTERS[program],
      executable: join(user.home, ".local", "bin", program),
      folder,
      environment,
      mcpUrl,
      conversationId: randomUUID(),
      conversationName: "DEV-1 Write a greeting",
      userArguments: [],
      ...given,
    });
    await keeper.call("spawn", request);
    const viewer = await requireKeeper(paths);
    viewer.serve<ViewerMethods>({ reset: () => {}, ended: () => viewer.close() });
    await viewer.call("watch", { id });
    const screen = async () => (await keeper.call("read", { id, lines: 200 })).lines.join("\n");
    const patiently = <Value>(read: () => Value) =>
      expect.poll(read, { timeout: PATIENCE_MILLISECONDS, interval: 100 });
    return {
      request,
      privateFolder,
      screen,
      conversationId: () => conversations.get(id),
      reaches: (state: string) => patiently(() => states.get(id)).toBe(state),
      shows: (text: string | RegExp) => patiently(screen).toMatch(text),
      awaitReady: () => keeper.call("awaitReady", { id }),
      send: (text: string, patienceMilliseconds = PATIENCE_MILLISECONDS) =>
        keeper.call("send", { id, text, patienceMilliseconds }),
      /** By the CLI's own route, without keys. */
      deliver: (text: string, messageId: string = randomUUID()) =>
        PROGRAM_ADAPTERS[program].deliverMessage({
          ...{ id, messageId, text, keeper, privateFolder },
          conversationId: conversations.get(id),
          signal: AbortSignal.timeout(PATIENCE_MILLISECONDS),
        }),
      heldPrompts: () => prompts.get(id) ?? [],
      answerPrompt: (promptId: string, answer: PromptAnswer) => keeper.call("answerPrompt", { id, promptId, answer }),
      /** As a person would. */
      press: (text: string) => viewer.call("type", { text }),
      endTurn: () => keeper.call("endTurn", { id }),
      interrupt: () => keeper.call("interrupt", { id }),
      stop: () => keeper.call("stop", { id }),
    };
  }

  return { model, repository, folder, user, context: { folder, environment }, mcpUrl, launch };
}
