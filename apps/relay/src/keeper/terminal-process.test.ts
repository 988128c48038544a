// Setup, typing and reading in real PTYs, with scripts that show at will what a CLI shows only by chance.
import { randomUUID } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { INPUT_BOX_RULES } from "../agents/adapter.ts";
import type { SpawnRequest } from "./contract.ts";
import { TerminalProcess } from "./terminal-process.ts";

const NEVER = new AbortController().signal;
const PATIENCE = 30_000;
const CLI = { rules: { ...INPUT_BOX_RULES, inputMark: ">" } };
/** `box TEXT` draws an input box, `say STATE` gives a status, and `pasted` reads one paste. */
const PARTS = String.raw`stty raw -echo; printf '\e[?2004h'
  box() { printf '\e[2J\e[H────\r\n\r\n────\e[2H> %s' "$1"; }
  say() { printf '\e]7501;state=%s\e\\' "$1"; }
  pasted() { read -r -d '~'; read -r -d '~'; }`;

function start(script: string, more: Partial<SpawnRequest> = {}) {
  const folder = mkdtempSync(join(tmpdir(), "terminal-"));
  const environment = { PATH: "/usr/bin:/bin", HOME: folder, LANG: "C.UTF-8" };
  const request = {
    id: randomUUID(),
    program: "/bin/bash",
    args: ["-c", script],
    folder,
    environment,
    key: "",
    files: {},
    rules: {},
  };
  const terminal = new TerminalProcess({ ...request, ...more }, folder, {
    status: () => {},
    conversation: () => {},
    typing: () => {},
  });
  onTestFinished(async () => {
    await terminal.stop("stopped");
    rmSync(folder, { recursive: true });
  });
  const written = (name: string) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), "utf8") : "");
  return {
    terminal,
    folder,
    written,
    send: (text: string, timeout = PATIENCE) => terminal.input.send(text, timeout, NEVER),
    shows: (text: string) => expect.poll(() => terminal.screen.text()).toContain(text),
    /** All that a script which ends in `cat > keys` was typed. */
    async keys() {
      terminal.input.press(".");
      await expect.poll(() => written("keys")).toMatch(/\.$/);
      return written("keys").slice(0, -1);
    },
  };
}

const setup = (line: string) => ({ program: "/bin/sh", args: ["-c", line] });

test("a setup runs first in the same terminal, without the program's variables, and no shell parses the arguments", async () => {
  const args = ["KEY", "$(touch parsed); 'a b'"];
  const given = {
    program: "/usr/bin/printenv",
    args,
    variables: { KEY: "secret" },
    setup: setup('echo "set up [$KEY]"'),
  };
  const { terminal } = start("", given);
  expect((await terminal.ended).lastOutput).toBe("set up []\nsecret");
  const echo = start("", { ...given, program: "/bin/echo" });
  expect((await echo.terminal.ended).lastOutput).toBe(`set up []\n${args.join(" ")}`);
});

test("a setup that fails or is stopped starts no program", async () => {
  const failed = start("echo ran > ran", { setup: setup("echo no such package; exit 7") });
  expect(await failed.terminal.ended).toEqual({
    how: "exited",
    exitCode: 7,
    isOfSetup: true,
    workingMilliseconds: 0,
    lastOutput: "no such package",
  });

  const stopped = start("echo ran > ran", { setup: setup("trap 'exit 0' TERM HUP; echo installing; read line") });
  await stopped.shows("installing");
  expect(await stopped.send("Hello", 0)).toBe("not_ready");
  await stopped.terminal.stop("stopped");
  expect(failed.written("ran") + stopped.written("ran")).toBe("");
});

test("a dialog gets nothing, though the status says idle", async () => {
  const { send, shows, keys } = start(`${PARTS}; say idle; printf '────\r\n > 1. Yes\r\n────\x1b[2H'; cat > keys`, CLI);
  await shows("Yes");
  await expect.poll(() => send("1")).toBe("dialog");
  expect(await keys()).toBe("");
});

