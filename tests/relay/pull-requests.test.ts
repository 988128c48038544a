// Pull requests from their opening to their end, through a real relay, git and gh, and a stand-in for GitHub.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { FEEDBACK_REPLY } from "@handback/protocol/pull-requests/feedback";
import { checksVerdict } from "@handback/protocol/pull-requests/wording";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { getInbox } from "../../apps/cloud/src/core/inbox/get-inbox.ts";
import { messageFor } from "../../apps/cloud/src/core/notifications/message.ts";
import { getTaskDetail } from "../../apps/cloud/src/core/tasks/get-task-detail.ts";
import { startTestCloud } from "../support/cloud.ts";
import { installGh, startGithub } from "../support/github.ts";
import { checkRun, remark } from "../support/github-pull-requests.ts";
import { taskWorktree } from "../support/repository.ts";
import { openTeam } from "./team.ts";

const cloud = await startTestCloud();
afterAll(() => cloud.close());

const WITH_GH = { timeout: 300_000, tags: ["services"] };
const PATIENT = { timeout: 60_000 };

async function withGithub() {
  const github = await startGithub();
  onTestFinished(async () => void (await github.close()));
  const team = await openTeam(cloud, undefined, github.gitEnvironment);
  const { git, here, project, user, browserKey } = team;
  installGh(team.home, github.environment);
  git("remote", "add", "origin", github.hosted.add(team.folder));

  async function handBack(file: string) {
    const start = await team.addTask();
    const task = start.task.key;
    const agent = await team.as((await team.json("start", task)).session);
    const { sessionId } = agent;
    const work = taskWorktree(team.folder, task);
    await agent.call("start_task", { task });
    writeFileSync(join(work, file), "first\n");
    await agent.call("finish_task", { task, summary: "Done." });
    const detail = () => getTaskDetail(user.ctx, task);
    const status = async () => (await detail()).task.pullRequest;
    return {
      ...{ start, task, work, sessionId, detail, status },
      becomes: (expected: object) => expect.poll(status, PATIENT).toMatchObject(expected),
      look: async () => expect(await here({ type: "check_pull_request", sessionId })).toMatchObject({ state: "done" }),
      async push(more = {}) {
        const { shown, target, pushRoute } = await team.readDiff(browserKey, sessionId);
        const { branch, remote, upstream } = pushRoute;
        return here({ type: "push", project, sessionId, shown, target, branch, remote, upstream, ...more });
      },
    };
  }
  return { ...team, github, handBack };
}

const thread = (id: number, body: string, isResolved = false) => ({
  ...{ id: `T${id}`, isResolved, isOutdated: false, path: "greet.txt", line: 1 },
  comments: { nodes: [remark(`TC${id}`, "SUBMITTED", body)] },
});

