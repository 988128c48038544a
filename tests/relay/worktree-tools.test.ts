// Worktrees as agents and the dashboard manage them, through a real relay and real git.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { startTestCloud } from "../support/cloud.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { openTeam } from "./team.ts";

const cloud = await startTestCloud();
afterAll(() => cloud.close());

test("an agent creates, lists and renames worktrees with the server out of reach", async () => {
  const { git, folder, line, ...team } = await openTeam(cloud);
  const lead = await team.newAgent();
  line.set("cut");
  expect(await lead.json("whoami")).toMatchObject({ session: lead.session, project: "DEV", worktree: "default" });
  const race = await Promise.all([1, 2, 3].map(() => lead.attempt("create_worktree", { branch: "docs" })));
  expect(race.map(({ text }) => text.slice(0, 9)).sort()).toEqual(["conflict:", "conflict:", '{"worktre']);
  expect(await lead.refusal("create_worktree", { branch: "--force" })).toMatch(/^invalid_input: /);
  expect(await lead.refusal("create_worktree", { branch: "a", name: "../a" })).toMatch(/^invalid_input: /);
  expect(await lead.refusal("create_worktree", {})).toBe("invalid_input: branch is required.");
  for (const input of [{ name: "guide" }, {}]) {
    const tool = "name" in input ? "rename_worktree" : "delete_worktree";
    expect(await lead.refusal(tool, { worktree: "docs", ...input })).toMatch(/^refused: A session in `default`/);
  }

  const helper = await team.as((await lead.json("create_session", { worktree: "Docs", label: "Writer" })).session);
  expect(await helper.refusal("rename_worktree", { worktree: "docs", name: "default" })).toMatch(/^invalid_input: /);
  expect(await helper.refusal("rename_worktree", { worktree: "default", name: "main" })).toMatch(/^refused: /);
  await helper.json("rename_worktree", { worktree: "docs", name: "guide" });
  git("worktree", "add", join(folder, ".claude/worktrees/its-own"));
  expect((await lead.json("list_worktrees")).worktrees).toMatchObject([
    { name: "default", branch: "main", managed: false, sessions: [{ session: lead.session }] },
    { name: "guide", branch: "docs", health: "clean", managed: true, sessions: [{ session: helper.session }] },
  ]);
  expect((await lead.json("list_worktrees", { include_hidden: true })).worktrees).toHaveLength(3);
  expect((await lead.json("list_branches")).branches).toContainEqual({
    name: "docs",
    remote: false,
    checked_out_in: "guide",
    unavailable: "docs is checked out in guide.",
  });
  expect(await lead.call("list_sessions", { worktree: "guide" })).toMatch(
    new RegExp(`^${helper.session} · Writer · claude · .*worktree guide\n\n.*out of reach`),
  );
  expect(team.log()).toMatch(new RegExp(`${lead.session} in DEV: create_worktree docs: ok`));
  expect(team.log()).toMatch(/create_worktree docs: conflict: The branch docs already exists/);

  line.set("up");
  await expect.poll(() => lead.call("list_sessions")).toContain("terminal on laptop");
  expect(await team.row(helper.session)).toMatchObject({ state: "running", worktree: "guide", label: "Writer" });
});

