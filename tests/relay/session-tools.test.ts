// What one launched session may do to another, and when the user is asked.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { startTestCloud } from "../support/cloud.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { openTeam } from "./team.ts";

const IN_DEFAULT = { worktree: "default" };
const cloud = await startTestCloud();
afterAll(() => cloud.close());

test("an agent starts another with a prompt, reads it and types into it, as agent-access allows", async () => {
  const team = await openTeam(cloud);
  const lead = await team.newAgent();
  const { session, ...created } = await lead.json("create_session", { ...IN_DEFAULT, prompt: "count to 300" });
  expect(created).toMatchObject({ agent: "claude", state: "running", prompt_delivered: true, prompt_reason: null });
  const output = await lead.json("read_session_output", { session });
  expect([output.lines.length, output.has_older]).toEqual([200, true]);
  expect((await lead.json("read_session_output", { session, lines: 2000 })).lines[0]).toBe("line 1");
  expect(await lead.refusal("read_session_output", { session, lines: 2001 })).toMatch(/^invalid_input: /);
  for (const text of [" \n", "a\x1b[A", "a\rb"]) {
    expect(await lead.refusal("send_session_input", { session, text })).toMatch(/^invalid_input: /);
    expect(await lead.refusal("create_session", { ...IN_DEFAULT, prompt: `${text}\x03` })).toMatch(/^invalid_input: /);
  }
  await lead.json("send_session_input", { session, text: "!a secret\r\nline" });

  await team.openDashboard();
  await team.set("agent-access", "confirm");
  await lead.json("read_session_output", { session });
  const [, asked] = await Promise.all([
    lead.refusal("send_session_input", { session, text: "no" }),
    team.answer("deny"),
  ]);
  expect(asked).toMatchObject({ title: `Type into Claude Code ${session} in DEV`, details: "no" });
  await Promise.all([lead.refusal("create_session", { ...IN_DEFAULT, prompt: "no" }), team.answer("deny")]);
  await Promise.all([lead.json("send_session_input", { session, text: "yes" }), team.answer("allow")]);

  const waiting = lead.refusal("send_session_input", { session, text: "too late" });
  await team.nextRequest();
  await team.set("agent-access", "off");
  await team.answer("allow");
  expect(await waiting).toMatch(/^refused: .*agent-access/);
  expect(await lead.refusal("read_session_output", { session })).toMatch(/^refused: /);
  expect(await lead.refusal("create_session", { ...IN_DEFAULT, prompt: "no" })).toMatch(/^refused: /);

  await team.set("agent-access", "auto");
  await lead.json("send_session_input", { session, text: "need a permission" });
  expect(await lead.refusal("send_session_input", { session, text: "1" })).toMatch(/^conflict: .*permission prompt/);
  expect(team.messages()).toEqual(["count to 300", "Message: !a secret\nline", "yes", "need a permission"]);
  expect(team.records()).toHaveLength(2);
  expect(team.log()).toContain(`send_session_input ${session}: ok`);
  expect(team.log()).not.toMatch(/secret|count to|too late/);
});

test("a session reaches neither itself nor another project, and has no such tools under agent-tools off", async () => {
  const team = await openTeam(cloud);
  const lead = await team.newAgent();
  const untrusted = makeScratchFolder();
  await team.json("project", "add", untrusted, "--key", "OPS");
  const foreign = await team.json("new", "--project", "ops", "--prompt", "hello");
  expect(foreign.note).toContain("trust the folder");
  const tools = ["read_session_output", "send_session_input", "stop_session", "interrupt_session", "delete_session"];
  for (const tool of [...tools, "get_session", "start_session"]) {
    const refusalOf = (session) => lead.refusal(tool, { session, ...(tool.startsWith("send") && { text: "hi" }) });
    const unknown = await refusalOf("00000000");
    expect(unknown).toMatch(/^not_found: /);
    expect(await refusalOf(foreign.session)).toBe(unknown.replace("00000000", foreign.session));
    if (tools.includes(tool)) expect(await refusalOf(lead.session)).toMatch(/^refused: A session does not .* itself/);
  }
  expect(team.messages()).toEqual([]);

  await team.set("agent-tools", "off");
  const later = await team.newAgent();
  const names = (await later.client.listTools()).tools.map(({ name }) => name);
  expect([names.includes("start_task"), names.includes("whoami")]).toEqual([true, false]);
  expect(await later.refusal("create_worktree", { branch: "a" })).toContain("You have no tool");
  expect(await later.refusal("start_session", { session: lead.session })).toMatch(/^refused: .*agent-tools/);
  await lead.json("whoami");
  expect(await team.user.agent.refusal("whoami")).toContain("You have no tool");
});