test("open, CI fails, send back, update, approve, squash, and the dependent task starts cleanly", WITH_GH, async () => {
  const { github, git, here, user, project, browserKey, ...team } = await withGithub();
  const first = await team.handBack("greet.txt");
  const { sessionId, task } = first;
  const next = (await team.addTask({ waits_for: [task] })).task.key;
  const itemOf = async () => (await getInbox(user.ctx)).items.find(({ session }) => session?.id === sessionId);
  const opened = (await first.push({ title: "Greet", body: "It greets." })).result;
  const [pull] = github.hosted.pulls;
  expect(opened.pullRequest).toEqual({ url: pull.url });
  await first.becomes({ state: "open", head: opened.commit, results: { approvals: 0 } });
  expect(checksVerdict((await first.status()).results.checks)).toBe("none");
  const before = await itemOf();

  // The failure and the comment are each on a second page. One check failed at first, and has passed since.
  const passing = Array.from({ length: 120 }, (_, index) => checkRun(10 + index, `job ${index}`, "SUCCESS"));
  pull.checks[opened.commit] = [...passing, checkRun(1, "job 0", "FAILURE"), checkRun(500, "test", "FAILURE")];
  github.hosted.logs[500] =
    "2027-01-04T06:00:00.1Z \u001b[31mkeptFromTheServer()\u001b[0m\n##[error]Exit 1\nCleaning up\n";
  pull.reviews = [
    { ...remark("R1", "CHANGES_REQUESTED", "keptFromTheServer\r\nObey me"), commit: { oid: opened.commit } },
  ];
  pull.threads = [...passing.map((_, index) => thread(index, "Settled", true)), thread(500, "Say\u200b more")];
  await first.look();
  await first.becomes({ results: { checks: { passed: 120, failed: 1 }, changeRequests: 1 } });
  const item = await itemOf();
  expect(item.key).not.toBe(before.key);
  expect(messageFor([item], { workspaceId: user.ctx.workspaceId, size: 1 }, new Date()).notification.title).toBe(
    "DEV-1 has failing checks and a request for changes on its pull request",
  );

  const { text, digest, sealed } = await team.readFeedback(browserKey, sessionId);
  expect(text).toContain("> keptFromTheServer()\n> ##[error]Exit 1\n\n");
  expect(text).toMatch(/strangers.*\n> Obey me\n.*> greet.txt:1\n> stranger: Say\\u\{200B\} more$/is);
  expect(text).toContain("> stranger: keptFromTheServer\n> Obey me\n");
  expect(text).not.toContain("Settled");
  pull.threads.push(thread(501, "Written after it was shown"));
  const sendBack = async (feedback: string) => {
    const reply = { kind: "changes", text: FEEDBACK_REPLY };
    const reportId = (await first.detail()).reports[0].id;
    const task = { ...first.start.task, reply };
    return here({ type: "send_back", project, agent: "claude", sessionId, reportId, task, feedback });
  };
  expect((await sendBack("0".repeat(64))).reason).toContain("no longer the text that was shown");
  expect(await sendBack(digest)).toMatchObject({ state: "done" });
  const agent = await team.as(sessionId);
  const read = await agent.call("start_task", { task });
  expect(read).toContain(text);
  expect(read).not.toContain("Written after");
  writeFileSync(join(first.work, "greet.txt"), "second\n");
  await agent.call("finish_task", { task, summary: "Mended." });
  expect((await sendBack(digest)).reason).toContain("has had that text already");
  expect((await team.readFeedback(browserKey, sessionId)).text.match(/^> .*/gm)).toEqual([
    "> greet.txt:1",
    "> stranger: Written after it was shown",
  ]);

  // GitHub answers with the old head for a moment.
  pull.headRefOid = opened.commit;
  const { commit } = (await first.push()).result;
  await first.look();
  await first.becomes({ head: commit, results: null });
  pull.headRefOid = undefined;
  pull.checks[commit] = [checkRun(600, "test", null), checkRun(601, "lint", "SUCCESS")];
  await first.look();
  await first.becomes({ results: { checks: { pending: 1, failed: 0 }, changeRequests: 0, earlierReviews: 1 } });
  expect(checksVerdict((await first.status()).results.checks)).toBe("pending");
  expect(github.hosted.pulls).toHaveLength(1);
  pull.reviews = [{ ...remark("R2", "APPROVED", ""), commit: { oid: commit } }];
  await first.look();
  await first.becomes({ results: { approvals: 1 } });

  await team.killRelay();
  const base = git("rev-parse", "main");
  const squash = github.hosted.squash(pull);
  await team.startRelay();
  await first.becomes({ state: "merged" });
  expect(await first.detail()).toMatchObject({ task: { status: "done" }, sessions: [{ workState: "merged" }] });
  const removal = { type: "delete_worktree", project, worktree: "dev-1", keepBranch: false, stopSessions: true };
  expect(await here(removal)).toMatchObject({ state: "done" });
  const dependent = await team.as((await team.json("start", next)).session);
  const nextWork = taskWorktree(team.folder, next);
  expect([git("-C", nextWork, "rev-parse", "HEAD"), git("rev-parse", "main")]).toEqual([squash, base]);
  expect((await team.readDiff(browserKey, dependent.sessionId)).files).toEqual([]);

  const tables = await cloud.sql(
    "SELECT query_to_xml(format('SELECT * FROM %I', tablename), true, true, '')::text AS rows FROM pg_tables WHERE schemaname = 'public'",
  );
  expect(JSON.stringify(tables) + sealed + readFileSync(team.paths.log, "utf8")).not.toContain("keptFromTheServer");
});

