// Images, questions, sending work back and requests, for agents on a computer with a real relay.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { listRequests } from "../../apps/cloud/src/core/commands/requests.ts";
import { answerQuestion } from "../../apps/cloud/src/core/sessions/questions.ts";
import { getTaskDetail } from "../../apps/cloud/src/core/tasks/get-task-detail.ts";
import { startTestCloud } from "../support/cloud.ts";
import { OPENER } from "../support/desktop.ts";
import { startProgram } from "../support/program.ts";
import { openPage } from "../support/wire.ts";
import { openWorkbench, PNG } from "./workbench.ts";

const TASK = { task: "DEV-1" };
const cloud = await startTestCloud();
afterAll(() => cloud.close());

async function launch() {
  const bench = await openWorkbench(cloud);
  await bench.addTask();
  const { session } = await bench.json("start", "DEV-1");
  const agent = await bench.launchedAgent();
  await agent.call("start_task", TASK);
  const rows = (table: string) =>
    cloud.sql(`SELECT * FROM ${table} WHERE workspace_id = $1`, [bench.user.ctx.workspaceId]);
  const nextRequest = async () => {
    await expect.poll(() => listRequests(bench.user.ctx)).toHaveLength(1);
    return (await listRequests(bench.user.ctx))[0];
  };
  return { ...bench, session, agent, rows, nextRequest };
}

test("images attached with the server down arrive as they were then, and leave no copy behind", async () => {
  const { agent, folder, line, rows, ...bench } = await launch();
  const shot = join(folder, "shot.png");
  writeFileSync(shot, PNG);
  expect(await agent.call("attach_image", { ...TASK, path: "shot.png", caption: "One" })).toMatch(
    /"One": 1×1 PNG[^\n]*$/,
  );
  const images = [{ path: "shot.png" }, { path: "missing.png" }];
  expect(await agent.refusal("finish_task", { ...TASK, summary: "Done.", images })).toContain(
    `read as ${folder}/missing.png`,
  );
  expect(await rows("reports")).toEqual([]);

  line.set("cut");
  expect(await agent.call("attach_image", { ...TASK, path: shot })).toContain("queued");
  expect(await agent.call("finish_task", { ...TASK, summary: "Done.", images: [images[0]] })).toContain("3 images");
  writeFileSync(shot, "no longer an image");
  await bench.killRelay();
  for (const words of [["unpair"], ["pair", line.url, "CODE"]]) {
    expect(await bench.run(...words)).toMatchObject({ code: 1, stderr: expect.stringContaining("2 reports") });
  }
  line.set("up");
  await bench.startRelay();
  await expect.poll(() => rows("reports")).toHaveLength(1);
  const [report] = await rows("reports");
  await expect.poll(() => rows("images")).toMatchObject(Array(3).fill({ bytes: PNG.length, report_id: report.id }));
  await expect.poll(() => [...bench.stored("images"), ...bench.stored("uploads")]).toEqual([]);
});

test("a report arrives while its images cannot, they follow after a restart, and one past the quota is named", async () => {
  const { agent, folder, ...bench } = await launch();
  const { quotas } = cloud.services.config;
  const quota = quotas.images;
  onTestFinished(() => void Object.assign(quotas, { images: quota }));
  quotas.images = 2 * PNG.length;
  const store = vi.spyOn(cloud.services.files, "put").mockRejectedValue(new Error("The bucket is down."));
  writeFileSync(join(folder, "small.png"), PNG);
  writeFileSync(join(folder, "large.png"), Buffer.concat([PNG], 1024 ** 2));
  const images = ["small", "large", "small"].map((name) => ({ path: `${name}.png` }));
  expect(await agent.call("finish_task", { ...TASK, summary: "Done.", images })).not.toContain("queued");
  const shown = async () => (await getTaskDetail(bench.user.ctx, "DEV-1")).reports[0].images;
  await expect.poll(shown).toMatchObject([{ width: 0 }, { refusal: expect.stringContaining("no room") }, { width: 0 }]);

  await bench.killRelay();
  expect(await bench.run("unpair")).toMatchObject({ code: 1, stderr: expect.stringMatching(/get \d images/) });
  store.mockRestore();
  await bench.startRelay();
  await expect.poll(shown).toMatchObject([{ width: 1 }, { width: 0 }, { width: 1 }]);
});

