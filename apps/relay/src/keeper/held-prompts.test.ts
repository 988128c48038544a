import { LIMITS } from "@handback/protocol/limits";
import { afterEach, expect, test, vi } from "vitest";
import { promptHookHandlers } from "../agents/adapters.ts";
import { HeldPrompts, NO_DECISION } from "./held-prompts.ts";

afterEach(() => vi.useRealTimers());

function setUp() {
  let told = [];
  const relay = { isRunning: true, ...promptHookHandlers(() => "claude") };
  const prompts = new HeldPrompts({
    prompts: (list) => {
      told = list;
    },
    readPrompt: async (body) => (relay.isRunning ? relay.readPrompt({ id: "", body }) : Promise.reject(new Error())),
    encodeAnswer: async (body, answer) => relay.encodeAnswer({ id: "", body, answer }),
  });
  return {
    prompts,
    relay,
    commands: () => told.map(({ input }) => JSON.parse(input).command),
    shows: (words: string) => prompts.onStatus({ state: "blocked" }, words),
    works: () => prompts.onStatus({ state: "working" }, "working"),
    ask: (command: string, tool_name = "Bash") =>
      prompts.hold(JSON.stringify({ tool_name, tool_input: { command } }), new AbortController().signal),
  };
}

test("a prompt that comes before the status has caught up with a yes in the terminal stays", async () => {
  const { prompts, ask, shows, works, commands } = setUp();
  const first = ask("first");
  expect(commands()).toEqual([]);
  shows("first");
  prompts.onKeys();
  void ask("second");
  works();
  shows("second");
  expect(await first).toBe(NO_DECISION);
  await expect.poll(commands).toEqual(["second"]);
});

test("when one of several is answered in the terminal, all are left to the terminal", async () => {
  const { prompts, ask, shows, commands } = setUp();
  const replies = Promise.all([ask("first"), ask("second")]);
  shows("first");
  await expect.poll(commands).toEqual(["first", "second"]);
  const [, second] = prompts.list();
  prompts.onKeys();
  shows("second");
  expect(commands()).toEqual([]);
  await expect(prompts.answer(second.id, { verdict: "allow" })).rejects.toThrow("no longer waits");
  expect(await replies).toEqual([NO_DECISION, NO_DECISION]);
});

test("a prompt that came while no relay ran is read by the next relay", async () => {
  const { prompts, relay, ask, shows, commands } = setUp();
  relay.isRunning = false;
  shows("first");
  const reply = ask("first");
  relay.isRunning = true;
  prompts.resend();
  await expect.poll(commands).toEqual(["first"]);
  await prompts.answer(prompts.list()[0].id, { verdict: "allow" });
  expect(await reply).toMatchObject({ hookSpecificOutput: { decision: { behavior: "allow" } } });
});

test("an answer is refused if its dialog closes while the relay writes the reply", async () => {
  const { prompts, ask, shows, works, commands } = setUp();
  shows("first");
  const reply = ask("first");
  await expect.poll(commands).toEqual(["first"]);
  const answered = prompts.answer(prompts.list()[0].id, { verdict: "allow" });
  prompts.onKeys();
  works();
  await expect(answered).rejects.toThrow("no longer waits");
  expect(await reply).toBe(NO_DECISION);
});

test("a prompt whose dialog never shows is let go", async () => {
  vi.useFakeTimers();
  const reply = setUp().ask("first");
  vi.runAllTimers();
  expect(await reply).toBe(NO_DECISION);
});

test("a plan, and an input too long to show whole, are left to the terminal", async () => {
  const { ask, shows, commands } = setUp();
  shows("dialog");
  expect(await ask("plan", "ExitPlanMode")).toBe(NO_DECISION);
  expect(await ask("x".repeat(LIMITS.promptInput))).toBe(NO_DECISION);
  void ask("a\0b");
  await expect.poll(commands).toEqual(["a\0b"]);
});
