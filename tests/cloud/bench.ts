// One cloud, user and computer for a file's tests, a project for each test, and every kind of caller behind one interface.
import { randomUUID } from "node:crypto";
import { TOOLS } from "@handback/protocol/tools/catalogue";
import { afterAll, beforeAll, beforeEach, expect } from "vitest";
import { getTaskDetail } from "../../apps/cloud/src/core/tasks/get-task-detail.ts";
import { startTestCloud, type TestCloud, type TestUser } from "../support/cloud.ts";
import { launchOnWire, pairWireComputer, type WireComputer, type WireLink } from "../support/wire.ts";

export const MINUTE = 60_000;

/** Left out: what changes with any call or by itself, namely a token's last use, when an agent was last heard, the outbox's counter, rates and pulses. */
const EVERY_ROW = `
  SELECT tablename, query_to_xml(format(
    'SELECT to_jsonb(t) - ''last_used_at'' - ''heard_at'' - ''outbox_sequence'' - ''outbox_refusals'' AS row FROM %I t ORDER BY 1', tablename), true, true, '')::text AS rows
  FROM pg_tables WHERE schemaname = 'public' AND tablename NOT IN ('gateways', 'pages', 'throttles') ORDER BY 1`;

export async function withoutChange<Result>(cloud: TestCloud, act: () => Promise<Result>): Promise<Result> {
  const before = await cloud.sql(EVERY_ROW);
  const result = await act();
  expect(await cloud.sql(EVERY_ROW)).toEqual(before);
  return result;
}

function callerOf(cloud: TestCloud, attempt) {
  return {
    attempt,
    async call(tool: string, input: object = {}): Promise<string> {
      const { text, isError } = await attempt(tool, input);
      expect(isError, text).toBe(false);
      return text;
    },
    /** Expects a refusal in these words, which leaves every table as it was. */
    async refuses(tool: string, input: object, words: string | RegExp) {
      const { text, isError } = await withoutChange(cloud, () => attempt(tool, input));
      expect(isError, text).toBe(true);
      expect(text).toMatch(words);
    },
  };
}

function asResult({ ok, value, message }) {
  return { isError: !ok, text: ok ? (value.text ?? value) : message, request: value?.request };
}

export function useBench() {
  let projects = 0;
  const bench = {
    cloud: null as TestCloud,
    user: null as TestUser,
    computer: null as WireComputer,
    link: null as WireLink,
    hosted: null as ReturnType<typeof callerOf>,
    local: null as ReturnType<typeof callerOf>,
    project: "",
    detail: (task: string) => getTaskDetail(bench.user.ctx, task),
    /** The task's status, then its sessions' states, newest first. */
    async states(key: string) {
      const { task, sessions } = await bench.detail(key);
      return [task.status, ...sessions.map((session) => session.state)];
    },
    async addProject() {
      const key = `P${++projects}`;
      await bench.local.call("create_project", { name: `Project ${key}`, key });
      return key;
    },
    async addTask(fields: object = {}) {
      const text = await bench.local.call("create_task", { project: bench.project, title: "A task", ...fields });
      return /\w+-\d+/.exec(text)[0];
    },
    /** Starts a session outside Handback, and gives its id. */
    async takeUp(task: string) {
      return /session is (\w{8})/.exec(await bench.local.call("start_task", { task }))[1];
    },
    speakFor(caller: object, link = bench.link) {
      return callerOf(bench.cloud, async (tool, input, images?) => {
        const call = { caller, tool, arguments: input, images };
        const isQueued = !("local" in caller) && TOOLS[tool]?.queued;
        return asResult(
          await (isQueued ? link.tell({ type: "tool", ...call, late: false }) : link.call("call_tool", call)),
        );
      });
    },
    async launch(task: string, link = bench.link) {
      const launched = await launchOnWire(link, task);
      return { ...launched, ...bench.speakFor(launched.caller, link), session: launched.run.sessionId.slice(0, 8) };
    },
    /** Claims the run that carries a reply, as a relay does once the send-back is allowed. */
    async sendBack(first, reply: object) {
      const [report] = (await bench.detail(first.start.task.key)).reports;
      const sendBack = { sessionId: first.run.sessionId, reportId: report.id, reply };
      const answer = await bench.link.call("claim_run", { ...first.claim, commandId: randomUUID(), sendBack });
      return {
        answer,
        run: answer.value,
        ...bench.speakFor({ ...answer.value, brief: { ...first.start.task, reply } }),
      };
    },
  };

  beforeAll(async () => {
    bench.cloud = await startTestCloud();
    bench.user = await bench.cloud.addUser();
    bench.computer = await pairWireComputer(bench.cloud, bench.user);
    bench.link = await bench.computer.connect();
    bench.hosted = callerOf(bench.cloud, bench.user.agent.attempt);
    bench.local = bench.speakFor({ local: true });
  });
  beforeEach(async () => {
    bench.project = await bench.addProject();
  });
  afterAll(() => bench.cloud.close());
  return bench;
}

/** A 1×1 picture of each type that is taken. */
export const IMAGES = {
  png: Buffer.from(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
    "base64",
  ),
  gif: Buffer.from("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7", "base64"),
  webp: Buffer.from("UklGRiIAAABXRUJQVlA4IBYAAAAwAQCdASoBAAEADsD+JaQAA3AAAAAA", "base64"),
  jpeg: Buffer.from(
    "/9j/4AAQSkZJRgABAQEASABIAAD/2wBDAP//////////////////////////////////////////////////////////////////////////////////////wgALCAABAAEBAREA/8QAFBABAAAAAAAAAAAAAAAAAAAAAP/aAAgBAQABPxA=",
    "base64",
  ),
};

/** A run of the one check `test`, as a relay tells of it. */
export function runOf(result: string, more: object = {}) {
  const checks = [{ name: "test", result }];
  return { id: randomUUID(), tree: null, startedAt: 0, checks, isStale: false, rounds: 0, isMending: false, ...more };
}
