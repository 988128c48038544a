import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { scratchHome } from "../../test/scratch-home.ts";
import { Environments } from "./environment.ts";
import { SHELL_MILLISECONDS } from "./login-shell.ts";

function setUp(profile: string, own: Record<string, string> = {}) {
  const { home } = scratchHome();
  const log = vi.fn();
  writeFileSync(join(home, ".profile"), profile);
  const environments = new Environments({ HOME: home, SHELL: "/bin/bash", PATH: "/usr/bin:/bin", ...own }, log);
  return { home, log, environments };
}

test("under a service manager's PATH, what the profile adds is there, whatever else the profile prints", async () => {
  const { home, environments } = setUp('echo "Welcome=back"; PATH="$HOME/.local/bin:.:$PATH"; export NOTE="两\n行=x"');
  const environment = await environments.general();
  expect(environment.PATH.split(":")[0]).toBe(`${home}/.local/bin`);
  expect(environment.PATH.split(":")).not.toContain(".");
  expect(environment.NOTE).toBe("两\n行=x");
  expect(environment).not.toHaveProperty("Welcome");
});

test("a variable of the server's is dropped, but the same one from the user's profile is kept", async () => {
  const { environments } = setUp("export DATABASE_URL=mine", { DATABASE_URL: "server", REDIS_URL: "server" });
  const environment = await environments.general();
  expect(environment.DATABASE_URL).toBe("mine");
  expect(environment).not.toHaveProperty("REDIS_URL");
});

test("a profile that never reaches a prompt costs a line in the log, not the start", async () => {
  const { environments, log } = setUp("exit 5", { KEPT: "yes", CLAUDECODE: "1" });
  const environment = await environments.general();
  expect(environment.KEPT).toBe("yes");
  expect(environment).not.toHaveProperty("CLAUDECODE");
  expect(log).toHaveBeenCalledWith(expect.stringContaining("ended with code 5"));
});

test("a profile that prompts is read, and the question gets no answer", async () => {
  const { environments } = setUp('read -p "Update? " ANSWER; export ANSWER="<$ANSWER>"');
  expect((await environments.general()).ANSWER).toBe("<>");
});

test("a profile that hangs is ended with what it waits for, and is named as the fault", async () => {
  const { home, environments } = setUp("sleep 600 & echo $! > pid.new; mv pid.new pid; wait");
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  const refused = environments.forLaunch(home, "true").catch((error) => error.message);
  await vi.waitUntil(() => existsSync(join(home, "pid")), { timeout: 10_000 });
  vi.advanceTimersByTime(SHELL_MILLISECONDS);
  vi.useRealTimers();
  expect(await refused).toMatch(/^Handback could not read your login shell's environment: .* did not finish/);
  const pid = readFileSync(join(home, "pid"), "utf8").trim();
  await expect.poll(() => spawnSync("ps", ["-o", "stat=", "-p", pid]).stdout.toString()).not.toMatch(/^\s*[RS]/);
});
