// Only stand-ins are on PATH, so no real inhibitor is reached.
import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratchHome } from "../../test/scratch-home.ts";
import { holdAwake, inhibitorsFor } from "./inhibitors.ts";
import { KeepAwake } from "./keep-awake.ts";

const HOLDS = 'echo took >> "$HOME/calls"; echo awake; cat; echo left >> "$HOME/calls"';

function standIns(scripts: Record<string, string>) {
  const { home } = scratchHome();
  for (const name of ["HOME", "PATH"]) vi.stubEnv(name, home);
  onTestFinished(() => void vi.unstubAllEnvs());
  symlinkSync("/bin/cat", join(home, "cat"));
  const write = (name: string, script: string) =>
    writeFileSync(join(home, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  for (const [name, script] of Object.entries(scripts)) write(name, script);
  const calls = () => (existsSync(join(home, "calls")) ? readFileSync(join(home, "calls"), "utf8") : "");
  return { calls };
}

function setUp(script: string) {
  const { calls } = standIns({ [inhibitorsFor()[0].program]: script });
  const state = { isOn: true, first: false, second: false };
  const log = vi.fn();
  const keepAwake = new KeepAwake({ settings: { keepsAwake: () => state.isOn }, log }, { linger: 1, review: 20 });
  keepAwake.addReason(() => state.first);
  keepAwake.addReason(() => state.second);
  const change = (changes: Partial<typeof state>) => {
    Object.assign(state, changes);
    keepAwake.review();
  };
  onTestFinished(() => change({ isOn: false }));
  return { calls, state, log, change };
}

test("each system is asked to put off sleep, and nothing more", () => {
  const lines = (platform: NodeJS.Platform, kernel = "") =>
    inhibitorsFor(platform, kernel).map(({ program, args }) => [program, ...args].join("|"));
  const wait = "/bin/sh|-c|echo awake; exec cat";
  expect(lines("darwin")).toEqual([`caffeinate|-i|${wait}`]);
  expect(lines("linux", "6.8.0-45-generic")).toEqual([
    `systemd-inhibit|--what=sleep|--mode=block|--who=Handback|--why=Agents are at work|${wait}`,
    `gnome-session-inhibit|--app-id|Handback|--reason|Agents are at work|--inhibit|suspend|${wait}`,
  ]);
  const [windows] = lines("win32");
  expect(lines("linux", "5.15.167.4-microsoft-standard-WSL2")).toEqual([windows]);
  const [start, script] = windows.split("|-EncodedCommand|");
  expect(start).toBe("powershell.exe|-NoProfile|-NonInteractive");
  expect(Buffer.from(script, "base64").toString("utf16le")).toMatch(
    /SetThreadExecutionState\(2147483649\).*WriteLine\('awake'\).*In\.ReadToEnd\(\)$/s,
  );
});

test("one inhibitor is enough, and the command that it is given lasts until the hold is released", async () => {
  standIns({ "systemd-inhibit": "echo Access denied >&2; exit 1", "gnome-session-inhibit": 'shift 6; exec "$@"' });
  const hold = holdAwake(inhibitorsFor("linux", ""));
  expect(await hold.taken).toBe("gnome-session-inhibit");
  hold.release();
  expect(await hold.ended).toBe("systemd-inhibit ended: Access denied\ngnome-session-inhibit ended: code 0");
  expect(await holdAwake(inhibitorsFor("darwin")).ended).toBe("There is no caffeinate on the relay's PATH.");
});

test("one hold serves every reason, and ends when the last has lapsed, even if nobody says so", async () => {
  const { calls, state, change } = setUp(HOLDS);
  change({ first: true });
  await expect.poll(calls).toBe("took\n");
  change({ first: false });
  change({ second: true });
  state.second = false;
  await expect.poll(calls).toBe("took\nleft\n");
});

test("an inhibitor that fails is logged once, and tried again", async () => {
  const { calls, log, change } = setUp(
    `[ -e "$HOME/twice" ] && { ${HOLDS}; exit; }
    [ -e "$HOME/once" ] && : > "$HOME/twice"
    : > "$HOME/once"; echo No bus >&2; exit 1`,
  );
  change({ first: true });
  await expect.poll(calls).toBe("took\n");
  expect(log.mock.calls).toEqual([[expect.stringMatching(/cannot be kept awake.*No bus$/)]]);
  change({ isOn: false });
  await expect.poll(calls).toBe("took\nleft\n");
});