test("stopping, interrupting and deleting wait for the user, and end when either session goes", async () => {
  const team = await openTeam(cloud);
  const lead = await team.newAgent();
  const { session } = await lead.json("create_session", { ...IN_DEFAULT, prompt: "keep working" });
  const { sessionId } = team.recordOf(session);
  const target = { session };
  expect(await lead.refusal("stop_session", target)).toMatch(/^needs_confirmation: /);
  await team.openDashboard();
  await Promise.all([lead.json("interrupt_session", target), team.answer("allow")]);
  await expect.poll(team.messages).toEqual(["keep working", "Ctrl-C"]);
  expect(await lead.json("start_session", target)).toMatchObject({ started: false, state: "running" });

  const cancel = new AbortController();
  const call = { name: "stop_session", arguments: target };
  const cancelled = lead.client.callTool(call, { signal: cancel.signal }).catch(() => "cancelled");
  await team.nextRequest();
  cancel.abort();
  await Promise.all([cancelled, team.noRequests()]);

  const [stopped] = await Promise.all([lead.json("stop_session", target), team.answer("allow")]);
  expect(stopped).toMatchObject({ state: "stopped", already_stopped: false });
  expect(await lead.json("stop_session", target)).toMatchObject({ already_stopped: true });
  for (const tool of ["interrupt_session", "read_session_output"]) {
    expect(await lead.refusal(tool, target)).toMatch(/^conflict: .*start_session/);
  }
  expect(await lead.json("start_session", target)).toMatchObject({ started: true, state: "running" });

  void (await team.as(session)).attempt("delete_session", { session: lead.session }).catch(() => undefined);
  await team.nextRequest();
  await team.json("stop", session);
  await team.noRequests();

  const waiting = lead.refusal("delete_session", target);
  await team.nextRequest();
  expect(await team.here({ type: "delete_session", sessionId })).toMatchObject({ state: "done" });
  expect(await waiting).toMatch(/^not_found: /);
  await team.noRequests();

  const last = await lead.json("create_session", IN_DEFAULT);
  await Promise.all([lead.json("delete_session", { session: last.session }), team.answer("allow")]);
  expect(team.records()).toHaveLength(1);
  expect((await lead.call("list_sessions")).split("\n")).toHaveLength(1);
});

