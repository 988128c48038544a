import { decodeTerminal } from "@handback/protocol/link/terminal";
import { Refusal } from "@handback/protocol/refusal";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { codeRequest } from "../browser/fresh-code.ts";
import { Typist } from "./typist.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function sitDown() {
  const sent = [];
  const orders = [];
  const screen = { wantedSize: () => undefined, blur: vi.fn() };
  const channel = {
    id: "one",
    send: (payload) => sent.push(Buffer.from(decodeTerminal(payload).bytes ?? "").toString()),
  };
  const open = () => new Promise((resolve, reject) => orders.push({ resolve, reject }));
  const typist = new Typist(channel, screen, { isSilent: () => true, open });
  const answer = (refusal?: Refusal) => {
    if (refusal) orders.at(-1).reject(refusal);
    else orders.at(-1).resolve();
    return vi.advanceTimersByTimeAsync(0);
  };
  return { typist, screen, orders, answer, typed: () => sent.join("") };
}

test("keys pressed while input opens go once it has, after one order", async () => {
  const { typist, orders, answer, typed } = sitDown();
  for (const key of "ls") typist.press(key);
  expect(typed()).toBe("");
  await answer();
  expect([typed(), orders.length]).toEqual(["ls", 1]);
});

test("if opening is slow they are dropped, and the rest of the line cannot follow alone", async () => {
  const { typist, screen, answer, typed } = sitDown();
  typist.press("\r");
  vi.advanceTimersByTime(3001);
  await answer();
  expect(typed()).toBe("");
  expect(typist.status.get().problem).toContain("were not sent");
  expect(screen.blur).toHaveBeenCalled();
});

test("a message that a slow opening holds back says so", async () => {
  const { typist, answer } = sitDown();
  const sending = typist.submit("Go on");
  vi.advanceTimersByTime(3001);
  await answer();
  expect([await sending, typist.status.get().problem]).toEqual([false, expect.stringContaining("Press Send again")]);
});

test("keys pressed before a code was entered are never sent", async () => {
  const { typist, answer, typed } = sitDown();
  typist.press("\r");
  await answer(new Refusal("needs_code", "A code is wanted."));
  codeRequest.get().carryOn();
  await answer();
  expect([typist.status.get().state, typed()]).toEqual(["on", ""]);
});

test("a message leaves as one frame with no Enter, and counts as sent only when the computer says so", async () => {
  const sent = [];
  const channel = { id: "channel", send: (payload) => sent.push(decodeTerminal(payload)) };
  const screen = { wantedSize: () => undefined, blur: () => {} };
  const typist = new Typist(channel, screen, { isSilent: () => true, open: async () => {} });
  const refused = typist.submit("yes\x1b");
  await vi.advanceTimersByTimeAsync(0);
  expect(sent).toEqual([{ type: "begin_input" }, { type: "message", text: "yes" }]);
  typist.onAnswer("It is at a prompt.");
  expect([await refused, typist.status.get().problem]).toEqual([false, "It is at a prompt."]);

  const taken = typist.submit("again");
  typist.onAnswer("");
  expect([await taken, typist.status.get().problem]).toEqual([true, undefined]);

  expect(await typist.submit("好".repeat(30_000))).toBe(false);
  const cut = typist.submit("last");
  typist.onClosed();
  expect([await cut, sent.length]).toEqual([false, 4]);
});