test("a prompt that opens between the paste and the Enter gets no Enter", async () => {
  const { send, keys } = start(
    `${PARTS}; box; say idle; pasted; say blocked:kind=permission; box Hello; cat > keys`,
    CLI,
  );
  expect(await send("Hello")).toBe("unconfirmed");
  expect(await keys()).toBe("");
});

test("mid-turn, a paste that a dialog takes gets no Enter, and is submitted once when the input box shows it", async () => {
  const script = String.raw`${PARTS}; box; say working; pasted; say blocked:kind=question
    printf '\e[2J\e[H────\r\n  Which?\r\n> Hello\r\n────\e[3H'; head -c 2 > cleared; head -c 1 > first; box Hello; say working; head -c 1 > enter; box; cat > keys`;
  const { terminal, written, keys } = start(script, { rules: { ...CLI.rules, takesMessagesMidTurn: true } });
  const send = (isMidTurn = true) => terminal.input.send("Hello", 0, NEVER, { messageId: "one", isMidTurn });
  await expect.poll(() => send(false)).toBe("working");
  await expect.poll(send).toBe("pasted");
  expect(await send()).toBe("dialog");
  terminal.input.press("x");
  await expect.poll(send).toBeNull();
  expect(await send()).toBeNull();
  expect(written("cleared")).toBe("\x15\x15");
  expect([written("first"), written("enter"), await keys()]).toEqual(["x", "\r", ""]);
});

test("Enter waits until the text shows, and a person's keys wait for the Enter", async () => {
  const script = `${PARTS}; box; say idle; pasted; echo yes > pasted; until [ -e go ]; do sleep 0.05; done
    read -t 0 && echo yes > early; box Hello; head -c 1 > enter; box; say working; cat > keys`;
  const { terminal, send, written, keys, folder } = start(script, CLI);
  const sent = send("Hello");
  await expect.poll(() => written("pasted")).toBe("yes\n");
  terminal.input.press("mine");
  writeFileSync(join(folder, "go"), "");
  expect(await sent).toBeNull();
  expect([written("early"), written("enter"), await keys()]).toEqual(["", "\r", "mine"]);
});

test("a message whose call was cancelled is not typed later", async () => {
  const { terminal, keys } = start(`${PARTS}; box; say working; read -n 1; say idle; cat > keys`, CLI);
  await expect.poll(() => terminal.state.status).toEqual({ state: "working" });
  const cancellation = new AbortController();
  const sent = terminal.input.send("Hello", PATIENCE, cancellation.signal);
  cancellation.abort();
  terminal.input.press("x");
  await expect(sent).rejects.toThrow();
  expect(await terminal.input.awaitReady(NEVER)).toBeNull();
  expect(await keys()).toBe("");
});

test("a CLI with no status of its own works while its screen moves by itself, and is idle when it stops", async () => {
  const spin = String.raw`until read -t 0.2 -n 1; do printf '\e7\e[5H%s\e8' $((n++)); done`;
  const { terminal } = start(`${PARTS}; box; read -n 1; ${spin}; cat`, CLI);
  for (const state of ["idle", "working", "idle"]) {
    await expect.poll(() => terminal.state.status).toEqual({ state });
    terminal.input.press("x");
  }
});

test("keys that a full terminal cannot take yet arrive later, and none overtakes them", async () => {
  const { terminal, shows, keys } = start("stty raw -echo; printf ready; cat > keys");
  await shows("ready");
  const pastes = Array.from({ length: 200 }, (_, index) => `好${index}`.repeat(index % 2 ? 1 : 2000));
  for (const paste of pastes) terminal.input.press(paste);
  expect((await keys()) === pastes.join("")).toBe(true);
});

test("a program is not ready with an empty screen, nor once it has ended", async () => {
  const { terminal } = start("read");
  expect(await terminal.input.awaitReady(NEVER, 2000)).toBe("not_ready");
  const waiting = terminal.input.awaitReady(NEVER);
  terminal.input.press("\r");
  expect(await waiting).toBe("ended");
});

