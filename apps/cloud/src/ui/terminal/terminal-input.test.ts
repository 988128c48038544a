import { decodeTerminal } from "@handback/protocol/link/terminal";
import { Refusal } from "@handback/protocol/refusal";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { codeRequest } from "../browser/fresh-code.ts";
import { TerminalInput } from "./terminal-input.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function setUp() {
  const sent = [];
  const orders = [];
  const screen = { wantedSize: () => undefined, blur: vi.fn() };
  const channel = {
    id: "one",
    send: (payload) => sent.push(Buffer.from(decodeTerminal(payload).bytes ?? "").toString()),
  };
  const open = () => new Promise((resolve, reject) => orders.push({ resolve, reject }));
  const input = new TerminalInput(channel, screen, { isSilent: () => true, open });
  const answer = (refusal?: Refusal) => {
    if (refusal) orders.at(-1).reject(refusal);
    else orders.at(-1).resolve();
    return vi.advanceTimersByTimeAsync(0);
  };
  return { input, screen, orders, answer, typed: () => sent.join("") };
}

test("keys pressed while input opens go once it has, after one order", async () => {
  const { input, orders, answer, typed } = setUp();
  for (const key of "ls") input.press(key);
  expect(typed()).toBe("");
  await answer();
  expect([typed(), orders.length]).toEqual(["ls", 1]);
});

test("if opening is slow they are dropped, and the rest of the line cannot follow alone", async () => {
  const { input, screen, answer, typed } = setUp();
  input.press("\r");
  vi.advanceTimersByTime(3001);
  await answer();
  expect(typed()).toBe("");
  expect(input.status.get().problem).toContain("were not sent");
  expect(screen.blur).toHaveBeenCalled();
});

test("a message that a slow opening holds back says so", async () => {
  const { input, answer } = setUp();
  const sending = input.submit("Go on");
  vi.advanceTimersByTime(3001);
  await answer();
  expect([await sending, input.status.get().problem]).toEqual([false, expect.stringContaining("Press Send again")]);
});

test("keys pressed before a code was entered are never sent", async () => {
  const { input, answer, typed } = setUp();
  input.press("\r");
  await answer(new Refusal("needs_code", "A code is wanted."));
  codeRequest.get().carryOn();
  await answer();
  expect([input.status.get().state, typed()]).toEqual(["on", ""]);
});

test("a message leaves as one frame with no Enter, and counts as sent only when the computer says so", async () => {
  const sent = [];
  const channel = { id: "channel", send: (payload) => sent.push(decodeTerminal(payload)) };
  const screen = { wantedSize: () => undefined, blur: () => {} };
  const input = new TerminalInput(channel, screen, { isSilent: () => true, open: async () => {} });
  const refused = input.submit("yes\x1b");
  await vi.advanceTimersByTimeAsync(0);
  expect(sent).toEqual([{ type: "begin_input" }, { type: "message", text: "yes" }]);
  input.onAnswer("It is at a prompt.");
  expect([await refused, input.status.get().problem]).toEqual([false, "It is at a prompt."]);

  const taken = input.submit("again");
  input.onAnswer("");
  expect([await taken, input.status.get().problem]).toEqual([true, undefined]);

  expect(await input.submit("好".repeat(30_000))).toBe(false);
  const cut = input.submit("last");
  input.onClosed();
  expect([await cut, sent.length]).toEqual([false, 4]);
});
