// The script in docs/backlog.md, as it is written there.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { REPOSITORY_ROOT } from "../../infra/test-programs.mjs";
import { startTestCloud } from "../support/cloud.ts";
import { outputOf, startProgram } from "../support/program.ts";
import { openTeam } from "./team.ts";

const cloud = await startTestCloud();
afterAll(() => cloud.close());

test("ten lines import a file, queue it, wait, and merge only what passed", { timeout: 240_000 }, async () => {
  const guide = readFileSync(join(REPOSITORY_ROOT, "docs/backlog.md"), "utf8");
  const [, script] = /```sh\n(#!\/bin\/sh\n[^`]+)```/.exec(guide);
  expect(script.trim().split("\n").length).toBeLessThanOrEqual(10);
  const { system, home, folder, git, ...team } = await openTeam(cloud);
  await outputOf(team.run("project", "set", "DEV", "check.test", "test ! -e broken"));
  await outputOf(team.run("project", "set", "DEV", "check-rounds", "0"));
  const handback = `#!/bin/sh\nexec '${process.execPath}' '${system.programs.relay}' "$@"\n`;
  writeFileSync(join(home, ".local/bin/handback"), handback, { mode: 0o755 });
  writeFileSync(join(home, "night.sh"), script, { mode: 0o755 });
  writeFileSync(
    join(home, "backlog.md"),
    "# Tonight\n\n- [ ] Break the build\n- [x] Done before\n- [ ] Add a greeting\n",
  );

  const runScript = () =>
    startProgram(join(home, "night.sh"), [join(home, "backlog.md")], { cwd: folder, env: system.environment });
  const running = runScript();
  onTestFinished(() => void running.child.kill());
  for (const [task, file] of Object.entries({ "DEV-2": "greeting", "DEV-1": "broken" })) {
    const find = () => team.records().find(({ brief, process }) => brief.key === task && process === "live");
    await expect.poll(() => find() ?? running.output.stderr, { timeout: 60_000 }).toBeTypeOf("object");
    const record = find();
    const agent = await team.as(record.sessionId);
    await agent.call("start_task", { task });
    writeFileSync(join(record.folder, file), "Hello\n");
    await agent.call("finish_task", { task, summary: "It works." });
  }

  expect(await outputOf(running.finished)).toMatch(/DEV-1: Failed its checks\.\nDEV-2: Passed\.\nMerged/);
  expect(git("show", "HEAD:greeting")).toContain("Hello");
  expect(existsSync(join(folder, "broken"))).toBe(false);
  expect(await runScript().finished, "a second run finds nothing new").toMatchObject({ code: 0, stdout: "" });
});
