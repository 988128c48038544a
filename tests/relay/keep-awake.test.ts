// The relay keeps its computer awake through stand-ins, and doctor sees the computer as the relay does.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { inhibitorsFor } from "../../apps/relay/src/awake/inhibitors.ts";
import { startTestCloud } from "../support/cloud.ts";
import { BARE_PATH } from "../support/desktop.ts";
import { openWorkbench } from "./workbench.ts";

const cloud = await startTestCloud();
afterAll(() => cloud.close());

/** It works until the file ~/rest appears. */
const AGENT = String.raw`[ "$1" = --version ] && exec echo 9.9.9
printf '\033]7501;state=working\033\\'
until [ -e "$HOME/rest" ]; do sleep 0.1; done
printf '\033]7501;state=idle\033\\'
exec sleep 600`;

async function setUp(program: string, inhibitor: string) {
  const bench = await openWorkbench(cloud, { program });
  const script = `#!/bin/sh\n${inhibitor}\n`;
  writeFileSync(join(bench.home, ".local/bin", inhibitorsFor()[0].program), script, { mode: 0o755 });
  return bench;
}

test("the computer is kept awake while an agent works, by whichever relay runs, unless the setting is off", async () => {
  const bench = await setUp(AGENT, 'printf + >> "$HOME/holds"; echo awake; cat; printf - >> "$HOME/holds"');
  const file = join(bench.home, "holds");
  const holds = () => expect.poll(() => existsSync(file) && readFileSync(file, "utf8"), { timeout: 30_000 });
  await bench.addTask();
  expect(existsSync(file)).toBe(false);
  await bench.json("start", "DEV-1");
  await holds().toBe("+");
  await bench.set("keep-awake", "off");
  await holds().toBe("+-");
  await bench.set("keep-awake", "");
  await holds().toBe("+-+");
  await bench.killRelay();
  await holds().toBe("+-+-");
  await bench.startRelay();
  await holds().toBe("+-+-+");
  writeFileSync(join(bench.home, "rest"), "");
  await holds().toBe("+-+-+-");
});

test("doctor reports what the running relay meets, though the terminal meets nothing of the kind", async () => {
  const bench = await setUp("echo 9.9.9", "echo Access denied >&2; exit 1");
  const finding = async () => {
    const { stdout } = await bench.system.handback(["doctor", "--json"], { environment: { PATH: BARE_PATH } });
    return JSON.parse(stdout).checks.find(({ check }) => check === "keep-awake");
  };
  expect(await finding()).toMatchObject({
    state: "warning",
    message: expect.stringMatching(/cannot be kept awake.*Access denied/),
    mend: expect.stringMatching(/config set keep-awake off$/),
  });
  await bench.killRelay();
  expect(await finding()).toMatchObject({ state: "ok" });
});