test("a question outlives the call and the relay, and takes one answer, also over a link that was dead", async () => {
  const { agent, user, withCode, line, rows, ...bench } = await launch();
  const question = "Blue or green?";
  const timeout = new AbortController();
  const dropped = agent.client.callTool(
    { name: "ask_user", arguments: { ...TASK, question } },
    { signal: timeout.signal },
  );
  await expect.poll(() => rows("questions")).toHaveLength(1);
  timeout.abort();
  await expect(dropped).rejects.toThrow();
  await bench.killRelay();
  await bench.startRelay();

  const [{ id: questionId, session_id: sessionId }] = await rows("questions");
  const answer = { type: "answer", sessionId, questionId, question, text: "Green" } as const;
  expect(await bench.order(user.ctx, answer)).toMatchObject({ state: "refused", needs: "code" });
  expect(await bench.order(withCode, { ...answer, question: "Shall I stop?" })).toMatchObject({ state: "refused" });

  line.set("dead");
  const sent = bench.send(withCode, answer);
  const pending = () => cloud.sql("SELECT 1 FROM commands WHERE question_id = $1 AND state = 'pending'", [questionId]);
  await expect.poll(pending).toHaveLength(1);
  line.set("up");
  await expect.poll(() => rows("questions")).toMatchObject([{ answer: "Green" }]);
  await sent;
  await cloud.sql("UPDATE questions SET answer = NULL WHERE id = $1", [questionId]);
  expect(await bench.order(withCode, { ...answer, text: "Red" })).toMatchObject({ state: "failed" });
  await cloud.sql("UPDATE questions SET answer = 'Red' WHERE id = $1", [questionId]);
  expect(await agent.call("ask_user", { ...TASK, question })).toBe(`The user answered "${question}":\nGreen`);

  const open = agent.refusal("ask_user", { ...TASK, question: "And the font?" });
  await expect.poll(() => rows("questions")).toHaveLength(2);
  await agent.call("finish_task", { ...TASK, summary: "Stuck.", outcome: "blocked" });
  expect(await open).toContain("closed unanswered");
});

test("work goes back to the same session with a fresh key and conversation, or stays as it was if that fails", async () => {
  const { agent, user, session, home, rows, nextRequest, ...bench } = await launch();
  await agent.call("finish_task", { ...TASK, summary: "First try." });
  expect(await agent.call("request_changes", { ...TASK, changes: "Make it louder" })).toContain("waits for the user");
  await bench.json("allow", (await nextRequest()).id);
  const second = await bench.launchedAgent(1);
  await expect(agent.call("get_task", TASK)).rejects.toThrow();
  const conversations = bench.callsOf("claude").map((args) => args[args.indexOf("--session-id") + 1]);
  expect(new Set(conversations).size).toBe(2);
  for (const tool of ["start_task", "start_task", "get_task"])
    expect(await second.call(tool, TASK)).toMatch(/^.*\nMake it louder/);
  expect(await rows("sessions")).toMatchObject([{ short_id: session, state: "running", live: true }]);
  await second.call("finish_task", { ...TASK, summary: "Second try." });
  expect(await second.call("get_task", TASK)).not.toContain("Make them first");

  await second.call("request_changes", { ...TASK, changes: "Louder still" });
  await bench.set("agents.claude.command", "/no/such/claude");
  expect((await bench.run("allow", (await nextRequest()).id)).stderr).toContain("was not found");
  await bench.set("agents.claude.command", "");
  await second.call("request_changes", { ...TASK, changes: "Louder still" });
  writeFileSync(join(home, "claude.exit"), "7");
  await bench.json("allow", (await nextRequest()).id);
  await expect
    .poll(() => rows("sessions"))
    .toMatchObject([{ state: "finished", exit_code: 7, last_output: expect.stringContaining("giving up") }]);
  expect(await user.agent.call("get_task", TASK)).toContain("in_review");
});

test("closing a session waits for the user, and only if they are there to ask", async () => {
  const { agent, user, session, system, rows, nextRequest, ...bench } = await launch();
  const other = async () => ({ session: (await bench.json("start", (await bench.addTask()).task.key)).session });
  const close = await other();
  expect(await agent.refusal("close_session", close)).toContain("needs_confirmation");

  const watch = startProgram(process.execPath, [system.programs.relay, "requests", "--watch"], {
    env: system.environment,
  });
  onTestFinished(() => void watch.child.kill());
  await watch.waitFor(/Nothing is waiting/);
  const denied = agent.refusal("close_session", close);
  await watch.waitFor(/Close session/);
  await bench.order(user.ctx, { type: "deny", requestId: (await nextRequest()).id });
  expect(await denied).toContain("declined");
  watch.child.kill();

  const page = await openPage(cloud, user);
  onTestFinished(() => page.socket.close());
  const cancel = new AbortController();
  const cancelled = agent.client.callTool({ name: "close_session", arguments: close }, { signal: cancel.signal });
  await nextRequest();
  cancel.abort();
  await expect(cancelled).rejects.toThrow();
  await expect.poll(() => listRequests(user.ctx)).toEqual([]);
  expect((await rows("sessions")).map(({ state }) => state).sort()).toEqual(["running", "starting"]);

  const allowed = agent.call("close_session", await other());
  const { id, action } = await nextRequest();
  await bench.order(user.ctx, { type: "allow", requestId: id, action });
  expect(await allowed).toContain("is closed");

  const stopped = agent.attempt("close_session", close).catch(() => undefined);
  await nextRequest();
  await bench.json("stop", session);
  await expect.poll(() => listRequests(user.ctx)).toEqual([]);
  await agent.client.close();
  await stopped;
});

