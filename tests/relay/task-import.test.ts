// `handback task import`, through a real relay and server.
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { requireService } from "../../infra/test-programs.mjs";
import { startTestCloud } from "../support/cloud.ts";
import { startGithub } from "../support/github.ts";
import { outputOf } from "../support/program.ts";
import { makeRepository } from "../support/repository.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { openWorkbench } from "./workbench.ts";

const cloud = await startTestCloud();
afterAll(() => cloud.close());

const SLOW = { timeout: 180_000 };

test("a file is previewed, imported once, and undone", SLOW, async () => {
  const { system, run } = await openWorkbench(cloud);
  const file = join(makeScratchFolder(), "plans.md");
  const bring = (...words: string[]) => outputOf(run("task", "import", ...words));
  await expect(bring(file)).rejects.toThrow(/Cannot read .*plans\.md/);
  writeFileSync(file, "- Café\n", "latin1");
  await expect(bring(file)).rejects.toThrow("plans.md is not UTF-8 text");

  writeFileSync(file, "- One\u0007\n  - Works\n- [x] Old\n- Two\n");
  const preview = await bring(file, "--dry-run");
  expect(preview).toMatch(/- One.*\n {4}- Works\n- Two\n\nWould add 2 tasks to DEV\.\nLeft out 1 ticked/);
  expect(preview).not.toContain("\u0007");
  const [, undo] = /^DEV-1 One.*To undo it: .* task import (.*)$/s.exec(await bring(file, "--project", "dev"));
  const piped = await outputOf(system.handback(["task", "import", "-", "--json"], { input: "Two\nThree" }));
  expect(JSON.parse(piped).tasks).toMatchObject([
    { key: "DEV-2", isNew: false },
    { key: "DEV-3", isNew: true, title: "Three", status: "todo" },
  ]);
  const shown = JSON.parse(await outputOf(run("task", "show", "DEV-1", "--json")));
  expect(shown).toMatchObject({ done_when: ["Works"], imported_from: { kind: "list", name: "plans.md" } });
  expect(await bring(...undo.split(" "))).toBe("Removed 2 imported tasks.");
});

test("the real gh brings a repository's issues, past its first page", { ...SLOW, tags: ["services"] }, async () => {
  const github = await startGithub();
  onTestFinished(async () => void (await github.close()));
  for (let number = 1; number <= 230; number++) {
    github.issues.push({ title: `Issue ${number}`, body: "- [ ] Works", labels: number % 2 ? ["good first"] : [] });
  }
  github.issues.push({ title: "Closed", state: "CLOSED" });
  const { folder, git } = makeRepository();
  git("remote", "add", "origin", github.remoteUrl);
  const { system, user } = await openWorkbench(cloud, { folder });
  const bin = makeScratchFolder("bin");
  symlinkSync(requireService("gh"), join(bin, "gh"));
  const bring = async (words: string[], changed = {}) => {
    const environment = { ...github.environment, PATH: `${bin}:${system.environment.PATH}`, ...changed };
    return JSON.parse(
      await outputOf(system.handback(["task", "import", "--github", "--json", ...words], { environment })),
    );
  };

  await expect(bring([], { GH_TOKEN: "another" })).rejects.toThrow(/gh listed no issues.*Bad credentials/s);
  expect((await bring(["--label", "good first"])).tasks).toHaveLength(115);
  const { tasks } = await bring([]);
  expect([tasks.length, tasks.filter(({ isNew }) => isNew).length]).toEqual([230, 115]);
  expect(await user.agent.call("get_task", { task: "DEV-115" })).toMatch(
    /Issue 229.*good first.*Imported from GitHub \(http:.*\/example\/shop\/issues\/229\).*1\. Works/s,
  );
});
