// Records what release 0.1.0 stores. It runs only in a built checkout of that release: see README.md beside it.
// Its system.ts must pass on NODE_OPTIONS and CLOCK_SHIFT, if the recording is to be made with shifted-clock.mjs.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { exportPublicKey } from "@handback/protocol/commands/signatures";
import { accountChallenge } from "@handback/protocol/commands/signed-text";
import { expect, test } from "vitest";
import { unsealAuthenticators } from "../../apps/cloud/src/core/accounts/check-code.ts";
import { makeChallenge } from "../../apps/cloud/src/core/accounts/check-touch.ts";
import { renewRecoveryCodes } from "../../apps/cloud/src/core/accounts/authenticators.ts";
import { storeIdentity } from "../../apps/cloud/src/core/accounts/identities.ts";
import { makeLink } from "../../apps/cloud/src/core/accounts/mailed-links.ts";
import { signInWithPasskey } from "../../apps/cloud/src/core/accounts/passkey-sign-in.ts";
import { beginPasskey, finishPasskey } from "../../apps/cloud/src/core/accounts/passkeys.ts";
import { requestVerification, verifyAddress } from "../../apps/cloud/src/core/accounts/profile.ts";
import { signIn } from "../../apps/cloud/src/core/accounts/sign-ins.ts";
import { expireCommands } from "../../apps/cloud/src/core/commands/delivery.ts";
import { sendOrder } from "../../apps/cloud/src/core/commands/send-order.ts";
import { createPairingCode } from "../../apps/cloud/src/core/computers/pairing.ts";
import { setDismissed } from "../../apps/cloud/src/core/inbox/dismiss.ts";
import { getInbox } from "../../apps/cloud/src/core/inbox/get-inbox.ts";
import * as notifications from "../../apps/cloud/src/core/notifications/subscriptions.ts";
import { updateProject } from "../../apps/cloud/src/core/projects/update-project.ts";
import { setPreference } from "../../apps/cloud/src/core/notifications/preferences.ts";
import { addMarks } from "../../apps/cloud/src/core/inbox/marks.ts";
import { changeWorkspace } from "../../apps/cloud/src/core/context.ts";
import { answerQuestion } from "../../apps/cloud/src/core/sessions/questions.ts";
import { getTaskStory } from "../../apps/cloud/src/core/tasks/get-task-story.ts";
import { markTaskDone } from "../../apps/cloud/src/core/tasks/mark-task-done.ts";
import { invite } from "../../apps/cloud/src/core/workspaces/invite.ts";
import { IMAGES } from "../cloud/bench.ts";
import { allow, connectByOauth } from "../oauth/flow.ts";
import { openTeam } from "../relay/team.ts";
import { PASSWORD, startTestCloud } from "../support/cloud.ts";
import { makePasskey } from "../support/passkey.ts";
import { outputOf } from "../support/program.ts";
import { makePushBrowser } from "../support/push-service.ts";
import { findFreePort } from "../support/scratch.ts";
import { prepareSystem } from "../support/system.ts";
import { admit, found, tokenIn } from "../support/teams.ts";
import { launchOnWire, openPage, pairWireComputer } from "../support/wire.ts";

const OUT = process.env.RECORD_TO;
const secret = "a-made-up-secret-for-the-recording-of-0.1.0";
const passphrase = "a made-up passphrase";
const client = { address: "127.0.0.1", userAgent: "Firefox" };

