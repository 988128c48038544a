// The real, interactive Claude Code follows the scripted model.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { afterEach, beforeEach, expect, test } from "vitest";
import { z } from "zod";
import { type ClaudeCodeOptions, makeClaudeCodeHome } from "../support/claude-code.ts";
import { TOKENS_PER_REPLY } from "../support/model/exchange.ts";
import { type ScriptedModel, startScriptedModel } from "../support/model/scripted-model.ts";
import { makeRepository } from "../support/repository.ts";
import { openTerminal, type TestTerminal } from "../support/terminal.ts";

let model: ScriptedModel;
const terminals: TestTerminal[] = [];

beforeEach(async () => {
  model = await startScriptedModel();
});
afterEach(async () => {
  await Promise.all(terminals.splice(0).map((terminal) => terminal.close()));
  await model.close();
});

function setUp(options: Partial<ClaudeCodeOptions> = {}) {
  const repository = makeRepository();
  const user = makeClaudeCodeHome({ modelUrl: model.url, trustedFolders: [repository.folder], ...options });
  const claude = (...args: string[]) => {
    const place = { cwd: repository.folder, env: user.environment };
    const terminal = openTerminal("/bin/bash", ["-lc", 'exec claude "$@"', "bash", ...args], place);
    terminals.push(terminal);
    return terminal;
  };
  return { ...repository, ...user, claude };
}

async function startGreeter() {
  const server = createServer(async (request, response) => {
    const greeter = new McpServer({ name: "greeter", version: "1.0.0" });
    greeter.registerTool("greet", { description: "Greets.", inputSchema: { name: z.string() } }, ({ name }) => ({
      content: [{ type: "text", text: name ? `Hello, ${name}` : "Name someone." }],
      isError: !name,
    }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await greeter.connect(transport);
    await transport.handleRequest(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
  return { server, config: JSON.stringify({ mcpServers: { greeter: { type: "http", url, alwaysLoad: true } } }) };
}

test("Claude Code calls an MCP tool, edits a file and takes a second message", async ({ onTestFinished }) => {
  const greeter = await startGreeter();
  onTestFinished(() => void greeter.server.close());
  const { claude, folder, git, home, snapshotConfiguration } = setUp();
  const configuration = snapshotConfiguration();
  const runs = model.script(async (agent) => {
    expect(agent.firstMessage).toBe("Write a greeting");
    expect(agent.lastRequest.systemPrompt).toContain("Be brief.");
    const greeting = await agent.callTool("mcp__greeter__greet", { name: "世界" });
    // The first request can leave before the MCP server has connected. A call waits for it.
    expect(agent.lastRequest.tools).toContainEqual(expect.objectContaining({ name: "mcp__greeter__greet" }));
    expect(await agent.callTool("mcp__greeter__greet", { name: "" })).toEqual({ text: "Name someone.", isError: true });
    await agent.callTool("Write", { file_path: join(folder, "greeting.txt"), content: greeting.text });
    await agent.say("The greeting is written.");
    await agent.say(`You said: ${await agent.nextMessage()}`);
  });

  const id = randomUUID();
  const mcpFlags = ["--mcp-config", greeter.config, "--allowedTools", "mcp__greeter"];
  const terminal = claude(...mcpFlags, "--session-id", id, "--append-system-prompt", "Be brief.", "Write a greeting");
  await expect.poll(terminal.screen).toContain("The greeting is written.");
  terminal.submit("Thank you");
  await runs.finished();
  await expect.poll(terminal.screen).toContain("You said: Thank you");
  terminal.submit("/exit");

  expect(await terminal.exited).toBe(0);
  expect(readFileSync(join(folder, "greeting.txt"), "utf8")).toBe("Hello, 世界");
  expect(git("status", "--short")).toBe("?? greeting.txt");
  expect(model.requests).toHaveLength(5);
  expect(snapshotConfiguration()).toEqual(configuration);
  const transcript = join(home, ".claude", "projects", folder.replace(/[^a-z0-9]/gi, "-"), `${id}.jsonl`);
  expect(readFileSync(transcript, "utf8")).toContain(`"output_tokens":${TOKENS_PER_REPLY.output}`);
});

test("two conversations at once each get their own run", async () => {
  const { claude } = setUp();
  const releases = new Map<string, () => void>();
  const runs = model.script(async (agent) => {
    await new Promise<void>((release) => releases.set(agent.firstMessage, release));
    await agent.say(`Finished ${agent.firstMessage}`);
  });
  const first = claude("task one");
  const second = claude("task two");
  await expect.poll(() => releases.size).toBe(2);

  releases.get("task two")?.();
  await expect.poll(second.screen).toContain("Finished task two");
  expect(first.screen()).not.toContain("Finished");
  releases.get("task one")?.();
  await expect.poll(first.screen).toContain("Finished task one");
  await runs.finished(2);
});

test("a resumed conversation goes on with its run", async () => {
  const { claude } = setUp();
  model.script(async (agent) => {
    await agent.say("Paused here.");
    const message = await agent.nextMessage();
    await agent.say(`${agent.firstMessage}, then ${message}`);
  });
  const id = randomUUID();
  const terminal = claude("--session-id", id, "Begin work");
  await expect.poll(terminal.screen).toContain("Paused here.");
  terminal.submit("/exit");
  await terminal.exited;
  await expect.poll(claude("--resume", id, "go on").screen).toContain("Begin work, then go on");
});

test("a script's error reaches the test", async () => {
  const runs = model.script(async () => {
    throw new Error("Not as planned");
  });
  setUp().claude("Begin work");
  await expect(runs.finished()).rejects.toThrow("Not as planned");
});

test("an edit waits at a prompt when the test asks for one", async () => {
  const { claude, folder, git } = setUp({ askBeforeEdits: true });
  model.script(async (agent) => {
    await agent.callTool("Write", { file_path: join(folder, "new.txt"), content: "New" });
  });
  await expect.poll(claude("Begin work").screen).toContain("Do you want to create new.txt?");
  expect(git("status", "--short")).toBe("");
});

test("a folder that is not trusted holds the prompt back", async () => {
  await expect.poll(setUp({ trustedFolders: [] }).claude("Begin work").screen).toContain("Yes, I trust this");
  expect(model.requests).toEqual([]);
});

test("`claude` can be left out or replaced", async () => {
  expect(await setUp({ claude: "missing" }).claude().exited).toBe(127);
  expect(await setUp({ claude: { script: "#!/bin/sh\nexit 3\n" } }).claude().exited).toBe(3);
});

test("the snapshot notices a server that was added and settings that were changed", async () => {
  const { claude, home, snapshotConfiguration } = setUp();
  const original = snapshotConfiguration();
  expect(await claude("mcp", "add", "--transport", "http", "added", model.url).exited).toBe(0);
  const withServer = snapshotConfiguration();
  expect(withServer).not.toEqual(original);
  writeFileSync(join(home, ".claude", "settings.json"), "{}");
  expect(snapshotConfiguration()).not.toEqual(withServer);
});
