// Handback's extensions inside the real Copilot and Pi, under their adapters and the keeper.
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { AGENT_ADAPTERS } from "../../apps/relay/src/agents/adapters.ts";
import type { Agent as Script } from "../support/model/conversation.ts";
import { awaitCommandEnd } from "./background-command.ts";
import { openBench, PATIENCE_MILLISECONDS, SLOW } from "./bench.ts";

const PATIENT = { timeout: PATIENCE_MILLISECONDS };
/** It says that it has begun, and runs until the test lets it end. */
const LONG_COMMAND = "sh long.sh";

/** The test itself plays the model, through the script that `nextConversation` gives. */
async function open(agent: "copilot" | "pi", permissionPrompts: boolean) {
  const bench = await openBench(agent, { permissionPrompts });
  const nextConversation = () =>
    new Promise<Script>((resolve) => bench.model.script((script) => new Promise(() => resolve(script))));
  const has = (name: string) => existsSync(join(bench.folder, name));
  writeFileSync(join(bench.folder, "long.sh"), 'touch "$1.begun"; until test -e "$1.go"; do sleep 0.1; done');
  const letEnd = (name: string) => writeFileSync(join(bench.folder, `${name}.go`), "");
  /** The CLI starts the extension in its own time, which may be after its first request to the model. */
  async function launch(given) {
    const session = await bench.launch(given);
    await expect.poll(() => existsSync(join(session.privateFolder, "listener")), PATIENT).toBe(true);
    return session;
  }
  return { ...bench, launch, nextConversation, has, letEnd };
}

for (const agent of ["copilot", "pi"] as const) {
  // Pi needs a newer Node.
  const options = { ...SLOW, tags: agent === "pi" ? ["services"] : [] };
  test(`${agent} takes each message once and as text, whatever it is doing`, options, async () => {
    const { launch, nextConversation, has, letEnd } = await open(agent, false);
    const begun = nextConversation();
    const session = await launch({ firstMessage: "Begin." });
    const script = await begun;
    async function endTurn() {
      await session.reaches("working");
      await script.say("Done.");
      await session.reaches("idle");
    }

    // It arrives after the running command, although a relay that has restarted offers it again.
    const id = randomUUID();
    const running = script.runCommand(`${LONG_COMMAND} first`);
    await expect.poll(() => has("first.begun"), PATIENT).toBe(true);
    expect(await session.deliver("!touch ran.txt", id)).toBeNull();
    expect(await session.deliver("!touch ran.txt", id)).toBeNull();
    letEnd("first");
    await awaitCommandEnd(script, await running);
    expect(script.lastRequest.userMessages).toEqual(["Begin.", "!touch ran.txt"]);
    await script.nextMessage();
    await endTurn();

    // It wakes an idle session, and leaves a person's draft alone.
    await session.press("half a thought");
    await session.shows("half a thought");
    expect(await session.deliver("/clear")).toBeNull();
    expect(await script.nextMessage()).toBe("/clear");
    await endTurn();
    await session.shows("half a thought");
    await session.press("\x15");
    await expect.poll(session.screen, PATIENT).not.toContain("half a thought");

    // An interruption loses no message, and they keep their order.
    expect(await session.deliver("Work on.")).toBeNull();
    await script.nextMessage();
    await session.reaches("working");
    const [stopId, lastId] = [randomUUID(), randomUUID()];
    // The extension may hear later than the model that the message before was read.
    await expect.poll(() => session.deliver("Stop.", stopId), PATIENT).toBeNull();
    expect(await session.deliver("Then rest.", lastId)).toBe(agent === "copilot" ? "working" : null);
    // On a busy computer, Copilot's second Esc can come too late.
    const isInterrupted = async () => /aborted|cancelled by user/.test(await session.screen());
    const interrupt = async () => (await isInterrupted()) || ((await session.endTurn()) === null && isInterrupted());
    await expect.poll(interrupt, { ...PATIENT, interval: 5000 }).toBe(true);
    expect(await script.nextMessage()).toBe("Stop.");
    await expect.poll(() => session.deliver("Then rest.", lastId), PATIENT).toBeNull();
    await awaitCommandEnd(script, await script.runCommand("true"));
    expect(script.lastRequest.userMessages).toEqual([
      ...["Begin.", "!touch ran.txt", "/clear"],
      ...["Work on.", "Stop.", "Then rest."],
    ]);
    await endTurn();
    expect(has("ran.txt")).toBe(false);

    // The CLI starts the extension again for a new conversation.
    const command = agent === "pi" ? "/new" : "/clear";
    const second = nextConversation();
    const listeningSince = () => statSync(join(session.privateFolder, "listener")).mtimeMs;
    const earlier = listeningSince();
    await session.press(`\x1b[200~${command}\x1b[201~`);
    await session.shows(new RegExp(`─\\n[❯\\s]*${command}`));
    await session.press("\r");
    await expect.poll(listeningSince, PATIENT).not.toBe(earlier);
    await expect.poll(() => session.deliver("Again."), PATIENT).toBeNull();
    expect((await second).firstMessage).toBe("Again.");
  });
}

