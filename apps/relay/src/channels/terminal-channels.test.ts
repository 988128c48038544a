import { decodeTerminal, encodeTerminal, INPUT_IDLE_MILLISECONDS } from "@handback/protocol/link/terminal";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratchHome } from "../../test/scratch-home.ts";
import { listenPrivately } from "../ipc/listen-privately.ts";
import { Peer } from "../ipc/peer.ts";
import { TerminalChannels } from "./terminal-channels.ts";

const INPUT = { channel: "channel", binding: "keys" };
const OWNER = { proof: "linked_browser", browserKey: "laptop" } as const;

/** A channel whose keeper notes what it is told. */
async function setUp() {
  const paths = scratchHome();
  const told = [];
  const note = (input) => void told.push(input);
  const send = (input) => {
    note(input);
    return input.text === "yes" ? "permission" : null;
  };
  await listenPrivately(paths.keeperSocket, (socket) => {
    const peer = new Peer(socket, "relay");
    peer.serve({ watch: () => {}, type: note, resize: note, fit: note, scroll: note, send });
  });
  const sent = [];
  const closing = new AbortController();
  const channel = {
    binding: "keys",
    closed: closing.signal,
    send: (payload) => sent.push(decodeTerminal(payload).text ?? decodeTerminal(payload).type),
    close: () => closing.abort(),
  };
  const channels = new TerminalChannels(paths, { open: (_, serve) => serve(channel) }, () => {});
  await channels.open({ id: "channel", askedBy: OWNER }, "process");
  onTestFinished(channel.close);
  const frame = (message) => channel.onPayload(encodeTerminal(message));
  const openInput = () => {
    channels.openInput(INPUT, "process", OWNER);
    frame({ type: "begin_input" });
  };
  const type = (text) => frame({ type: "input", bytes: Buffer.from(text) });
  return { channels, told, sent, frame, type, openInput };
}

test("input opens for one channel, process and pair of keys, keeps characters whole and bounds sizes", async () => {
  const { channels, told, sent, frame, type, openInput } = await setUp();
  expect(() => channels.openInput({ ...INPUT, channel: "other" }, "process", OWNER)).toThrow("not showing");
  expect(() => channels.openInput(INPUT, "other", OWNER)).toThrow("not showing");
  expect(() => channels.openInput({ ...INPUT, binding: "other" }, "process", OWNER)).toThrow("not showing");
  type("early");
  frame({ type: "resize", columns: 80, rows: 24 });
  expect(sent).toEqual(["input_closed", "input_closed"]);

  openInput();
  for (const bytes of [Buffer.from("好").subarray(0, 1), Buffer.from("好").subarray(1)])
    frame({ type: "input", bytes });
  frame({ type: "resize", columns: 4_000_000_000, rows: 0 });
  await expect.poll(() => told).toEqual([{ text: "" }, { text: "好" }, { columns: 500, rows: 5 }]);
});

test("input closes after 15 minutes without a key", async () => {
  const { sent, type, openInput } = await setUp();
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  openInput();
  for (const key of "ab") {
    vi.advanceTimersByTime(INPUT_IDLE_MILLISECONDS - 1);
    type(key);
  }
  expect(sent).toEqual([]);
  vi.advanceTimersByTime(INPUT_IDLE_MILLISECONDS);
  type("c");
  expect(sent).toEqual(["input_closed", "input_closed"]);
});

test("a message goes through the keeper's checks, only on open input, and is answered", async () => {
  const { told, sent, frame, openInput } = await setUp();
  frame({ type: "message", text: "early" });
  openInput();
  for (const text of ["好\nline", "yes"]) frame({ type: "message", text });
  await expect.poll(() => sent).toEqual(["input_closed", "", expect.stringMatching(/not sent.*permission prompt/)]);
  expect(told).toMatchObject([{ id: "process", text: "好\nline" }, { text: "yes" }]);
});

test("an order that is held back until the middle of a line types none of it", async () => {
  const { channels, told, frame, type, openInput } = await setUp();
  frame({ type: "begin_input" });
  type("echo ");
  channels.openInput(INPUT, "process", OWNER);
  type("reboot\r");
  openInput();
  type("ls");
  await expect.poll(() => told).toEqual([{ text: "ls" }]);
});

test("a viewer that cannot type asks only for a bounded size and a number of steps", async () => {
  const { told, sent, frame } = await setUp();
  frame({ type: "fit", columns: 2, rows: 4_000_000_000 });
  frame({ type: "scroll", steps: -3 });
  frame({ type: "fit", columns: 0, rows: 0 });
  await expect.poll(() => told).toEqual([{ columns: 48, rows: 60 }, { steps: -3 }, null]);
  expect(sent).toEqual([]);
});