test("handback mcp works a task from its own folder, and outlasts the relay", async () => {
  const { folder, system, user, ...bench } = await openWorkbench(cloud);
  await bench.addTask();
  const cwd = join(folder, "inner");
  mkdirSync(cwd);
  writeFileSync(join(cwd, "shot.png"), PNG);
  const client = new Client({ name: "test", version: "1" });
  const args = [system.programs.relay, "mcp"];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env: system.environment }));
  onTestFinished(() => client.close());
  const call = async (name: string, input = {}) => (await client.callTool({ name, arguments: input })).content[0].text;

  expect(await call("start_session", TASK)).toContain("waits for the user");
  expect(await call("start_session", TASK)).toContain("already waiting");
  expect(await bench.json("requests")).toMatchObject([{ proof: "agent_here", folder }]);
  expect(await call("start_task", TASK)).toContain("Say hello");
  expect(await call("attach_image", { ...TASK, path: "shot.png" })).toContain("1×1 PNG");

  // Had the cancellation not reached the server, the answer would count as read by the call that was given up.
  const ask = { ...TASK, question: "Blue or green?" };
  const cancel = new AbortController();
  const cancelled = client.callTool({ name: "ask_user", arguments: ask }, { signal: cancel.signal });
  const questions = () => cloud.sql("SELECT id FROM questions WHERE workspace_id = $1", [user.ctx.workspaceId]);
  await expect.poll(questions).toHaveLength(1);
  cancel.abort();
  await expect(cancelled).rejects.toThrow();
  await call("list_tasks");
  await answerQuestion(user.ctx, { questionId: (await questions())[0].id, text: "Green" });
  expect(await call("ask_user", ask)).toContain("Green");

  await bench.killRelay();
  expect(await call("list_tasks")).toContain("relay is not running");
  await bench.startRelay();
  expect(await call("finish_task", { ...TASK, summary: "Done.", images: [{ path: "./shot.png" }] })).toContain(
    "2 images",
  );
  await expect.poll(async () => (await bench.json("status")).outbox.waiting).toBe(0);
  const stored = await cloud.sql("SELECT bytes FROM images WHERE workspace_id = $1", [user.ctx.workspaceId]);
  expect(stored).toEqual(Array(2).fill({ bytes: PNG.length }));

  expect(await bench.json("unpair")).toMatchObject({ removed: true });
  expect(await user.agent.call("list_computers")).toContain("no computer");
  expect(await call("list_tasks")).toContain("not paired");
});

test("a task opens in Claude Code's desktop app or its cloud, with the exact link or arguments", async () => {
  const { folder, home, user, ...bench } = await openWorkbench(cloud);
  await bench.addTask({ run_in: "desktop" });
  // An opener has three seconds to fail, so this one starts no Node.
  const opener = join(home, ".local/bin", OPENER);
  const noting = readFileSync(opener);
  writeFileSync(opener, "#!/bin/sh\nexit 4\n");
  expect((await bench.run("start", "DEV-1")).stderr).toContain("Install the agent's desktop app");
  await expect.poll(() => user.agent.call("list_sessions")).toContain("failed");
  writeFileSync(opener, noting);
  const { session } = await bench.json("start", "DEV-1");
  await expect.poll(() => bench.callsOf(OPENER)).toHaveLength(1);
  const [[link]] = bench.callsOf(OPENER);
  expect(link).toMatch(
    new RegExp(
      `^claude://code/new\\?q=Work%20on%20Handback%20task%20DEV-1%20as%20session%20${session}[^& ]*&folder=${encodeURIComponent(folder)}$`,
    ),
  );
  expect(existsSync(join(home, "claude.calls"))).toBe(false);

  const description = `--dangerous "$HOME" 世界\n${"x".repeat(120_000)}`;
  await bench.addTask({ run_in: "cloud", title: "-p now", description });
  writeFileSync(join(home, "claude.exit"), "0");
  const inCloud = await bench.json("start", "DEV-2", "--where", "cloud");
  await expect
    .poll(async () => (await bench.json("sessions"))[0])
    .toMatchObject({ state: "running", live: false, exitCode: 0 });
  const [[argument, ...others]] = bench.callsOf("claude");
  const opening = `--cloud=Work on Handback task DEV-2 as session ${inCloud.session}.\n\nDEV-2: -p now\n\nDescription:\n${description}\n\n`;
  expect([argument.startsWith(opening), others]).toEqual([true, []]);

  await bench.addTask({ run_in: "cloud", description: "界".repeat(50_000) });
  expect((await bench.run("start", "DEV-3", "--where", "cloud")).stderr).toContain("too long");
  expect(await user.agent.call("list_sessions", { task: "DEV-3" })).toContain("No session");
});