test("record", async () => {
  const mail = { SMTP_URL: `smtp://127.0.0.1:${await findFreePort()}`, SMTP_FROM: "handback@example.com" };
  const cloud = await startTestCloud({ HANDBACK_SECRET: secret, HANDBACK_RATE_FACTOR: "100", ...mail });
  const { services, sql } = cloud;
  services.push.send = async () => 201;
  const addUser = cloud.addUser;
  const team = await openTeam(
    { ...cloud, addUser: () => addUser("owner@example.com") },
    { "README.md": "# Example\n", ".gitignore": ".env\n" },
  );
  const { user, withCode, line, project, computerId, here } = team;
  const { userId } = user.ctx.actor;
  const one = async (statement) => {
    await expect.poll(() => sql(statement), { message: statement }).not.toEqual([]);
    return (await sql(statement))[0];
  };

  // Accounts.
  const passkey = makePasskey(cloud.url, "Security key");
  await finishPasskey(withCode, passkey.register(await beginPasskey(withCode, {}, client.address)));
  const ticket = await makeChallenge(services);
  await signInWithPasskey(services, { ticket, ...passkey.touch(await accountChallenge(ticket)) }, client);
  const recoveryCodes = await renewRecoveryCodes(withCode);
  await verifyAddress(user.ctx, { secret: tokenIn(await makeLink(services, "verify", { email: user.email, userId })) });
  await makeLink(services, "sign-up", { email: "newcomer@example.com" });
  await makeLink(services, "reset", { email: user.email, userId });
  const vouched = { provider: "github", subject: "1", label: "owner", verifiedEmail: null };
  const github = {
    ...services,
    config: { ...services.config, providers: [{ id: "github", name: "GitHub", issuer: "https://github.example.com" }] },
  };
  await services.database.asServer((db) => storeIdentity(github, db, userId, vouched));
  await signIn(services, { email: "nobody@example.com", password: "a wrong guess" }, client).catch(() => {});
  const oauth = await connectByOauth(cloud, { ctx: withCode });
  const refreshed = await oauth.refresh();
  expect(refreshed.status).toBe(200);

  // A team, whose member's computer is spoken for message by message.
  const owner = await found({ ...user, ctx: withCode }, "Acme");
  const admin = await admit(owner, await addUser("admin@example.com"), "admin");
  const member = await admit(owner, await addUser("member@example.com"));
  await invite(owner.ctx, { email: "invited@example.com", role: "member" });
  await notifications.subscribe(admin.ctx, makePushBrowser().address);
  await setPreference(admin.ctx, { kind: "review", wanted: false });
  const laptop = await pairWireComputer(cloud, member, "laptop");
  const link = await laptop.connect();
  const must = async (answer) => expect(await answer).toMatchObject({ ok: true });
  await member.agent.call("create_project", { name: "Website", key: "WEB" });
  let made = 0;
  const add = async (title, fields = {}) => {
    await member.agent.call("create_task", { project: "WEB", title, ...fields });
    return `WEB-${++made}`;
  };
  const launch = async (title, fields?) => launchOnWire(link, await add(title, fields));
  const begin = async (title, fields?) => {
    const run = await launch(title, fields);
    await must(link.tell(run.queued("start_task", {})));
    return run;
  };
  const sendBack = async (run, reply) => {
    const [report] = (await getTaskStory(member.ctx, run.start.task.key)).reports;
    await must(
      link.call("claim_run", {
        ...run.claim,
        commandId: randomUUID(),
        sendBack: { sessionId: run.run.sessionId, reportId: report.id, reply },
      }),
    );
  };
  await add("Someday", { status: "backlog", priority: "low", done_by: "human", assignee: "admin@example.com" });
  await add("Café menu", {
    description: 'Line one\n\n\t"Two" \\ 日本語 🎉',
    priority: "urgent",
    done_by: "codex",
    run_in: "desktop",
    computer: "laptop",
    needs: ["figma"],
    waits_for: ["WEB-1"],
  });
  await member.agent.call("update_task", {
    task: await add("Dropped", { priority: "medium", done_by: "copilot", run_in: "cloud" }),
    status: "canceled",
  });
  await add("For Pi", { done_by: "pi", priority: "high" });
  await launch("Starting", { done_by: "claude" });
  const running = await begin("Running");
  await must(
    link.tell(
      running.queued("report_progress", {
        message: "Which font?",
        kind: "question",
        plan: [{ step: "Read", done: true }, { step: "Write" }],
      }),
    ),
  );
  await must(
    link.tell({
      type: "usage",
      ...running.run,
      usage: { inputTokens: 1200, cachedTokens: 300, outputTokens: 45, workingMilliseconds: 120_000 },
    }),
  );
  await must(
    link.tell({
      type: "environment",
      ...running.run,
      model: "example-model",
      servers: [{ name: "figma", state: "connected" }],
    }),
  );
  await must(link.tell({ type: "activity", ...running.run, activity: "waiting_permission" }));
  const failed = await launch("Failed");
  await must(
    link.tell({
      type: "ended",
      ...failed.run,
      how: "exited",
      exitCode: 3,
      reason: "It exited at once.",
      lastOutput: "No such model",
    }),
  );
  const stopped = await begin("Stopped");
  await must(link.tell({ type: "ended", ...stopped.run, how: "stopped" }));
  const partial = await begin("Sent back");
  await must(link.tell(partial.queued("finish_task", { summary: "Half of it.", outcome: "partial" })));
  await sendBack(partial, { kind: "changes", text: "Do the other half." });
  const blocked = await begin("Answered");
  await must(
    link.tell(
      blocked.queued("finish_task", { summary: "I need a colour.", outcome: "blocked", questions: ["Which colour?"] }),
    ),
  );
  await sendBack(blocked, { kind: "answers", text: "Blue." });
  const outside = await add("Outside");
  await member.agent.call("start_task", { task: outside, agent: "codex" });
  const asking = member.agent.call("ask_user", { task: outside, question: "Tabs or spaces?" });
  await answerQuestion(member.ctx, { questionId: (await one("SELECT id FROM questions")).id, text: "Spaces." });
  await asking;
  const upload = /https?:\/\/[^\s'"]+/.exec(
    await member.agent.call("attach_image", { task: outside, caption: "The logo" }),
  )[0];
  expect((await fetch(upload, { method: "PUT", body: IMAGES.gif })).ok).toBe(true);
  await member.agent.call("finish_task", { task: outside, summary: "Drew the logo." });
  for (const [agent, activity] of [
    ["shell", "idle"],
    ["copilot", "waiting_trust"],
    ["pi", "waiting_answer"],
    ["codex", "working"],
  ]) {
    const run = { workspaceId: owner.ctx.workspaceId, sessionId: randomUUID(), run: 1 };
    await must(
      link.tell({
        type: "opened",
        ...run,
        projectId: running.start.project.id,
        agent,
        label: `Loose ${agent}`,
        folder: "/project",
        askedBy: { proof: "command" },
      }),
    );
    await must(link.tell({ type: "activity", ...run, activity }));
    if (agent === "shell") await must(link.tell({ type: "deleted", ...run }));
  }
  for (const [where, agent] of [
    ["desktop", "claude"],
    ["cloud", "claude"],
  ]) {
    const { value: start } = await link.call("prepare_start", {
      task: await add(`In the ${where}`, { run_in: where }),
    });
    await must(
      link.call("claim_run", { ...running.claim, commandId: randomUUID(), taskId: start.task.id, agent, where }),
    );
  }
  await must(
    link.call("show_prompts", {
      prompts: [{ id: randomUUID(), sessionId: running.run.sessionId, tool: "Bash", input: '{"command":"ls"}' }],
    }),
  );
  await setDismissed(member.ctx, { key: (await getInbox(member.ctx)).items.at(-1).key, dismissed: true });
  const [{ key: item }] = (await getInbox(member.ctx)).items;
  await changeWorkspace(member.ctx, (tx) => addMarks(tx, "notified", [item]));
  for (const [key, agent] of [
    ["AA", "codex"],
    ["BB", "copilot"],
    ["CC", "pi"],
  ]) {
    await member.agent.call("create_project", { name: `For ${agent}`, key });
    await updateProject(member.ctx, { project: key, agent });
  }

  // A real relay.
  await updateProject(user.ctx, { project: "DEV", agent: "claude", computerId });
  for (const [key, value] of [
    ["max-sessions", "7"],
    ["default-agent", "codex"],
    ["agent-access", "confirm"],
    ["agent-tools", "on"],
    ["agents.codex.args", "--model example"],
    ["agents.pi.command", "my-pi"],
  ])
    await team.set(key, value);
  for (const [key, value] of [
    ["isolate", "on"],
    ["copy", ".env"],
    ["setup", "true"],
  ])
    await outputOf(team.run("project", "set", "DEV", key, value));
  await outputOf(team.run("keys", "accept", await passkey.fingerprint));
  const newKey = () => generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey;
  const viewing = JSON.stringify({
    id: randomUUID(),
    computerId,
    expiresAt: Date.now() + 20_000,
    action: { type: "begin_viewing" },
    viewingKey: exportPublicKey(newKey()),
  });
  await sendOrder(user.ctx, { order: viewing, passkey: await passkey.touchOrder(viewing) });
  expect(await here({ type: "create_worktree", project, branch: "docs", mode: "new", name: "Manual" })).toMatchObject({
    state: "done",
  });
  async function work(title, fields = {}) {
    const task = (await team.addTask({ title, ...fields })).task.key;
    const agent = await team.as((await team.json("start", task)).session);
    await agent.call("start_task", { task });
    const { folder, conversationId } = team.recordOf(agent.session);
    const transcripts = join(team.home, ".claude/projects", folder.replace(/[^a-zA-Z0-9]/g, "-"));
    mkdirSync(transcripts, { recursive: true });
    const message = {
      id: "msg_1",
      role: "assistant",
      model: "example-model",
      content: [],
      usage: { input_tokens: 100, cache_read_input_tokens: 20, output_tokens: 5 },
    };
    writeFileSync(
      join(transcripts, `${conversationId}.jsonl`),
      `${JSON.stringify({ type: "assistant", uuid: randomUUID(), timestamp: new Date().toISOString(), message })}\n`,
    );
    writeFileSync(join(folder, "greeting.txt"), `${title}\n`);
    writeFileSync(join(team.home, "shot.png"), IMAGES.png);
    writeFileSync(join(team.home, "shot.webp"), IMAGES.webp);
    return { ...agent, task, call: (tool, input = {}) => agent.call(tool, { task, ...input }) };
  }
  const first = await work("Greet in Portuguese", {
    description: "Say **olá** to everyone.",
    done_when: ["It says olá", "It has a test"],
  });
  const second = await work("Archive the greetings");
  await first.call("finish_task", {
    summary: "Added the greeting.",
    details: "It lives in one file.",
    verify: ["Read greeting.txt"],
    questions: ["Spanish too?"],
    follow_ups: ["DEV-2"],
    criteria: [
      { item: "1", verdict: "met", note: "See the file." },
      { item: "2", verdict: "partly", note: "Only by hand." },
    ],
    links: [{ label: "Pull request", url: "https://example.com/pull/1" }],
    images: [{ path: join(team.home, "shot.png"), caption: "The greeting" }],
  });
  await one("SELECT FROM reports WHERE changes IS NOT NULL");
  await markTaskDone(user.ctx, { task: first.task });
  await expect.poll(() => team.recordOf(first.session).process).toBe("ended");
  const third = await work("Choose a farewell");
  const asked = third.call("ask_user", { question: "Formal or not?" });
  const question = await one("SELECT id, text FROM questions WHERE at_relay");
  await here({
    type: "answer",
    sessionId: third.sessionId,
    questionId: question.id,
    question: question.text,
    text: "Not formal.",
  });
  await asked;
  third.call("ask_user", { question: "With a wave?" }).catch(() => {});
  await one("SELECT FROM questions WHERE answer IS NULL");

  const waiting = await team.addTask({ title: "Waits for Allow" });
  const unfinished = await team.addTask({ title: "Was being launched" });
  const pending = await team.addTask({ title: "Waits for the computer" });
  const closed = await work("Closed while offline");
  line.set("cut");
  await expect.poll(() => user.agent.call("list_computers")).toContain("offline");
  await closed.call("report_progress", { message: "Too late." });
  await user.agent.call("close_session", { session: closed.session });
  line.set("up");
  await expect.poll(async () => (await team.json("status")).outbox.waiting).toBe(0);
  const denied = await team.addTask({ title: "Denied" });
  expect(await team.order(user.ctx, denied)).toMatchObject({ state: "refused", needs: "code" });
  await team.order(withCode, denied);
  await team.answer("deny");
  expect(await here({ type: "rename_worktree", project, worktree: "absent", name: "Other" })).toMatchObject({
    state: "failed",
  });
  await team.newAgent("Manual").then((loose) => team.json("stop", loose.session));
  await here({ type: "create_worktree", project, branch: "spare", mode: "new" });
  expect(await team.order(withCode, waiting, newKey())).toMatchObject({ state: "waiting" });
  await outputOf(team.run("open"));

  // The link is cut in the middle of a launch, and work goes on without the server.
  await team.set("startup-script", 'touch "$HOME/held"; while [ -e "$HOME/hold" ]; do sleep 0.05; done');
  writeFileSync(join(team.home, "hold"), "");
  team.send(user.ctx, unfinished, team.browserKey).catch(() => {});
  await expect.poll(() => existsSync(join(team.home, "held"))).toBe(true);
  line.set("cut");
  await expect.poll(() => user.agent.call("list_computers")).toContain("offline");
  rmSync(join(team.home, "hold"));
  await expect.poll(team.log).toMatch(/goes on once it is back/);
  await second.call("report_progress", { message: "Nearly there." });
  await second.call("finish_task", {
    summary: "Archived offline.",
    images: [{ path: join(team.home, "shot.webp"), caption: "The archive" }],
  });
  const queued = () =>
    team
      .stored("outbox")
      .map((name) => readFileSync(join(team.system.home, "relay/outbox", name), "utf8"))
      .join();
  await expect.poll(queued).toContain('"changes"');
  await team.send(withCode, pending);
  const brief = JSON.stringify({ id: randomUUID(), computerId, expiresAt: Date.now() + 1500, action: denied });
  await sendOrder(withCode, { order: brief });
  await expect
    .poll(async () => {
      await expireCommands(services);
      return sql("SELECT FROM commands WHERE state = 'expired'");
    })
    .not.toEqual([]);
  await team.killRelay();
  const { execFileSync } = await import("node:child_process");
  const pids = execFileSync("ps", ["-eo", "pid"], { encoding: "utf8" })
    .split(/\s+/)
    .filter((pid) => /^\d+$/.test(pid));
  const cwdOf = (pid) => {
    try {
      return execFileSync("readlink", [`/proc/${pid}/cwd`], { encoding: "utf8" }).trim();
    } catch {
      return "";
    }
  };
  for (const pid of pids) if (cwdOf(pid) === team.recordOf(third.session).folder) process.kill(Number(pid), "SIGTERM");
  await expect.poll(() => existsSync(team.paths.exits) && team.stored("exits").length).toBeGreaterThan(0);

  await allow({ ctx: withCode }, oauth.client_id);
  const pairingCode = (await createPairingCode(withCode)).code;
  await openPage(cloud, member);
  await requestVerification(member.ctx);
  await one("SELECT FROM letters");

  // This machine's paths give way to placeholders, before the export and the backup are made.
  const places = {
    project: team.folder,
    home: team.system.home,
    user: team.home,
    url: line.url,
    checkout: process.cwd(),
  };
  const hide = (text) =>
    Object.entries(places).reduce((all, [name, value]) => all.replaceAll(value, `{${name}}`), text);
  const columns = await sql(
    "SELECT table_name t, column_name c, udt_name type, is_nullable FROM information_schema.columns WHERE table_schema = 'public' AND table_name <> '_migrations' ORDER BY 1, ordinal_position",
  );
  for (const { t, c, type } of columns.filter(({ type }) => ["text", "jsonb"].includes(type))) {
    for (const [name, value] of Object.entries(places))
      await sql(`UPDATE ${t} SET "${c}" = replace("${c}"::text, $1, $2)::${type} WHERE strpos("${c}"::text, $1) > 0`, [
        value,
        `{${name}}`,
      ]);
  }
  rmSync(OUT, { recursive: true, force: true });
  mkdirSync(OUT, { recursive: true });
  for (const [name, id] of [
    ["personal", user.ctx.workspaceId],
    ["team", owner.ctx.workspaceId],
  ]) {
    const response = await fetch(`${cloud.url}/api/exports/${id}`, { headers: { cookie: user.cookie } });
    console.log(response.status, response.headers.get("content-disposition"));
    writeFileSync(join(OUT, `${name}-export.tgz`), Buffer.from(await response.arrayBuffer()));
  }
  const { config, database } = cloud.platform;
  const source = await prepareSystem({
    environment: { HANDBACK_HOME: config.home, DATABASE_URL: database.url, HANDBACK_SECRET: secret },
  });
  await outputOf(source.cloud(["backup", join(OUT, "server.backup")], { input: passphrase }));
  const lines = [];
  for (const t of new Set(columns.map(({ t }) => t))) {
    const rows = await sql(`SELECT to_json(t) AS row FROM ${t} t`);
    if (rows.length === 0) console.log("EMPTY", t);
    lines.push(...rows.map(({ row }) => JSON.stringify([t, row])));
    for (const { c } of columns.filter((column) => column.t === t))
      if (rows.every(({ row }) => row[c] === null)) console.log("NULL", t, c);
  }
  for (const { type, label } of await sql(
    "SELECT typname type, enumlabel label FROM pg_enum JOIN pg_type t ON t.oid = enumtypid JOIN pg_namespace n ON n.oid = typnamespace WHERE nspname = 'public'",
  )) {
    const uses = columns
      .filter((column) => column.type === type)
      .map(({ t, c }) => `SELECT FROM ${t} WHERE "${c}" = '${label}'`);
    if ((await sql(uses.join(" UNION ALL "))).length === 0) console.log("UNUSED", type, label);
  }
  writeFileSync(join(OUT, "database.jsonl"), `${lines.join("\n")}\n`);
  const files = [];
  for (const [place, folder] of [
    ["server", config.home],
    ["home", places.home],
    ["project", places.project],
  ]) {
    for (const name of readdirSync(folder, { recursive: true }).sort()) {
      if (!statSync(join(folder, name)).isFile() || /^\.git\/hooks|\.lock$/.test(name)) continue;
      const bytes = readFileSync(join(folder, name));
      const isText = !bytes.includes(0) && Buffer.from(String(bytes)).equals(bytes);
      files.push(
        JSON.stringify({
          path: `{${place}}/${name}`,
          ...(isText ? { text: hide(String(bytes)) } : { base64: bytes.toString("base64") }),
        }),
      );
    }
  }
  writeFileSync(join(OUT, "files.jsonl"), `${files.join("\n")}\n`);
  const [{ secret: totp }] = await services.database.asPerson(userId, (db) =>
    unsealAuthenticators(services, db, userId),
  );
  const sequences = Object.fromEntries(
    (await sql("SELECT sequencename, last_value::int FROM pg_sequences WHERE schemaname = 'public'")).map(
      Object.values,
    ),
  );
  const known = {
    at: Date.now(),
    url: cloud.url,
    lastMigration: "0016_task_in_full",
    sequences,
    secret,
    passphrase,
    email: user.email,
    password: PASSWORD,
    totp,
    recoveryCode: (recoveryCodes.recoveryCodes ?? recoveryCodes)[0],
    signIn: user.cookie.split("=")[1],
    membersSignIn: member.cookie.split("=")[1],
    pairingCode,
    personal: { id: user.ctx.workspaceId, token: user.token },
    team: { id: owner.ctx.workspaceId, token: owner.token },
    oauth: { clientId: oauth.client_id, accessToken: refreshed.access_token, refreshToken: refreshed.refresh_token },
  };
  writeFileSync(join(OUT, "known.json"), JSON.stringify(known, null, 2));
});