test("a shell takes several lines at once, but not after a line that a person has begun", async () => {
  const { terminal, send, shows, written } = start("exec bash --norc");
  expect(await send("/bin/echo one > out\necho two >> out")).toBeNull();
  await expect.poll(() => written("out")).toBe("one\ntwo\n");
  terminal.input.press("rm ");
  await shows("rm");
  expect(await send("out")).toBe("half_typed");
  terminal.input.press("\x15");
  expect(await send("echo three >> out")).toBeNull();
  await expect.poll(() => written("out")).toBe("one\ntwo\nthree\n");
});

test("the last lines are plain text, unwrapped, and say whether older ones exist", async () => {
  const { terminal, shows } = start(String.raw`printf 'one\n\e[31m%0300d\e[0m\n  three\n' 2; read`);
  await shows("three");
  const lines = ["one", "2".padStart(300, "0"), "  three"];
  expect(terminal.screen.lastLines(3)).toEqual({ lines, hasOlder: false, isFullScreen: false });
  expect(terminal.screen.lastLines(2)).toMatchObject({ lines: lines.slice(1), hasOlder: true });
});

test("a watcher borrows the size until it leaves or someone types, and never takes it from a typist", () => {
  const { terminal } = start("cat");
  const [phone, small, usual] = [{}, { columns: 50, rows: 30 }, terminal.screen.size];
  terminal.watchers.fit(phone, small);
  terminal.removeViewer({});
  expect(terminal.screen.size).toEqual(small);
  terminal.removeViewer(phone);
  expect(terminal.screen.size).toEqual(usual);

  terminal.watchers.fit(phone, small);
  terminal.type("x");
  expect(terminal.screen.size).toEqual(usual);
  terminal.watchers.fit(phone, small);
  expect(terminal.screen.size).toEqual(usual);
});

const FULL_SCREEN = String.raw`printf '\e[?1049h\e[?1000h\e[?1006h'`;
const wheel = (button: number, times: number) => `\x1b[<${button};60;12M`.repeat(times);

test.each([
  ["an agent's history, and back when it leaves", `${FULL_SCREEN}; box here`, CLI, wheel(64, 3) + wheel(65, 3)],
  ["no prompt", `${FULL_SCREEN}; say blocked; box here`, CLI, ""],
  ["no dialog", `${FULL_SCREEN}; echo here`, CLI, ""],
  ["no program that would read the wheel as text", "box here", CLI, ""],
  ["no shell's program", `${FULL_SCREEN}; box here`, {}, ""],
])("a watcher scrolls %s", async (_, script, more, typed) => {
  const { terminal, shows, keys } = start(`${PARTS}; ${script}; cat > keys`, more);
  const phone = {};
  await shows("here");
  terminal.watchers.scroll(phone, -3);
  terminal.removeViewer(phone);
  expect(await keys()).toBe(typed);
});

test("an input box is found in a terminal so narrow that its title fills its upper border", async () => {
  const { terminal, shows } = start(
    String.raw`printf '\e[?1049hwide'; read; printf '\e[2J\e[H A long title… ─\r\n\r\n────\e[2H> '; cat`,
    CLI,
  );
  await shows("wide");
  terminal.resize({ columns: 16, rows: 5 });
  terminal.input.press("\r");
  await shows("title");
  await expect.poll(() => terminal.screen.inputBox(CLI.rules)?.rows).toEqual([">"]);
});

test("a watcher loses a size in which the program's idle words cannot be read", async () => {
  const { terminal } = start(`${PARTS}; box; cat`, { rules: { ...CLI.rules, idleWords: "/ commands" } });
  const usual = terminal.screen.size;
  terminal.watchers.fit({}, { columns: 50, rows: 30 });
  await expect.poll(() => terminal.screen.size, { timeout: PATIENCE }).toEqual(usual);
});

test("a prompt that is drawn before it is told of, and answered at once, gives way to work", async () => {
  const atWork = String.raw`while :; do box; printf '\e7\e[5H%s\e8' $((++step)); sleep 0.2; done`;
  const { terminal } = start(`${PARTS}; echo Allow; sleep 0.5; say blocked; read -n 1; ${atWork}`, {
    rules: { ...CLI.rules, idleWords: "/ commands" },
  });
  await expect.poll(() => terminal.state.status?.state).toBe("blocked");
  terminal.input.press("y");
  await expect.poll(() => terminal.state.status?.state).toBe("working");
});
