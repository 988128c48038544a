// A real relay whose files are cut short, emptied or filled with rubbish.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { openWorkbench } from "../relay/workbench.ts";
import { startTestCloud } from "../support/cloud.ts";

const DAMAGES = [
  (whole: Buffer) => whole.subarray(0, whole.length >> 1),
  () => Buffer.alloc(0),
  (whole: Buffer) => Buffer.from(whole.map((byte, index) => byte ^ (index * 37 + 128))),
];
/** The relay does not start without these. */
const VITAL = ["settings.json", "pairing.json", "projects.json", "clock.json", "outbox.json"];
const OTHERS = ["browsers.json", "viewers.json", "setups.json", "worktrees/a.json", "questions/a.json", "exits/a.json"];

const cloud = await startTestCloud();
afterAll(() => cloud.close());

/** Returns the way to check that the file was left as it is, and to put it back. */
function damage(path: string, how: (whole: Buffer) => Buffer) {
  const whole = existsSync(path) ? readFileSync(path) : undefined;
  const damaged = how(whole ?? Buffer.from('{"version":1,"content":[]}'));
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, damaged);
  return () => {
    expect(readFileSync(path), path).toEqual(damaged);
    if (whole) writeFileSync(path, whole);
    else rmSync(path);
  };
}

test("a damaged file is named and left alone, weakens no setting, and loses no queued work", async () => {
  const { line, system, run, user, stored, ...bench } = await openWorkbench(cloud);
  const pathOf = (name: string) => join(system.home, "relay", name);
  const browserKey = await bench.linkBrowser();
  await bench.addTask();
  await bench.json("start", "DEV-1");
  const agent = await bench.launchedAgent();
  await agent.call("start_task", { task: "DEV-1" });

  // By the defaults, a linked browser could start this.
  await bench.set("remote-start", "refuse");
  const start = await bench.addTask();
  for (const how of DAMAGES) {
    const mend = damage(pathOf("settings.json"), how);
    const { state, reason } = await bench.order(user.ctx, start, browserKey);
    expect([state, reason]).toEqual(["failed", expect.stringContaining("settings.json is damaged")]);
    expect((await run("config", "set", "max-sessions", "5")).stderr).toContain("settings.json is damaged");
    mend();
  }
  expect(bench.callsOf("claude")).toHaveLength(1);

  const mendPairing = damage(pathOf("pairing.json"), DAMAGES[0]);
  expect(await agent.refusal("report_progress", { task: "DEV-1", message: "No." })).toMatch(/pairing.json is damaged/);
  mendPairing();

  await expect.poll(() => stored("outbox")).toEqual([]);
  line.set("cut");
  await agent.call("report_progress", { task: "DEV-1", message: "Damaged." });
  const [entry] = stored("outbox").filter((name) => readFileSync(pathOf(`outbox/${name}`)).includes("Damaged."));
  expect(await agent.call("finish_task", { task: "DEV-1", summary: "Kept." })).toContain("queued");
  await bench.killRelay();
  line.set("up");

  const entries = [`outbox/${entry}`, `sessions/${stored("sessions")[0]}`, `commands/${stored("commands")[0]}`];
  for (const how of DAMAGES) {
    const paths = [...VITAL, ...OTHERS, ...entries].map(pathOf);
    const mends = paths.map((path) => damage(path, how));
    const [status, doctor] = await Promise.all([run("status"), run("doctor")]);
    expect([status.code, doctor.code]).toEqual([1, 1]);
    for (const said of [status.stderr, doctor.stdout]) {
      for (const path of paths) expect(said).toContain(`${path} is damaged`);
      expect(said).toContain("set two-factor and remote-start again");
    }
    for (const mend of mends) mend();
  }

  for (const [index, name] of VITAL.entries()) {
    const mend = damage(pathOf(name), DAMAGES[index % DAMAGES.length]);
    expect(await run("run")).toMatchObject({ code: 1, stderr: expect.stringContaining(`${name} is damaged`) });
    mend();
  }

  const [, ...mends] = entries.map((name) => damage(pathOf(name), DAMAGES[0]));
  const half = readFileSync(pathOf(entries[0]));
  await bench.startRelay();
  await expect.poll(() => cloud.sql("SELECT summary FROM reports")).toEqual([{ summary: "Kept." }]);
  expect((await bench.json("status")).outbox.rejected.map(({ file }) => readFileSync(file))).toEqual([half]);
  expect(await agent.refusal("get_task", { task: "DEV-1" })).toMatch(/lost the record.* doctor/);
  for (const mend of mends) mend();
});
