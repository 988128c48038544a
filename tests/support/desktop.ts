// Keeps tests from opening a browser, showing a notification or installing a service for whoever runs them.
import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { REPOSITORY_ROOT } from "../../infra/test-programs.mjs";

/** It has a program that only fails, or only pretends to keep the computer awake, under the name of each real one. */
export const DESKTOP_STAND_INS = join(REPOSITORY_ROOT, "tests/support/desktop");

/** The two that the relay runs on this system, for a test that puts a stand-in of its own ahead. */
export const [OPENER, NOTIFIER] = process.platform === "darwin" ? ["open", "osascript"] : ["xdg-open", "notify-send"];

export function withDesktopStandIns(path = ""): string {
  return [...new Set([DESKTOP_STAND_INS, ...path.split(delimiter)])].join(delimiter);
}

/** For a program under test that is to inherit nothing. */
export const BARE_PATH = withDesktopStandIns("/usr/bin:/bin");

/** The relay takes its PATH from a login shell, where /etc/profile may have replaced it. */
export function writeProfile(home: string, path: string): void {
  writeFileSync(join(home, ".profile"), `export PATH='${path.replaceAll("'", "'\\''")}'\n`);
}
