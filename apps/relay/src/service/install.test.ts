// Only stand-ins are on PATH, so no real service manager is reached.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { checkService } from "../doctor/service.ts";
import { linkedNode } from "../installation.ts";
import { install, serviceFor, serviceState, uninstall } from "./install.ts";

/** As launchd does, it refuses to load a job twice. */
const LAUNCHCTL = `case $1 in
  print) [ -e "$HOME/loaded" ];;
  bootstrap) [ ! -e "$HOME/loaded" ] && : > "$HOME/loaded";;
  bootout) /bin/rm "$HOME/loaded";;
esac`;

function setUp(platform: NodeJS.Platform, tools: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), "handback-service-"));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  for (const name of ["HOME", "PATH", "XDG_CONFIG_HOME"]) vi.stubEnv(name, folder);
  for (const [tool, script] of Object.entries(tools)) {
    writeFileSync(join(folder, tool), `#!/bin/sh\necho "$*" >> "$HOME/calls"\n${script}\n`, { mode: 0o755 });
  }
  const home = join(folder, "data");
  return {
    folder,
    home,
    service: serviceFor(home, platform),
    calls: () => readFileSync(join(folder, "calls"), "utf8"),
  };
}

test.each([
  ["linux", { systemctl: "" }, /^--user restart handback-\w+\.service$/gm, "--user disable --now"],
  ["darwin", { launchctl: LAUNCHCTL }, /^bootstrap gui\/\d+ .*\.plist$/gm, "bootout"],
  ["win32", { schtasks: "" }, /^\/Run \/TN handback-\w+$/gm, "/Delete"],
] as const)("on %s, installing again replaces and restarts, and uninstalling twice is fine", async (...row) => {
  const [platform, tools, start, removal] = row;
  const { home, service, calls } = setUp(platform, tools);
  await install(service, home);
  writeFileSync(service.file, "an older installation's");
  expect(serviceState(service, home)).toBe("different");
  await install(service, home);
  expect(serviceState(service, home)).toBe("current");
  expect(calls().match(start)).toHaveLength(2);

  const before = calls().length;
  expect([await uninstall(service), await uninstall(service)]).toEqual([true, false]);
  expect(calls().slice(before)).toContain(removal);
  expect(serviceState(service, home)).toBe("absent");
});

test.each([
  [{}, /no systemctl on PATH.*tmux.* run$/s],
  [{ systemctl: "echo Failed to connect to bus >&2; exit 1" }, /Failed to connect to bus.*not through su/s],
  [{ systemctl: '[ "$2" != enable ] || { echo It is masked >&2; exit 1; }' }, /enable.*It is masked/],
])("a missing or refusing service manager is explained, and leaves no file (%#)", async (tools, message) => {
  const { home, service } = setUp("linux", tools);
  await expect(install(service, home)).rejects.toThrow(message);
  expect(existsSync(service.file)).toBe(false);
});

test("two homes have two services", () => {
  expect(serviceFor("/one", "linux").file).not.toBe(serviceFor("/two", "linux").file);
});

function writeProgram(path: string, line: string): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!/bin/sh\n${line}\n`, { mode: 0o755 });
  return path;
}

/** It looks in each folder above the script, as Node does. */
const RUN_DEPENDENCY = `at=$0; while [ -n "$at" ]; do
  at=\${at%/*}; [ -e "$at/node_modules/@lydell/pty" ] && exec "$at/node_modules/@lydell/pty"
done`;

/** Its Node is a shell, and its relay lies inside the server's package. */
function installNode(prefix: string, packages: string, version: string) {
  writeProgram(join(packages, "handback/node_modules/@lydell/pty"), `echo relay of ${version}`);
  return {
    node: writeProgram(join(prefix, "bin/node"), `echo node ${version}; exec /bin/sh "$@"`),
    script: writeProgram(join(packages, "handback/apps/relay/dist/handback.js"), RUN_DEPENDENCY),
  };
}

function startAsInstalled(service): string {
  const [node, ...args] = service.wordsIn(readFileSync(service.file));
  return execFileSync(node, args, { encoding: "utf8" });
}

test("the service starts after Homebrew has replaced Node", async () => {
  const { folder, home, service } = setUp("darwin", { launchctl: LAUNCHCTL });
  const brew = (version: string) => {
    for (const old of ["Cellar", "opt"]) rmSync(join(folder, old), { recursive: true, force: true });
    const keg = join(folder, "Cellar/node@22", version);
    mkdirSync(join(folder, "opt"));
    symlinkSync(keg, join(folder, "opt/node@22"));
    return installNode(keg, join(folder, "lib/node_modules"), version);
  };
  const { node, script } = brew("22.1.0_1");
  await install(service, home, { node: linkedNode(node), script });
  brew("22.2.0");
  expect(startAsInstalled(service)).toMatch(/^node 22.2.0/);
});

test.each([
  [".nvm/versions/node/v22.1.0"],
  ["Library/Application Support/fnm/node-versions/v22.1.0/installation"],
  [".volta/tools/image/node/22.1.0", ".volta/tools/image/packages/handback-relay/lib/node_modules"],
  [".asdf/installs/nodejs/22.1.0"],
  [".local/share/mise/installs/node/22.1.0"],
])("the service starts after %s is deleted, and takes up the next Node when installed again", async (...row) => {
  const [prefix, packages = `${prefix}/lib/node_modules`] = row;
  const { folder, home, service } = setUp("darwin", { launchctl: LAUNCHCTL });
  const add = (version: string) =>
    installNode(...[prefix, packages].map((path) => join(folder, path.replace("22.1.0", version))), version);
  await install(service, home, add("22.1.0"));
  rmSync(join(folder, prefix), { recursive: true });
  expect(startAsInstalled(service)).toBe("node 22.1.0\nrelay of 22.1.0\n");

  const next = add("24.10.0");
  expect(serviceState(service, home, next)).toBe("different");
  await install(service, home, next);
  expect(serviceState(service, home, next)).toBe("current");
  expect(startAsInstalled(service)).toBe("node 24.10.0\nrelay of 24.10.0\n");
});

test.each([
  ["linux", { systemctl: "" }],
  ["darwin", { launchctl: LAUNCHCTL }],
  ["win32", { schtasks: "" }],
] as const)("on %s, doctor says when the service's Node or relay is gone", async (platform, tools) => {
  const { folder, home, service } = setUp(platform, tools);
  const odd = join(folder, `a %h $$ "q" 'p’ \\ &amp;<>`);
  const program = installNode(odd, odd, "22");
  await install(service, home, program);
  expect(checkService(home, service)).toMatchObject([{ state: "warning" }]);
  for (const path of [program.script, program.node]) {
    rmSync(path);
    expect(checkService(home, service)).toMatchObject([
      { state: "broken", message: expect.stringContaining(`${path} is gone`), mend: expect.stringMatching(/install$/) },
    ]);
  }
});
