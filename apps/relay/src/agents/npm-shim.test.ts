import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { scratchHome } from "../../test/scratch-home.ts";
import { findOnWindows } from "../programs/find-program.ts";
import { toRun } from "./npm-shim.ts";
import { shell } from "./shell.ts";
import { requestFor } from "./spawn-request.ts";

const HEAD = "@ECHO off\nGOTO start\n:find_dp0\nSET dp0=%~dp0\nEXIT /b\n:start\nSETLOCAL\nCALL :find_dp0\n";

/** As npm writes it for a script that starts with `#!/usr/bin/env INTERPRETER FLAGS`. */
function npmShim(interpreter: string, flags = "") {
  return String.raw`${HEAD}
IF EXIST "%dp0%\\${interpreter}.exe" (
  SET "_prog=%dp0%\\${interpreter}.exe"
) ELSE (
  SET "_prog=${interpreter}"
  SET PATHEXT=%PATHEXT:;.JS;=;%
)

endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%" ${flags} "%dp0%\node_modules\@a\b\cli.js" %*
`.replaceAll("\\\\", "\\");
}

const PNPM_SHIM = String.raw`@SETLOCAL
@IF EXIST "%~dp0\node.exe" (
  "%~dp0\node.exe"  "%~dp0\node_modules\@a\b\cli.js" %*
) ELSE (
  node  "%~dp0\node_modules\@a\b\cli.js" %*
)`;
const WORDS = ['" & calc & "', "%PATH% !x! ^ | > out", "two\nlines", "", "end\\"];

function setUp(shim: string) {
  const { home } = scratchHome();
  const [folder, nodeFolder] = [join(home, "R&D npm"), join(home, "nodejs")];
  const script = join(folder, "node_modules/@a/b/cli.js");
  for (const made of [dirname(script), nodeFolder]) mkdirSync(made, { recursive: true });
  writeFileSync(script, "console.log(JSON.stringify([process.execArgv, process.argv.slice(2)]))");
  writeFileSync(join(dirname(script), "cli.exe"), "");
  symlinkSync(process.execPath, join(nodeFolder, "node.exe"));
  writeFileSync(join(folder, "cli"), "#!/bin/sh\n");
  writeFileSync(join(folder, "cli.cmd"), shim.replaceAll("\n", "\r\n"));
  const environment = { PATH: [folder, nodeFolder].join(delimiter) };
  return { folder, nodeFolder, environment, executable: join(folder, "cli.cmd") };
}

test.each([
  ["npm's", npmShim("node"), []],
  ["npm's, with flags", npmShim("node", "--no-warnings"), ["--no-warnings"]],
  ["pnpm's", PNPM_SHIM, []],
])("a shim (%s) is found, and its script gets every argument as text", (_name, shim, flags) => {
  const { folder, nodeFolder, environment, executable } = setUp(shim);
  expect([findOnWindows("cli", environment), findOnWindows(join(folder, "cli"), {})]).toEqual([executable, executable]);
  const { program, args } = requestFor({ id: "", adapter: shell, executable, folder, environment }, { args: WORDS });
  expect(program).toBe(join(nodeFolder, "node.exe"));
  expect(JSON.parse(execFileSync(program, args, { encoding: "utf8" }))).toEqual([flags, WORDS]);
});

test("a shim of a compiled program runs that program", () => {
  const { folder, environment, executable } = setUp(`${HEAD}"%dp0%\\node_modules\\@a\\b\\cli.exe"   %*\n`);
  const program = join(folder, "node_modules/@a/b/cli.exe");
  expect(toRun(executable, WORDS, environment)).toEqual({ program, args: WORDS });
});

test.each([
  ["of the user's own", "@echo off\nother.exe %*\n"],
  ["for another interpreter", npmShim("sh")],
  ["whose package is gone", npmShim("node").replace("cli.js", "gone.js")],
])("a batch file %s is never run, and hides no program further on", (_name, shim) => {
  const { nodeFolder, environment, executable } = setUp(shim);
  expect(findOnWindows("cli", environment)).toBeUndefined();
  expect(() => toRun(executable, WORDS, environment)).toThrow("is a batch file");
  writeFileSync(join(nodeFolder, "cli.exe"), "");
  expect(findOnWindows("cli", environment)).toBe(join(nodeFolder, "cli.exe"));
});
