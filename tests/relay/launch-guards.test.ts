// What must not run unasked, be skipped, or run in the wrong place when a session is launched.
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { serversFor } from "@handback/protocol/link/description";
import { afterAll, expect, test } from "vitest";
import { listComputers } from "../../apps/cloud/src/core/computers/list-computers.ts";
import { startTestCloud } from "../support/cloud.ts";
import { openTeam } from "./team.ts";
import { openWorkbench } from "./workbench.ts";

const SETUP = 'echo $PPID >> "$HOME/setups"; test -e "$HOME/mended" || sleep 600';
const cloud = await startTestCloud();
afterAll(() => cloud.close());

test("the user is asked before an agent's launch runs setup, which stays owed if the keeper dies", async () => {
  const team = await openTeam(cloud);
  const file = join(team.home, "setups");
  const setups = () => (existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : []);
  await team.run("project", "set", "DEV", "setup", SETUP);
  await team.openDashboard();
  const first = await team.newAgent();
  await first.json("create_worktree", { branch: "fix" });
  const [{ session }, asked] = await Promise.all([
    first.json("create_session", { worktree: "fix" }),
    team.answer("allow"),
  ]);
  expect(asked.details).toContain("the branch fix");
  expect(asked.details).toContain(SETUP);
  await expect.poll(setups).toHaveLength(1);
  process.kill(Number(setups()[0]), "SIGKILL");
  await expect.poll(() => team.records().map(({ process }) => process)).toEqual(["ended", "ended"]);

  writeFileSync(join(team.home, "mended"), "");
  const lead = await team.newAgent();
  const [, again] = await Promise.all([lead.json("start_session", { session }), team.answer("allow")]);
  expect(again.details).toContain(SETUP);
  await expect.poll(() => team.recordOf(session).activity).toBeDefined();
  await lead.json("create_session", { worktree: "fix" });
  expect(setups()).toHaveLength(2);
});

test("a session whose prompts were turned off is asked about, and none resumes in a later worktree", async () => {
  const team = await openTeam(cloud);
  const lead = await team.newAgent();
  await lead.json("create_worktree", { branch: "fix" });
  await team.set("agents.claude.args", '["--dangerously-skip-permissions"]');
  expect(await lead.refusal("create_session", { worktree: "default" })).toMatch(/^needs_confirmation: /);
  const { session } = await team.newAgent("fix");
  const unasking = await team.newAgent();
  await team.set("agents.claude.args", "");
  const typed = await lead.refusal("send_session_input", { session: unasking.session, text: "Go" });
  expect(typed).toMatch(/^needs_confirmation: /);

  const { project } = team;
  await team.here({ type: "delete_worktree", project, worktree: "fix", keepBranch: false, stopSessions: true });
  await lead.json("create_worktree", { branch: "fix" });
  await team.newAgent("fix");
  expect(await lead.refusal("start_session", { session })).toMatch(/^conflict: .*is gone/);
});

test("a folder's MCP servers count for its project alone, and no tool names them", async () => {
  const { user, folder, ...bench } = await openWorkbench(cloud);
  const { project } = await bench.addTask();
  writeFileSync(join(folder, ".mcp.json"), '{"mcpServers":{"tracker":{}}}');
  await bench.json("project", "add", folder, "--key", "DEV");
  const servers = async (id: string) => serversFor((await listComputers(user.ctx))[0].description, "claude", id);
  await expect.poll(() => servers(project.id)).toEqual(["tracker"]);
  expect(await servers(randomUUID())).toEqual([]);
  expect(await user.agent.call("list_computers")).not.toContain("tracker");
});
