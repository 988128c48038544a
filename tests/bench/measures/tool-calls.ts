// How many `get_task` calls the hosted MCP server answers a second, beside the SDK with a tool that does nothing.
// Sixteen callers on kept-alive connections read 20 tasks in a project of 1,020, and check each answer. The SDK runs on
// `node:http` without authentication. The two take turns of 1,000 calls, and the figure is the median of three turns
// after two to warm up. The server caches neither the token nor the task.
import assert from "node:assert/strict";
import { once } from "node:events";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  PROTOCOL_VERSION_META_KEY,
} from "@modelcontextprotocol/server";
import type { TestAgent } from "../../support/mcp-client.ts";
import { startProgram } from "../../support/program.ts";
import { seedTasks } from "../../support/seed-tasks.ts";
import { type Figure, type Measure, percentile } from "../measure.ts";
import { processorMilliseconds } from "../processes.ts";
import { takeTurns } from "../sides/all-sides.ts";
import { startServer } from "../sides/server.ts";
import { startService } from "../sides/service.ts";

const CALLERS = 16;
const MODERN = "2026-07-28";
/** The SDK answers the older one with an event stream, and the newer with plain JSON. */
const PROTOCOLS = ["2025-11-25", MODERN];
const ENVELOPE = {
  [PROTOCOL_VERSION_META_KEY]: MODERN,
  [CLIENT_INFO_META_KEY]: { name: "bench", version: "1" },
  [CLIENT_CAPABILITIES_META_KEY]: {},
};

interface Endpoint {
  url: string;
  /** What the answer about this task has to hold. */
  expected(task: string): string;
}

/** Has a description, a Done when list, a dependency, an assignee and a report, so that every part of it is read. */
async function makeFullTask(agent: TestAgent, index: number): Promise<string> {
  const made = await agent.call("create_task", {
    project: "BENCH",
    title: "Be read often",
    description: "The export drops its last row when the file has no final line end. ".repeat(8),
    done_when: ["The last row is there", "A test shows it"],
    waits_for: [`BENCH-${10 * index + 3}`],
    assignee: "me",
  });
  const [task] = /BENCH-\d+/.exec(made);
  await agent.call("start_task", { task });
  const criteria = ["1", "2"].map((item) => ({ item, verdict: "met" }));
  await agent.call("finish_task", { task, summary: `Finished ${task}.`, criteria });
  return task;
}

/** An SDK client would take more of the processor than either server. */
function makeCaller(connections: Agent, token: string, protocol: string) {
  const headers = {
    authorization: `Bearer ${token}`,
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "mcp-protocol-version": protocol,
    "mcp-method": "tools/call",
    "mcp-name": "get_task",
  };
  return async ({ url, expected }: Endpoint, task: string): Promise<void> => {
    const params = { name: "get_task", arguments: { task }, _meta: protocol === MODERN ? ENVELOPE : undefined };
    const sent = request(url, { method: "POST", agent: connections, headers });
    const [response] = await once(
      sent.end(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params })),
      "response",
    );
    const answer = await text(response);
    assert(answer.includes(expected(task)), answer);
  };
}

/** Gives the calls a second. */
async function load(calls: number, call: (index: number) => Promise<void>): Promise<number> {
  let begun = 0;
  const began = performance.now();
  await Promise.all(
    Array.from({ length: CALLERS }, async () => {
      while (begun < calls) await call(begun++);
    }),
  );
  return (1000 * calls) / (performance.now() - began);
}

export const toolCalls: Measure = async ({ size, closers }) => {
  const service = await startService(closers);
  const { system, agent, token, workspaceId } = await startServer(closers, service.environment);
  await agent.call("create_project", { name: "Bench", key: "BENCH" });
  await seedTasks(service.superuserUrl, { workspaceId, project: "BENCH", amount: 1000 });
  const tasks: string[] = [];
  while (tasks.length < size(20, 2)) tasks.push(await makeFullTask(agent, tasks.length));

  const bare = startProgram(process.execPath, [join(import.meta.dirname, "../sides/bare-sdk.mjs")], { env: {} });
  closers.add(() => bare.child.kill());
  const endpoints: Record<string, Endpoint> = {
    handback: { url: `http://127.0.0.1:${system.port}/api/mcp`, expected: (task) => `Finished ${task}.` },
    bare: { url: (await bare.waitFor(/http\S+\n/))[0].trim(), expected: () => "Nothing" },
  };
  const connections = new Agent({ keepAlive: true, timeout: 60_000 });
  closers.add(() => connections.destroy());

  const calls = size(1000, 100);
  const rounds = size({ warmUp: 2, count: 3 }, { warmUp: 0, count: 1 });
  const figures: Figure[] = [];
  for (const protocol of PROTOCOLS) {
    const call = makeCaller(connections, token, protocol);
    const rates = await takeTurns(endpoints, rounds, (endpoint) =>
      load(calls, (index) => call(endpoint, tasks[index % tasks.length])),
    );
    figures.push({
      name: `Hosted \`get_task\`, MCP ${protocol}`,
      unit: "calls/s",
      handback: percentile(rates.handback, 50),
      peer: { name: "Bare SDK", value: percentile(rates.bare, 50) },
      target: { of: "ratio", atLeast: 0.25 },
    });
  }

  const parts = Object.entries({ server: [system.pid()], Postgres: service.postgresProcesses() });
  const before = parts.map(([, processes]) => processorMilliseconds(processes));
  const call = makeCaller(connections, token, MODERN);
  await load(calls, (index) => call(endpoints.handback, tasks[index % tasks.length]));
  const costs = parts.map(([part, processes], index) => ({
    name: `Processor for each \`get_task\`: ${part}`,
    unit: "ms",
    handback: (processorMilliseconds(processes) - before[index]) / calls,
  }));
  return [...figures, ...costs];
};
