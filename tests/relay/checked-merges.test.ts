// Merging in a project with checks, through a real relay: what is refused, what is checked first, and what lands.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { verdictOf } from "@handback/protocol/checks/verdict";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { getInbox } from "../../apps/cloud/src/core/inbox/get-inbox.ts";
import { messageFor } from "../../apps/cloud/src/core/notifications/message.ts";
import { getTaskDetail } from "../../apps/cloud/src/core/tasks/get-task-detail.ts";
import { mergeFailure } from "../../apps/cloud/src/ui/review/merge-failure.ts";
import { startTestCloud } from "../support/cloud.ts";
import { outputOf } from "../support/program.ts";
import { taskWorktree } from "../support/repository.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { openTeam } from "./team.ts";

const cloud = await startTestCloud();
afterAll(() => cloud.close());

const SLOW = { timeout: 180_000 };
const PATIENT = { timeout: 60_000 };

/** The check fails if `left` and `right` are both there. In a trial checkout it notes the tree, and waits while held. */
async function withCheck() {
  const notes = makeScratchFolder("notes");
  const [held, tried] = [join(notes, "held"), join(notes, "tried")];
  const script = `case "$PWD" in */.trial-*)
  [ -e .env ] && [ -e installed ] || exit 2
  git rev-parse 'HEAD^{tree}' >> '${tried}'
  while [ -e '${held}' ]; do sleep 0.1; done
esac
if [ -e left ] && [ -e right ]; then echo "left meets" "right"; exit 1; fi
`;
  const team = await openTeam(cloud, { "check.sh": script, ".gitignore": ".env\ninstalled\n" });
  const { git, project, user } = team;
  writeFileSync(join(team.folder, ".env"), "");
  writeFileSync(tried, "");
  const settings = { "check.test": "sh check.sh", "check-rounds": "0", copy: ".env", setup: "touch installed" };
  for (const setting of Object.entries(settings)) await outputOf(team.run("project", "set", "DEV", ...setting));
  const sessionOf = async (task: string) => (await getTaskDetail(user.ctx, task)).sessions[0];

  async function handBack(...files: string[]) {
    const start = await team.addTask();
    const task = start.task.key;
    const { session } = await team.json("start", task);
    const agent = await team.as(session);
    await agent.call("start_task", { task });
    const [base, work] = [git("rev-parse", "main"), taskWorktree(team.folder, task)];
    for (const file of files) writeFileSync(join(work, file), `${file}\n`);
    git("-C", work, "add", "--all");
    const shown = { base, head: base, tree: git("-C", work, "write-tree") };
    await agent.call("finish_task", { task, summary: "Done." });
    await expect.poll(() => verdictOf(team.recordOf(session).checks), PATIENT).toMatch(/passed|failed/);
    const merge = { type: "merge", project, sessionId: agent.sessionId, shown, target: "main" } as const;
    const becomes = async (state: string) => {
      await expect.poll(async () => (await sessionOf(task)).checkedMerge?.state, PATIENT).toBe(state);
      return (await sessionOf(task)).checkedMerge;
    };
    return { ...agent, start, task, work, merge, becomes };
  }
  function moveBase(file: string) {
    writeFileSync(join(team.folder, file), "");
    git("add", file);
    git("commit", `--message=Add ${file}`);
    return git("rev-parse", "main");
  }
  const triedTrees = () => readFileSync(tried, "utf8").split("\n").slice(0, -1);
  return {
    ...{ ...team, handBack, sessionOf, moveBase, triedTrees },
    hold: () => writeFileSync(held, ""),
    release: () => rmSync(held),
    trialsBegun: (count: number) => expect.poll(triedTrees, PATIENT).toHaveLength(count),
    trialsLeft: () => readdirSync(join(team.folder, ".claude/worktrees")).filter((name) => name.startsWith(".trial")),
    historyOf: async (task: string, type: string) =>
      (await sessionOf(task)).history.filter((event) => event.type === type).map(({ text }) => text),
  };
}

test("of two tasks that fail only together, the second is stopped and goes back with the failure", SLOW, async () => {
  const { git, here, user, ...team } = await withCheck();
  const [first, second] = [await team.handBack("left"), await team.handBack("right")];
  const itemOf = async () => (await getInbox(user.ctx)).items.find(({ session }) => session?.id === second.sessionId);
  const { commit } = await team.json("merge", first.task, "--yes");
  expect([git("rev-parse", "main"), team.triedTrees()]).toEqual([commit, []]);

  const before = await itemOf();
  await expect(outputOf(team.run("merge", second.task, "--yes"))).rejects.toThrow("Together with main, it fails: test");
  const stopped = await second.becomes("stopped");
  expect([git("rev-parse", "main"), team.trialsLeft()]).toEqual([commit, []]);
  expect(git("worktree", "list")).not.toContain(".trial");
  const item = await itemOf();
  expect(item.key).not.toBe(before.key);
  const { notification } = messageFor([item], { workspaceId: user.ctx.workspaceId, size: 1 }, new Date());
  expect(notification.title).toBe("DEV-2 was not merged");

  const { preface, checkRunId } = mergeFailure(stopped);
  const { reports } = await getTaskDetail(user.ctx, second.task);
  const task = { ...second.start.task, reply: { kind: "changes", text: preface } };
  const { project, sessionId } = second.merge;
  const back = { type: "send_back", project, agent: "claude", sessionId, reportId: reports[0].id, task, checkRunId };
  expect(await here(back)).toMatchObject({ state: "done" });
  const read = await (await team.as(second.session)).call("start_task", { task: second.task });
  expect(read).toContain("merge the local branch main");
  expect(read).toContain("left meets right");
  expect((await team.sessionOf(second.task)).checkedMerge).toBeNull();
  expect(JSON.stringify(await getTaskDetail(user.ctx, second.task))).not.toContain("left meets right");
});

