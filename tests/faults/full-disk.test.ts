// A real relay whose folder is on a disk that fills up.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { openWorkbench } from "../relay/workbench.ts";
import { startTestCloud } from "../support/cloud.ts";
import { outputOf, startProgram } from "../support/program.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { prepareSystem } from "../support/system.ts";

const DISK_BYTES = 4 * 1024 * 1024;
/** Each entry, job and record of a task carries its text. */
const TASK_BYTES = 32 * 1024;

const mountArguments = (folder: string) => ["-t", "tmpfs", "-o", `size=${DISK_BYTES}`, "tmpfs", folder];

function canMount() {
  const trial = makeScratchFolder();
  return spawnSync("mount", mountArguments(trial)).status === 0 && spawnSync("umount", [trial]).status === 0;
}

const cloud = await startTestCloud();
afterAll(() => cloud.close());

test("a write that stops half way leaves the old file in place", async () => {
  const { handback, programs, environment } = await prepareSystem();
  await outputOf(handback(["config", "set", "two-factor", "off"]));
  const words = [process.execPath, programs.relay, "config", "set", "startup-script", "x".repeat(1500)];
  const limited = startProgram("/bin/sh", ["-c", 'ulimit -f 1 && exec "$@"', "sh", ...words], { env: environment });
  expect((await limited.finished).code).not.toBe(0);
  expect(await outputOf(handback(["config", "get", "two-factor"]))).toBe("off");
});

test("a full disk loses nothing, is named, and work goes on once there is room", { tags: ["services"] }, async ({
  skip,
}) => {
  skip(!canMount(), "It needs the right to mount a tmpfs.");
  const { line, system, run, ...bench } = await openWorkbench(cloud);
  const folder = join(system.home, "relay");
  const copy = makeScratchFolder();
  await bench.killRelay();
  cpSync(folder, copy, { recursive: true, filter: (path) => !path.endsWith(".sock") });
  execFileSync("mount", mountArguments(folder));
  onTestFinished(async () => {
    await bench.killRelay();
    await run("stop", "--all");
    execFileSync("umount", ["--lazy", folder]);
  });
  cpSync(copy, folder, { recursive: true });
  const filler = join(folder, "filler");
  function leaveFree(bytes: number) {
    expect(() => writeFileSync(filler, Buffer.alloc(DISK_BYTES))).toThrow("ENOSPC");
    truncateSync(filler, statSync(filler).size - bytes);
  }
  const texts = async (query: string) => (await cloud.sql(query)).map(({ text }) => text);

  await bench.set("remote-start", "refuse");
  await bench.startRelay();
  for (const _ of [1, 2]) await bench.addTask({ description: "x".repeat(TASK_BYTES) });
  await bench.json("start", "DEV-1");
  const agent = await bench.launchedAgent();
  await agent.call("start_task", { task: "DEV-1" });
  line.set("cut");
  expect(await agent.call("report_progress", { task: "DEV-1", message: "Before." })).toContain("queued");
  const settings = readFileSync(join(folder, "settings.json"));

  const handBack = { task: "DEV-1", summary: "Done." };
  for (const free of [TASK_BYTES / 2, 0]) {
    leaveFree(free);
    expect(await agent.refusal("finish_task", handBack)).toMatch(/is full.*free some space/);
  }
  expect((await run("config", "set", "remote-start", "auto")).stderr).toContain("is full");
  expect(readFileSync(join(folder, "settings.json"))).toEqual(settings);
  expect((await run("status")).stderr).toContain("is full");
  expect(JSON.parse((await run("doctor", "--json")).stdout).checks).toContainEqual(
    expect.objectContaining({ check: "disk", state: "broken" }),
  );

  // A relay starts on a full disk too, and sends what was stored.
  await bench.killRelay();
  line.set("up");
  await bench.startRelay();
  await expect.poll(() => texts("SELECT text FROM session_events WHERE type = 'progress'")).toEqual(["Before."]);

  rmSync(filler);
  expect(await agent.call("finish_task", handBack)).not.toContain("queued");
  expect(await texts("SELECT summary AS text FROM reports")).toEqual(["Done."]);

  // Room for a start's job, and none for its session's record, by when the server has made the session.
  leaveFree(1.5 * TASK_BYTES);
  expect((await run("start", "DEV-2")).stderr).toContain("is full");
  expect(await texts("SELECT state AS text FROM sessions")).toContain("starting");
  rmSync(filler);
  line.set("cut");
  line.set("up");
  await (await bench.launchedAgent(1)).call("start_task", { task: "DEV-2" });
  await expect.poll(() => bench.stored("outbox")).toEqual([]);
  expect(await texts("SELECT text FROM session_events WHERE type = 'progress'")).toEqual(["Before."]);
  expect(await bench.json("status")).toMatchObject({ faults: [], outbox: { rejected: [] } });
});