test("Copilot's prompts are answered from outside or in its terminal, each for itself", SLOW, async () => {
  const { launch, nextConversation, folder, user, has, letEnd } = await open("copilot", true);
  const before = user.snapshotConfiguration();
  const begun = nextConversation();
  // So that it asks about an MCP tool too.
  const { copilot } = AGENT_ADAPTERS;
  function invocation(run) {
    const usual = copilot.invocation(run);
    return { ...usual, args: usual.args.filter((word) => word !== "--allow-tool=handback") };
  }
  const session = await launch({ firstMessage: "Begin.", adapter: { ...copilot, invocation } });
  const script = await begun;
  const { heldPrompts, answerPrompt } = session;
  async function promptFor(words: string) {
    const find = () => heldPrompts().find(({ input }) => input.includes(words));
    await expect.poll(find, PATIENT).toBeDefined();
    return find();
  }
  /** A dialog may ignore keys for its first moments. */
  async function pressUntilAnswered(key: string) {
    const press = async () => heldPrompts().length === 0 || session.press(key);
    await expect.poll(press, { ...PATIENT, interval: 1500 }).toBe(true);
  }

  // A message answers nothing, and a yes covers one call.
  const allowed = script.runCommand("touch allowed");
  const first = await promptFor("touch allowed");
  expect(first).toMatchObject({ tool: "shell", forSession: ["Run touch with any arguments"] });
  await session.reaches("permission");
  expect(await session.deliver("1")).toBeNull();
  expect([has("allowed"), heldPrompts()]).toEqual([false, [first]]);
  await answerPrompt(first.id, { verdict: "allow" });
  await awaitCommandEnd(script, await allowed);
  expect([has("allowed"), await script.nextMessage()]).toEqual([true, "1"]);
  await session.reaches("working");

  // Of two at once, each gets its own answer.
  const both = script.callTools(["one", "two"].map((name) => ["bash", { command: `touch ${name}`, description: "" }]));
  await answerPrompt((await promptFor("touch one")).id, { verdict: "deny" });
  const two = await promptFor("touch two");
  await session.reaches("permission");
  await expect(answerPrompt(first.id, { verdict: "allow" })).rejects.toThrow("no longer waits");
  await answerPrompt(two.id, { verdict: "allow_for_session" });
  expect((await both)[0].text).toContain("The user denied this");
  await script.runCommand("touch unasked");
  expect(["one", "two", "unasked"].map(has)).toEqual([false, true, true]);

  const outside = join(user.home, "outside.txt");
  writeFileSync(outside, "Outside");
  const others: [tool: string, input: (name: string) => Record<string, unknown>, shown: string][] = [
    ["create", (name) => ({ path: join(folder, name), file_text: "New words" }), "+New words"],
    ["start_task", (name) => ({ task: `DEV-${name}` }), "DEV-1"],
    ["view", () => ({ path: outside }), outside],
  ];
  for (const [tool, input, shown] of others) {
    const asked = script.callTool(tool, input("1"));
    await answerPrompt((await promptFor(shown)).id, { verdict: "allow_for_session" });
    await asked;
    expect((await script.callTool(tool, input("2"))).text).toMatch(/Created|start_task was called|Outside/);
  }
  expect(readFileSync(join(folder, "2"), "utf8")).toBe("New words");

  // A yes in the terminal takes it away while the command still runs, and so does Esc.
  const running = script.runCommand(`${LONG_COMMAND} here`);
  await promptFor("here");
  await pressUntilAnswered("\r");
  await expect.poll(() => has("here.begun"), PATIENT).toBe(true);
  letEnd("here");
  await running;
  void script.runCommand("mkdir declined");
  await promptFor("declined");
  await pressUntilAnswered("\x1b");
  await session.reaches("idle");
  expect(has("declined")).toBe(false);
  expect(user.snapshotConfiguration()).toEqual(before);
});
