import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { scratchHome } from "../../test/scratch-home.ts";
import { parseSetting, Settings } from "./settings.ts";

test("a new computer has the safe defaults", () => {
  const settings = new Settings(scratchHome());
  expect(settings.trust()).toEqual({ twoFactor: "code", remoteStart: "ask" });
  expect(settings.maxSessions()).toBe(20);
  expect(settings.agent("claude")).toEqual({ command: "claude", args: [] });
});

test.each([
  [" Remote-Start", " AUTO\r\n", "auto"],
  ["max-sessions", " 3 ", 3],
  ["agents.claude.args", "--model  opus", ["--model", "opus"]],
  ["agents.claude.args", '["--name", "two words"]', ["--name", "two words"]],
  ["startup-script", "one\r\ntwo", "one\ntwo"],
])("%s takes %j as people type it", async (key, typed, value) => {
  const paths = scratchHome();
  const running = new Settings(paths);
  await new Settings(paths).change(parseSetting(key, typed));
  expect(running.get(key)).toEqual(value);
});

test.each([
  ["two-factor", "sms", "off, code, passkey"],
  ["max-sessions", "0", "whole number from 1"],
  ["max-sessions", "many", "whole number from 1"],
  ["agents.claude.args", "--name 'two words'", "JSON list"],
  ["agents.claude.args", "[1]", "must be of type string"],
  ["constructor", "1", "There are: two-factor"],
])("%s refuses %j and says what it takes", (key, typed, message) => {
  expect(() => parseSetting(key, typed)).toThrow(message);
});

test("an empty value restores the default, and changes made at once are all kept", async () => {
  const settings = new Settings(scratchHome());
  await Promise.all([
    settings.change(parseSetting("max-sessions", "3")),
    settings.change(parseSetting("two-factor", "off")),
    settings.change(parseSetting("remote-start", "refuse")),
  ]);
  await settings.change(parseSetting("two-factor", ""));
  expect(settings.list()).toMatchObject({ "max-sessions": 3, "two-factor": "code", "remote-start": "refuse" });
});

test.each([
  ["{ half", "is damaged: it is not valid JSON"],
  ['{"version": 1, "content": {"two-factor": "of"}}', "must be one of: off, code, passkey"],
  ['{"version": 1, "content": {"twofactor": "passkey"}}', "twofactor"],
  ['{"version": 2, "content": {}}', "Upgrade the relay"],
])("the file %s is reported, never taken for the defaults, and never overwritten", async (text, message) => {
  const paths = scratchHome();
  const settings = new Settings(paths);
  await settings.change({});
  writeFileSync(paths.settings, text);
  expect(() => settings.trust()).toThrow(message);
  await expect(settings.change(parseSetting("max-sessions", "3"))).rejects.toThrow(paths.settings);
  expect(readFileSync(paths.settings, "utf8")).toBe(text);
});

test("a file saved with a byte order mark and Windows line ends reads the same", async () => {
  const paths = scratchHome();
  const settings = new Settings(paths);
  await settings.change(parseSetting("max-sessions", "3"));
  writeFileSync(paths.settings, `\uFEFF${readFileSync(paths.settings, "utf8").replaceAll("\n", "\r\n")}`);
  expect(settings.maxSessions()).toBe(3);
});

test("preview-host takes a host name and nothing more", () => {
  expect(parseSetting("preview-host", "Laptop.tail1.ts.net")).toEqual({ "preview-host": "laptop.tail1.ts.net" });
  for (const typed of ["http://laptop", "laptop:80", "laptop/path", "me@laptop", "laptop.", "a b", "1.2.3.4.5"]) {
    expect(() => parseSetting("preview-host", typed), typed).toThrow("must be a host name alone");
  }
});
