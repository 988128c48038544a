// What holds for each of the four real CLIs, under its adapter and the keeper.
import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { AGENTS, type Agent } from "@handback/protocol/tasks/vocabulary";
import { describe, expect, test } from "vitest";
import { AGENT_ADAPTERS } from "../../apps/relay/src/agents/adapters.ts";
import { MESSAGE_PREFIX } from "../../apps/relay/src/keeper/message.ts";
import { askVersion, whyTooOld } from "../../apps/relay/src/programs/versions.ts";
import { TOKENS_PER_REPLY } from "../support/model/exchange.ts";
import { openBench, SLOW } from "./bench.ts";

const LINES = Array.from({ length: 40 }, (_, index) => `Line ${index} of 问候 🌍, with \`$HOME\` and "quotes".`).join(
  "\n",
);
const MODEL_DIALOG = { claude: /Select model/, codex: /Select Model/, copilot: /rescan providers/, pi: /Model Name:/ };
const NEW_CONVERSATION = { claude: "/clear", codex: "/clear", copilot: "/clear", pi: "/new" };

/** The files that others can read and that hold any of these texts. */
function exposing(path: string, texts: string[]): string[] {
  const found = lstatSync(path, { throwIfNoEntry: false });
  if (found?.isDirectory() && found.mode & 0o011)
    return readdirSync(path).flatMap((name) => exposing(join(path, name), texts));
  if (!found?.isFile() || !(found.mode & 0o044)) return [];
  const content = readFileSync(path);
  return texts.some((text) => content.includes(text)) ? [path] : [];
}

for (const agent of AGENTS) {
  // Pi needs a newer Node.
  describe(agent, { tags: agent === "pi" ? ["services"] : [] }, () => testContract(agent));
}