test("an agent gains no rights through a shell, or through a task's session", async () => {
  const team = await openTeam(cloud);
  const lead = await team.newAgent();
  await team.openDashboard();
  const allowed = async (tool, input) => (await Promise.all([lead.json(tool, input), team.answer("allow")]))[0];
  const { session } = await allowed("create_session", { ...IN_DEFAULT, agent: "shell" });
  expect(team.log().match(new RegExp(`${session} starts unconnected`, "g"))).toHaveLength(1);
  await allowed("send_session_input", { session, text: "echo $((6 * 7))" });
  await expect.poll(async () => (await allowed("read_session_output", { session })).lines).toContain("42");
  await team.json("stop", session);
  await Promise.all([lead.refusal("start_session", { session }), team.answer("deny")]);

  await team.addTask();
  const task = { task: "DEV-1" };
  const worker = await team.as((await team.json("start", "DEV-1")).session);
  const target = { session: worker.session };
  await team.json("stop", worker.session);
  expect(await lead.json("start_session", target)).toMatchObject({ started: false, state: "stopped" });
  expect(await lead.refusal("start_session", target)).toMatch(/^conflict: .*already waiting/);
  expect(await team.answer("allow")).toMatchObject({ type: "resume", task: { key: "DEV-1" } });

  const resumed = await team.as(worker.session);
  await resumed.call("start_task", task);
  for (const text of ["keep working", "open a dialog"]) await lead.json("send_session_input", { ...target, text });
  await expect.poll(() => team.recordOf(worker.session).activity).toBe("waiting_answer");
  const held = lead.refusal("send_session_input", { ...target, text: "after your turn" });
  const kept = () => readFileSync(join(team.paths.messages, `${worker.sessionId}.json`), "utf8");
  await expect.poll(kept).toContain("after your turn");
  await resumed.call("finish_task", { ...task, summary: "Done." });
  expect(await held).toMatch(/^conflict: .*handed its task back/);
  const more = lead.refusal("send_session_input", { ...target, text: "do more" });
  expect(await team.answer("deny")).toMatchObject({ power: "relaunch" });
  expect([await more, team.messages()]).toEqual([
    expect.stringMatching(/^declined: /),
    ["keep working", "open a dialog"],
  ]);
  await team.json("stop", worker.session);
  expect(await lead.refusal("start_session", target)).toMatch(/^conflict: .*request_changes/);
});

test("agents that keep starting each other stop at the caps, and the user is asked", async () => {
  const team = await openTeam(cloud);
  const lead = await team.newAgent();
  const child = await team.as((await lead.json("create_session", IN_DEFAULT)).session);
  const grandchild = await team.as((await child.json("create_session", IN_DEFAULT)).session);
  expect(await grandchild.refusal("create_session", IN_DEFAULT)).toMatch(/^needs_confirmation: /);

  // Resuming counts as starting.
  await team.json("stop", lead.session);
  await child.json("start_session", { session: lead.session });
  await team.json("stop", child.session);
  const resumedLead = await team.as(lead.session);
  expect(await resumedLead.refusal("start_session", { session: child.session })).toMatch(/^needs_confirmation: /);

  const fresh = await team.newAgent();
  const burst = await Promise.all(Array.from({ length: 8 }, () => fresh.attempt("create_session", IN_DEFAULT)));
  expect(burst.filter(({ isError }) => isError)).toHaveLength(2);
  await team.openDashboard();
  const [, asked] = await Promise.all([fresh.json("create_session", IN_DEFAULT), team.answer("allow")]);
  expect(asked.title).toContain("8 sessions that agents started");

  await team.set("max-sessions", "10");
  expect(await fresh.refusal("create_session", IN_DEFAULT)).toMatch(/^conflict: .*max-sessions/);
});

test("a session that cannot start says why, and one whose server's name is taken starts unconnected", async () => {
  const { home, folder, ...team } = await openTeam(cloud);
  const lead = await team.newAgent();
  await expect.poll(() => team.recordOf(lead.session).activity).toBe("idle");
  writeFileSync(join(home, "claude.exit"), "3");
  const { session, ...created } = await lead.json("create_session", { ...IN_DEFAULT, prompt: "hello" });
  expect(created).toMatchObject({ prompt_delivered: false, prompt_reason: expect.stringContaining("ended") });
  await expect
    .poll(() => lead.json("get_session", { session }))
    .toMatchObject({ state: "failed", exit_code: 3, reason: expect.stringContaining("code 3") });
  await expect.poll(() => team.row(session)).toMatchObject({ state: "failed", last_output: "giving up" });

  rmSync(join(home, "claude.exit"));
  writeFileSync(join(folder, ".mcp.json"), JSON.stringify({ mcpServers: { handback: { command: "mine" } } }));
  await lead.json("start_session", { session });
  await expect.poll(() => team.row(session)).toMatchObject({ state: "running", activity: "idle", run: 2 });
  expect(team.callsOf("claude").at(-1)).not.toContain("--mcp-config");
  expect(team.log().match(/starts unconnected: .*\.mcp\.json/g)).toHaveLength(1);
  expect(team.messages()).toEqual([]);
});