test("a merge that fails for want of a setup says so, and lands once the project has one", SLOW, async () => {
  const team = await withCheck();
  const { task } = await team.handBack("one");
  team.moveBase("two");
  await outputOf(team.run("project", "set", "DEV", "setup", ""));
  await expect(outputOf(team.run("merge", task, "--yes"))).rejects.toThrow(
    /it fails: test\. .* lacked ignored files[\s\S]*project set DEV setup/,
  );
  await outputOf(team.run("project", "set", "DEV", "setup", "touch installed"));
  await team.json("merge", task, "--yes");
  expect(team.git("show", "main:one")).toBe("one");
});

test("failing or stale checks take anyway, and the history says what was wrong", SLOW, async () => {
  const { git, here, ...team } = await withCheck();
  const [failing, edited] = [await team.handBack("left", "right"), await team.handBack("one")];
  const base = git("rev-parse", "main");
  // The failure has been tried on the base.
  const tried = team.triedTrees();
  expect((await here(failing.merge)).reason).toContain("These checks failed: test.");
  writeFileSync(join(edited.work, "one"), "later\n");
  await expect(outputOf(team.run("merge", edited.task, "--yes"))).rejects.toThrow("The checks are stale.");
  expect(git("rev-parse", "main")).toBe(base);

  expect(await here({ ...failing.merge, anyway: true })).toMatchObject({ state: "done" });
  expect(await team.historyOf(failing.task, "merged_anyway")).toEqual(["These checks failed: test."]);
  await team.json("merge", edited.task, "--yes", "--anyway");
  expect([git("show", "main:one"), git("show", "main:left"), team.triedTrees()]).toEqual(["later", "left", tried]);
  await expect.poll(() => team.historyOf(edited.task, "merged_anyway")).toEqual(["The checks are stale."]);
});

test("merges land in order and only as checked, through a restart, a moving base and no server", SLOW, async () => {
  const { git, here, ...team } = await withCheck();
  const [first, second, third] = [await team.handBack("one"), await team.handBack("two"), await team.handBack("three")];
  const remote = makeScratchFolder("remote");
  git("init", "--bare", remote);
  git("remote", "add", "origin", remote);
  team.moveBase("moved");
  team.hold();
  const pushTo = { name: "origin", address: remote };
  for (const merge of [first.merge, third.merge, { ...second.merge, pushTo }]) {
    expect(await here(merge)).toMatchObject({ state: "done", result: { checkedMergeId: expect.any(String) } });
  }
  await team.trialsBegun(1);
  await second.becomes("waiting");
  expect((await here(first.merge)).reason).toContain("being checked already");
  await team.json("merge", third.task, "--withdraw");
  await third.becomes("withdrawn");

  await team.killRelay();
  team.line.set("cut");
  const relay = team.system.launchRelay();
  onTestFinished(async () => {
    relay.child.kill("SIGKILL");
    await relay.finished;
  });
  await team.trialsBegun(2);
  const moved = team.moveBase("moved-again");
  team.release();
  const pushed = () => git("--git-dir", remote, "for-each-ref", "--format=%(objectname)");
  await expect.poll(pushed, PATIENT).not.toBe("");
  expect([pushed(), git("rev-parse", "main~2")]).toEqual([git("rev-parse", "main"), moved]);
  expect(team.triedTrees().slice(2)).toEqual(["main~", "main"].map((name) => git("rev-parse", `${name}^{tree}`)));
  expect(git("diff", "--name-only", "main~", "main")).toBe("two");
  expect(existsSync(join(team.folder, "three"))).toBe(false);
  await expect.poll(team.trialsLeft, PATIENT).toEqual([]);

  team.line.set("up");
  await second.becomes("landed");
  expect(await team.historyOf(first.task, "merge_queued")).toHaveLength(1);
  expect(await team.sessionOf(first.task)).toMatchObject({ workState: "merged" });
});

test("a merge that passes does not land if it is edited, canceled or no longer allowed", SLOW, async () => {
  const { git, here, ...team } = await withCheck();
  const [edited, remote] = [await team.handBack("one"), await team.handBack("two")];
  const canceled = await team.handBack("three");
  const moved = team.moveBase("moved");
  team.hold();
  await here(edited.merge);
  await here(canceled.merge);
  await team.user.agent.call("update_task", { task: canceled.task, status: "canceled" });
  await canceled.becomes("withdrawn");
  await team.trialsBegun(1);
  writeFileSync(join(edited.work, "one"), "later\n");
  team.release();
  expect((await edited.becomes("stopped")).reason).toContain("no longer what was shown");

  team.hold();
  await team.order(team.withCode, remote.merge);
  await team.trialsBegun(2);
  await team.set("remote-start", "refuse");
  team.release();
  expect((await remote.becomes("stopped")).reason).toContain("settings or keys changed");
  expect(git("rev-parse", "main")).toBe(moved);
});
