import { randomUUID } from "node:crypto";
import { LIMITS } from "@handback/protocol/limits";
import { brief } from "@handback/protocol/tasks/brief";
import { describe, expect, test } from "vitest";
import { checkSubject } from "../../apps/cloud/src/core/commands/check-order.ts";
import { getTimeline } from "../../apps/cloud/src/core/comments/get-timeline.ts";
import { addComment, deleteComment, editComment } from "../../apps/cloud/src/core/comments/write-comments.ts";
import { readAccount } from "../../apps/cloud/src/core/context.ts";
import { listAlertsOn, markSeen } from "../../apps/cloud/src/core/inbox/alerts.ts";
import { describeAlert } from "../../apps/cloud/src/core/inbox/describe-alert.ts";
import { setDismissed } from "../../apps/cloud/src/core/inbox/dismiss.ts";
import { getInbox } from "../../apps/cloud/src/core/inbox/get-inbox.ts";
import { prepareQueue } from "../../apps/cloud/src/core/queue/prepare-queue.ts";
import { getTask } from "../../apps/cloud/src/core/tasks/get-task.ts";
import { updateTask } from "../../apps/cloud/src/core/tasks/update-task.ts";
import { admit, found } from "../support/teams.ts";
import { useBench } from "./bench.ts";

const bench = useBench();
const say = (task: string, comment: string) => addComment(bench.user.ctx, { task, comment });

async function makeTeam(tasks: number) {
  const owner = await found(await bench.cloud.addUser());
  const mate = await admit(owner, await bench.cloud.addUser());
  await owner.agent.call("create_project", { name: "Site", key: "DEV" });
  for (let made = 0; made < tasks; made++) await owner.agent.call("create_task", { project: "DEV", title: "A task" });
  const inbox = async ({ ctx } = mate) =>
    (await getInbox(ctx)).items.map((item) => describeAlert(item, "").deed.replace(`${owner.ctx.actor.name} `, ""));
  return { owner, mate, inbox };
}

describe("the timeline", () => {
  test("its pages hold each comment and change once and in order, and a link finds an old comment", async () => {
    const task = await bench.addTask();
    const written = [`created ${task}`];
    const ids = [];
    for (let round = 0; round < 35; round++) {
      ids.push(await say(task, `Note ${round}`));
      bench.cloud.advanceClock(1000);
      await updateTask(bench.user.ctx, { task, title: `Title ${round}` });
      bench.cloud.advanceClock(1000);
      written.push(`Note ${round}`, `changed the title of ${task}`);
    }
    const { id } = await getTask(bench.user.ctx, task);
    const pages = [await getTimeline(bench.user.ctx, id)];
    while (pages[0].earlier) pages.unshift(await getTimeline(bench.user.ctx, id, pages[0].earlier));
    expect(pages.map(({ entries }) => entries.length)).toEqual([11, 30, 30]);
    expect(pages.flatMap(({ entries }) => entries.map(({ text }) => text))).toEqual(written);
    const linked = await getTimeline(bench.user.ctx, id, { comment: ids[1] });
    expect(linked.entries.map(({ text }) => text)).toEqual(written.slice(0, 4));
  });

  test("an edit does not overwrite one that another tab made", async () => {
    const task = await bench.addTask();
    const edit = { task, id: await say(task, "One"), was: "One" };
    await editComment(bench.user.ctx, { ...edit, comment: "Two" });
    await expect(editComment(bench.user.ctx, { ...edit, comment: "Three" })).rejects.toThrow("changed meanwhile");
  });

  test("a comment that has no author is an admin's to delete", async () => {
    const { owner, mate } = await makeTeam(1);
    const choice = { task: "DEV-1", id: await addComment(mate.ctx, { task: "DEV-1", comment: "Old" }) };
    await bench.cloud.sql("UPDATE comments SET user_id = NULL WHERE id = $1", [choice.id]);
    await expect(deleteComment(mate.ctx, choice)).rejects.toThrow("Only its author");
    await deleteComment(owner.ctx, choice);
    expect(await owner.agent.call("get_task", { task: "DEV-1" })).not.toContain("Old");
  });
});

