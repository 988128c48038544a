// However a test starts a program, that program finds only stand-ins for what would reach the desktop.
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeClaudeCodeHome } from "../support/claude-code.ts";
import { DESKTOP_STAND_INS } from "../support/desktop.ts";
import { outputOf, startProgram } from "../support/program.ts";
import { prepareSystem } from "../support/system.ts";

const INHIBITORS = ["caffeinate", "systemd-inhibit", "gnome-session-inhibit", "powershell.exe"];
const PROGRAMS = ["open", "xdg-open", "osascript", "notify-send", "launchctl", "systemctl", ...INHIBITORS];

const system = await prepareSystem();
const user = makeClaudeCodeHome({ modelUrl: system.url, claude: "missing" });

test.each([
  ["the test's own environment", process.env, "-c"],
  ["a system's environment", system.environment, "-c"],
  ["a system's login shell", system.environment, "-lc"],
  ["an agent's environment", user.environment, "-c"],
  ["an agent's login shell", user.environment, "-lc"],
])("%s has a stand-in for each program", async (_name, env, flags) => {
  const found = await outputOf(startProgram("/bin/bash", [flags, `type -p ${PROGRAMS.join(" ")}`], { env }).finished);
  expect(found.split("\n").slice(-PROGRAMS.length)).toEqual(PROGRAMS.map((name) => join(DESKTOP_STAND_INS, name)));
});