function testContract(agent: Agent) {
  const adapter = AGENT_ADAPTERS[agent];

  test("starts connected, takes messages, resumes, and leaves no settings or keys about", SLOW, async () => {
    const { model, folder, user, context, mcpUrl, launch } = await openBench(agent, { permissionPrompts: true });
    const printed = await askVersion(join(user.home, ".local", "bin", agent), context.environment);
    expect(whyTooOld(adapter, printed)).toBeUndefined();
    expect(whyTooOld({ ...adapter, version: { ...adapter.version, minimum: "99.0.0" } }, printed)).toMatch(/too old/);
    const before = user.snapshotConfiguration();
    const heard: string[] = [];
    const runs = model.script(async (script) => {
      expect(script.firstMessage).toBe("Begin the task.");
      expect((await script.callTool("start_task", { task: "DEV-1" })).text).toContain("start_task was called");
      await first.reaches("working");
      expect(await first.send("Too early.", 0)).toBe("working");
      while (heard.at(-1) !== "Welcome back.") {
        await script.say(`Reply ${heard.length}.`);
        heard.push((await script.nextMessage()).trim());
      }
      // The tool also has data, which must neither replace its text nor double it.
      const { text } = await script.callTool("get_task", { task: "DEV-1" });
      expect(text).toContain("get_task was called");
      expect(text).not.toContain("DATA-1");
      await script.say("All done.");
    });

    const first = await launch({ firstMessage: "Begin the task." });
    await Promise.race([first.shows("Reply 0."), runs.finished()]);
    await first.reaches("idle");
    // Left-arrow in an empty box would move Claude Code's conversation to its daemon, where no message reaches it.
    if (agent === "claude") await first.press("\x1b[D");
    const commands = ["!touch ran.txt", "  /clear", "@README.md"];
    const others = [LINES, `${"A long line. ".repeat(200)}The end.`, "Look at @.pi", "It ends in \\", "👍"];
    for (const text of [...others, ...commands]) expect(await first.send(text), text).toBeNull();
    await first.shows(`Reply ${others.length + commands.length}.`);
    expect(heard).toEqual([...others, ...commands.map((text) => MESSAGE_PREFIX + text.trim())]);
    expect(existsSync(join(folder, "ran.txt"))).toBe(false);
    await first.reaches("idle");

    const conversationId = first.conversationId() ?? "";
    const transcript = adapter.openTranscript(adapter.transcriptFolder(context), conversationId);
    const replies = model.requests.length;
    await expect
      .poll(() => transcript.read())
      .toMatchObject({
        model: expect.any(String),
        tokens: { inputTokens: replies * TOKENS_PER_REPLY.input, outputTokens: replies * TOKENS_PER_REPLY.output },
      });
    expect(execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8" })).not.toContain(first.request.key);
    expect([user.home, folder].flatMap((path) => exposing(path, [first.request.key]))).toEqual([]);
    await first.stop();

    const second = await launch({ conversationId });
    expect(await second.awaitReady()).toBeNull();
    expect(await second.send("Welcome back.")).toBeNull();
    await runs.finished();
    await second.stop();
    expect(user.snapshotConfiguration()).toEqual(before);
    expect(
      [user.home, folder].flatMap((path) => exposing(path, [first.request.key, second.request.key, mcpUrl])),
    ).toEqual([]);
  });

  test("begins afresh what never began, spares a person's typing, and follows a new conversation", SLOW, async () => {
    const { model, repository, folder, launch } = await openBench(agent);
    const worktree = join(folder, ".claude", "worktrees", "one");
    mkdirSync(join(worktree, ".."), { recursive: true });
    repository.git("worktree", "add", worktree);
    const unconnected = { folder: worktree, mcpUrl: undefined, conversationId: crypto.randomUUID() };
    const unused = await launch(unconnected);
    expect(await unused.awaitReady()).toBeNull();
    await unused.stop();

    const session = await launch({
      ...unconnected,
      conversationId: unused.conversationId() ?? unconnected.conversationId,
    });
    expect(await session.awaitReady()).toBeNull();
    await session.press("half a thought");
    await session.shows("half a thought");
    expect(await session.send("Hello.")).toBe("half_typed");
    await session.press("\x15");
    await expect.poll(session.screen).not.toContain("half a thought");
    const runs = model.script(async (script) => {
      expect(script.lastRequest.tools.filter(({ name }) => name.includes("handback"))).toEqual([]);
      await script.runCommand("touch ran.txt");
      await script.say(`Heard ${script.firstMessage}`);
    });
    expect(await session.send("Hello.")).toBeNull();
    await runs.finished();
    await session.shows("Heard Hello.");
    expect(existsSync(join(worktree, "ran.txt"))).toBe(true);
    await session.reaches("idle");

    const earlier = session.conversationId() ?? "";
    await session.press(`\x1b[200~${NEW_CONVERSATION[agent]}\x1b[201~`);
    await session.shows(NEW_CONVERSATION[agent]);
    await session.press("\r");
    await expect.poll(session.screen).not.toContain("Heard Hello.");
    expect(await session.awaitReady()).toBeNull();
    expect(await session.send("Again.")).toBeNull();
    await runs.finished(2);
    await expect.poll(session.conversationId).not.toBe(earlier);
    expect(model.requests.at(-1)?.conversationId).toContain(session.conversationId());

    await session.reaches("idle");
    await session.press("\x1b[200~/model\x1b[201~");
    await session.shows(/\/model\s*$/m);
    await session.press("\r");
    await session.shows(MODEL_DIALOG[agent]);
    expect(await session.send("Unwanted.")).toBe("dialog");
    expect(await session.screen()).not.toContain("Unwanted.");
  });

  test("is typed nothing at its trust question or a permission prompt", SLOW, async () => {
    const { model, folder, user, launch } = await openBench(agent, { trustedFolders: [], permissionPrompts: true });
    const before = user.snapshotConfiguration();
    const session = await launch();
    expect(await session.awaitReady()).toBe("trust");
    await session.shows(/trust/i);
    expect(await session.send("1")).toBe("trust");
    expect(user.snapshotConfiguration()).toEqual(before);
    await session.stop();

    // Even if the CLI's record was misread, its screen has no input box.
    const misread = await launch({ adapter: { ...adapter, isTrusted: () => true } });
    await misread.shows(/trust/i);
    expect(await misread.send("1", 0)).not.toBeNull();
    expect(user.snapshotConfiguration()).toEqual(before);
    await misread.stop();

    const answered = await launch();
    await answered.shows(/trust/i);
    // A dialog may ignore keys for its first moments, and Claude Code's begins on No.
    const answer = async () => {
      const screen = await answered.screen();
      await answered.press(/❯.*No, exit/.test(screen) ? "\x1b[B" : "\r");
      return screen;
    };
    // A second Down, sent before the first is drawn, would lead back to No.
    await expect.poll(answer, { interval: agent === "claude" ? 2000 : 500 }).not.toMatch(/trust/i);
    await answered.reaches("idle");
    if (agent === "pi") return;

    model.script(async (script) => void (await script.runCommand("touch ran.txt")));
    expect(await answered.send("Run it.")).toBeNull();
    await answered.reaches("permission");
    expect(await answered.send("y")).toBe("permission");
    // Declined, the turn ends, which none of Copilot's hooks tells.
    const decline = async () => {
      const obstacle = await answered.send("Never mind.", 0);
      if (obstacle === "permission") await answered.press("\x1b");
      return obstacle;
    };
    await expect.poll(decline, { interval: 2000 }).toBeNull();
    expect(existsSync(join(folder, "ran.txt"))).toBe(false);
  });
}