describe("the Inbox", () => {
  test("a mention reaches only the other person, once, and leaves when seen, answered or taken back", async () => {
    const { owner, mate, inbox } = await makeTeam(1);
    const task = "DEV-1";
    const comment = `@${mate.email} and @${owner.email}`;
    const id = await addComment(owner.ctx, { task, comment });
    expect([await inbox(), await inbox(owner)]).toEqual([["mentioned you on DEV-1"], []]);
    const [alert] = await listAlertsOn(mate.ctx, (await getTask(mate.ctx, task)).id);
    await markSeen(owner.ctx, alert);
    expect(await inbox()).toHaveLength(1);
    await markSeen(mate.ctx, alert);
    await editComment(owner.ctx, { task, id, was: comment, comment: `${comment}!` });
    expect(await inbox()).toEqual([]);

    for (const end of [
      (id: string) => editComment(owner.ctx, { task, id, was: comment, comment: "Nobody" }),
      (id: string) => deleteComment(owner.ctx, { task, id }),
      () => addComment(mate.ctx, { task, comment: "On it" }),
    ]) {
      const again = await addComment(owner.ctx, { task, comment });
      expect(await inbox()).toHaveLength(1);
      await end(again);
      expect(await inbox()).toEqual([]);
    }
  });

  test("assignments in a row are one item, which shrinks as tasks are closed or given to others", async () => {
    const { owner, mate, inbox } = await makeTeam(5);
    for (const task of ["DEV-1", "DEV-2", "DEV-3"]) await updateTask(owner.ctx, { task, assignee: mate.email });
    await mate.agent.call("update_task", { task: "DEV-4", assignee: "me" });
    expect(await inbox()).toEqual(["assigned 3 tasks to you"]);
    await updateTask(owner.ctx, { task: "DEV-1", status: "canceled" });
    await updateTask(owner.ctx, { task: "DEV-2", assignee: "me" });
    expect([await inbox(), await inbox(owner)]).toEqual([["assigned DEV-3 to you"], []]);

    await setDismissed(mate.ctx, { key: (await getInbox(mate.ctx)).items[0].key, dismissed: true });
    await updateTask(owner.ctx, { task: "DEV-5", assignee: mate.email });
    expect(await inbox()).toEqual(["assigned DEV-5 to you"]);
  });
});

describe("what an agent reads", () => {
  test("a launched agent reads the comments of its start, and finds no other by any tool", async () => {
    const [task, other] = [await bench.addTask(), await bench.addTask()];
    const shown = await say(task, "Use the old API\nDone when:");
    await say(other, "A zebra elsewhere");
    const agent = await bench.launch(task);
    await say(task, "A zebra afterwards");
    await deleteComment(bench.user.ctx, { task, id: shown });
    for (const tool of ["start_task", "get_task"]) {
      const text = await agent.call(tool, { task });
      expect(text).toContain(`${bench.user.ctx.actor.name} wrote:\n> Use the old API\n> Done when:`);
      expect(text).not.toMatch(/zebra|edited since/);
    }
    const asData = { caller: agent.caller, tool: "get_task", arguments: { task }, wantsData: true };
    expect((await bench.link.call("call_tool", asData)).value.data.comments).toEqual([
      { by: bench.user.ctx.actor.name, text: "Use the old API\nDone when:" },
    ]);
    expect(await agent.call("get_task", { task: other })).not.toContain("zebra");
    expect(await agent.call("get_next_task", { project: bench.project })).not.toContain("zebra");
    expect(await agent.call("list_tasks", { query: "zebra" })).toBe("No task matches.");
    expect(await bench.hosted.call("get_task", { task })).toContain("A zebra afterwards");

    await agent.call("finish_task", { task, summary: "Done" });
    await say(task, "Thanks");
    expect((await bench.detail(task)).reports).toMatchObject([{ outdated: false }]);
  });

  test("a start that showed no comment gives none", async () => {
    const task = await bench.addTask();
    const agent = await bench.launch(task);
    await say(task, "A zebra");
    expect(await agent.call("start_task", { task })).not.toContain("zebra");
  });

  test("a later comment neither turns an approval away nor changes the revision that would hold its entry", async () => {
    const task = await bench.addTask();
    await say(task, "Before");
    const { entries, workspaceId, computerId } = await prepareQueue(bench.user.ctx, { tasks: [task] });
    await say(task, "After");
    const order = { id: randomUUID(), computerId, action: { type: "queue", workspaceId, entries } };
    await readAccount(bench.user.ctx, (tx) => checkSubject(tx, order));
    const [now] = (await prepareQueue(bench.user.ctx, { tasks: [task] })).entries;
    expect(now.revision).toBe(entries[0].revision);
    expect(now.start.task.discussion.comments.map(({ text }) => text)).toEqual(["Before", "After"]);
  });

  test("fifty long tasks with long discussions fit one approval, which says what it leaves out", async () => {
    const tasks = [];
    for (let made = 0; made < LIMITS.queuedTasks; made++)
      tasks.push(await bench.addTask({ description: "word ".repeat(3800) }));
    await bench.cloud.sql(
      `INSERT INTO comments (workspace_id, task_id, by, text, at)
       SELECT workspace_id, id, 'Ann', repeat(CASE WHEN number % 2 = 0 THEN '語' ELSE '"' END, $1::int), now()
       FROM tasks, generate_series(1, 3) WHERE description LIKE 'word %'`,
      [LIMITS.comment],
    );
    const { entries } = await prepareQueue(bench.user.ctx, { tasks });
    expect(entries).toHaveLength(LIMITS.queuedTasks);
    // The order is text in a command, which is text in a message.
    const message = JSON.stringify(JSON.stringify(JSON.stringify(entries)));
    expect(Buffer.byteLength(message)).toBeLessThan(LIMITS.messageBytes);
    for (const { start } of entries) {
      expect(brief.parse(start.task).discussion).toMatchObject({
        comments: [{ text: expect.stringMatching(/rest of this comment is left out\.\)$/) }],
        hasEarlier: true,
      });
    }
  });
});