test("an agent's deletion asks the user, says what would be lost, and saves it", async () => {
  const { git, project, ...team } = await openTeam(cloud);
  for (const branch of ["home", "old", "brief"])
    await team.here({ type: "create_worktree", project, branch, mode: "new" });
  const [agent, other] = [await team.newAgent("home"), await team.newAgent("old")];
  const { folder } = await other.json("whoami");
  writeFileSync(join(folder, "notes.txt"), "Keep me");
  writeFileSync(join(team.folder, ".git/info/exclude"), ".env\n", { flag: "a" });
  writeFileSync(join(folder, ".env"), "KEY=1");
  const refusalOf = (input) => agent.refusal("delete_worktree", input);
  expect(await refusalOf({ worktree: "home" })).toBe("refused: A session does not delete the worktree that it is in.");
  expect(await refusalOf({ worktree: "default" })).toMatch(/^refused: .* own folder/);
  expect(await refusalOf({ worktree: "none" })).toMatch(/^not_found: /);
  expect(await refusalOf({ worktree: "old" })).toMatch(new RegExp(`^conflict: .*${other.session}`));
  const input = { worktree: "old", stop_sessions: true };
  expect(await refusalOf(input)).toMatch(/^needs_confirmation: /);

  await team.openDashboard();
  const [denied, asked] = await Promise.all([refusalOf(input), team.answer("deny")]);
  expect(denied).toMatch(/^declined: /);
  expect(asked.title).toBe("Delete the worktree old, with its branch old");
  expect(asked.details).toMatch(new RegExp(`${other.session}[^]*1 untracked file: notes.txt[^]*1 ignored path: .env`));
  expect(team.recordOf(other.session).process).toBe("live");

  const [deleted] = await Promise.all([agent.json("delete_worktree", input), team.answer("allow")]);
  expect(git("show", `${deleted.saved_ref}:notes.txt`)).toBe("Keep me");
  expect([existsSync(folder), git("branch", "--list", "old")]).toEqual([false, ""]);
  expect(await agent.json("get_session", { session: other.session })).toMatchObject({
    state: "stopped",
    worktree: "old",
  });
  expect(await agent.refusal("start_session", { session: other.session })).toMatch(/^conflict: .* is gone/);

  // The owner brings it back from a terminal, and its session can go on.
  const [{ id, ...kept }] = await team.json("worktree", "deleted");
  expect(kept).toMatchObject({ project: "DEV", name: "old", hasWork: true });
  expect(deleted.user_restores_all_with).toContain(`worktree restore ${id}`);
  expect(await team.json("worktree", "restore", "old")).toMatchObject({ path: folder, branch: "old" });
  expect(["notes.txt", ".env"].map((file) => readFileSync(join(folder, file), "utf8"))).toEqual(["Keep me", "KEY=1"]);
  expect(await team.json("resume", other.session)).toMatchObject({ folder });

  const waiting = refusalOf({ worktree: "brief" });
  await team.nextRequest();
  git("worktree", "remove", "brief");
  expect(await waiting).toMatch(/^not_found: /);
  await team.noRequests();
});

test("the dashboard's commands change worktrees, and the server hears of changes made by hand", async () => {
  const { git, project, here, ...team } = await openTeam(cloud);
  const repository = async () => (await team.described()).folders[0].repository;
  const create = { type: "create_worktree", project, branch: "fix", mode: "new", name: "Fix" } as const;
  expect(await team.order(team.user.ctx, create)).toMatchObject({ state: "refused", needs: "code" });
  expect(await here(create)).toMatchObject({ state: "done" });
  expect(await here(create)).toMatchObject({ state: "failed", reason: "A worktree is already named Fix." });
  await here({ type: "rename_worktree", project, worktree: "fix", name: "Mend" });
  expect((await repository()).worktrees[1]).toEqual({ name: "Mend", branch: "fix", health: "clean", managed: true });

  const agent = await team.newAgent("Mend");
  writeFileSync(join((await agent.json("whoami")).folder, "README.md"), "Changed");
  const target = { project, worktree: "Mend" };
  expect((await here({ type: "inspect_worktree", ...target })).result.unstaged).toEqual({
    count: 1,
    names: ["README.md"],
  });
  const deletion = { type: "delete_worktree", ...target, keepBranch: true } as const;
  expect((await here({ ...deletion, stopSessions: false })).reason).toContain(agent.session);
  expect((await here({ ...deletion, stopSessions: true })).result.saved).toEqual({
    ref: expect.stringContaining("refs/handback/saved/"),
    restore: expect.stringMatching(/^git -C/),
  });
  expect(await repository()).toMatchObject({
    worktrees: [{}],
    freeBranches: [{ name: "fix", mode: "existing_local" }],
  });

  const byHand = join(makeScratchFolder(), "by-hand");
  git("worktree", "add", byHand, "fix");
  await expect
    .poll(repository)
    .toMatchObject({ worktrees: [{}, { name: "by-hand", managed: false }], freeBranches: [] });
  rmSync(byHand, { recursive: true });
  await expect.poll(repository).toMatchObject({ worktrees: [{}, { health: "missing" }] });
  expect((await here({ type: "new_session", project, worktree: "by-hand", agent: "claude" })).reason).toContain(
    "missing",
  );

  const plain = makeScratchFolder();
  await here({ type: "set_folder", project, folder: plain });
  expect(await repository()).toBeUndefined();
  git("init", plain);
  await expect.poll(repository).toMatchObject({ worktrees: [{ name: "default" }] });
  await team.set("default-agent", "Shell");
  await expect.poll(team.described).toMatchObject({ defaultAgent: "shell" });
});