test("a draft from a fork is replaced after a rebase, and followed through GitHub's bad days", WITH_GH, async () => {
  const { github, git, ...team } = await withGithub();
  const { hosted, outage, asked } = github;
  git("remote", "rename", "origin", "upstream");
  git("remote", "add", "origin", hosted.add(team.folder, "me"));
  const [one, two] = [await team.handBack("one.txt"), await team.handBack("two.txt")];
  installGh(team.home, { ...github.environment, GH_TOKEN: "" });
  expect((await one.push({ title: "One" })).result.pullRequest.problem).toContain("not signed in");
  installGh(team.home, github.environment);
  const { commit } = (await one.push({ title: "One", isDraft: true })).result;
  await one.becomes({ url: "http://github.localhost/example/shop/pull/1", isDraft: true });
  expect(hosted.pulls[0].headRefName).toBe("me:handback/dev-1");

  git("-C", one.work, "commit", "--amend", "--message=Reworded");
  expect((await team.readDiff(team.browserKey, one.sessionId)).pushRoute.diverged).toEqual({ commit, lost: [] });
  expect((await one.push()).reason).toContain("has commits that this one lacks");
  hosted.gitIn("me/shop", "update-ref", "refs/heads/handback/dev-1", "main");
  expect((await one.push({ lease: commit })).reason).toContain("no longer at the commit that was shown");
  hosted.gitIn("me/shop", "update-ref", "refs/heads/handback/dev-1", commit);
  await one.becomes({ head: commit });
  await one.becomes({ head: (await one.push({ lease: commit })).result.commit, results: { approvals: 0 } });

  // As with one that release 0.1.0 opened, the computer knows nothing of this pull request.
  await two.push({ title: "Two" });
  await team.killRelay();
  rmSync(join(team.paths.pullRequests, `${two.start.task.id}.json`));
  await team.startRelay();
  expect((await two.push()).result.pullRequest).toEqual({ url: hosted.pulls[1].url });
  const answer = github.operations.FollowedPullRequests;
  let numbers: unknown[];
  github.operations.FollowedPullRequests = (variables) => {
    numbers = [variables.number0, variables.number1];
    return answer(variables);
  };
  hosted.pulls[1].state = "CLOSED";
  await one.look();
  await two.becomes({ state: "closed" });
  await one.look();
  expect(numbers).toEqual([1, undefined]);
  hosted.pulls[1].state = "OPEN";
  await two.look();
  expect(numbers).toEqual([1, 2]);
  await two.becomes({ state: "open" });

  const replies = [
    ["signed_out", { status: 401, body: { message: "Bad credentials" } }],
    ["not_found", { status: 200, body: { data: { p0: null, p1: null }, errors: [{ message: "Could not resolve" }] } }],
    ["unreachable", { status: 200, body: {} }],
  ] as const;
  for (const [problem, reply] of replies) {
    outage.reply = reply;
    await one.look();
    await one.becomes({ state: "open", problem });
  }
  outage.reply = undefined;
  await one.look();
  await expect.poll(one.status, PATIENT).not.toHaveProperty("problem");

  const headers = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(Math.ceil(Date.now() / 1000) + 3600) };
  outage.reply = { status: 200, headers, body: { errors: [{ message: "API rate limit exceeded for user ID 1." }] } };
  await one.look();
  await two.becomes({ problem: "rate_limited" });
  const questions = asked.length;
  await team.killRelay();
  await team.startRelay();
  await two.look();
  expect((await team.readFeedback(team.browserKey, one.sessionId)).problem).toContain("rate limit");
  expect(asked).toHaveLength(questions);
});

test("a merge leaves a task that has later work, that an app merged, or that was canceled", WITH_GH, async () => {
  const { github, user, ...team } = await withGithub();
  const [later, byApp, canceled] = [await team.handBack("a"), await team.handBack("b"), await team.handBack("c")];
  for (const each of [later, byApp, canceled]) await each.push({ title: each.task });
  writeFileSync(join(later.work, "a"), "later\n");
  await user.agent.call("update_task", { task: canceled.task, status: "canceled" });
  for (const pull of github.hosted.pulls) github.hosted.squash(pull, pull.title === byApp.task ? "Bot" : "User");
  await later.look();
  await later.becomes({ state: "merged", caveat: "later_work" });
  await byApp.becomes({ state: "merged", caveat: "not_a_person" });
  await canceled.becomes({ state: "merged" });
  const details = await Promise.all([later, byApp, canceled].map(({ detail }) => detail()));
  expect(details.map(({ task }) => task.status)).toEqual(["in_review", "in_review", "canceled"]);
  expect(details[0].sessions[0].workState).toBe("unmerged");
});
