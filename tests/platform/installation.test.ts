import { chmodSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { startPrivatePostgres } from "../../apps/cloud/src/embedded/postgres.ts";
import { baseEnvironment, stagesOf } from "../../infra/deploy/images.ts";
import { runStage } from "../../infra/deploy/run-stage.ts";
import { tryImages } from "../../infra/deploy/try-images.ts";
import { REPOSITORY_ROOT } from "../../infra/test-programs.mjs";
import { installTarball } from "../support/install-tarball.ts";
import { createTestDatabase } from "../support/postgres.ts";
import { outputOf } from "../support/program.ts";
import { makeScratchFolder } from "../support/scratch.ts";
import { prepareSystem, type System } from "../support/system.ts";

const isRoot = process.getuid?.() === 0;
const NOBODY = { uid: 65534, gid: 65534 };

let programs: Awaited<ReturnType<typeof installTarball>>;

beforeAll(async () => {
  programs = await installTarball();
}, 600_000);

async function expectDashboard(system: System) {
  const page = await fetch(system.firstRunLink);
  expect(page.status).toBe(200);
  expect(page.headers.get("x-powered-by")).toBeNull();
  const script = /src="(\/_next\/static\/[^"]+)"/.exec(await page.text())?.[1];
  expect((await fetch(`${system.url}${script}`)).status).toBe(200);
}

test("an ordinary user runs the installed package, and pairs its relay", async () => {
  const system = await prepareSystem({ programs, user: isRoot ? NOBODY : undefined });
  onTestFinished(system.stop);
  await system.start();
  await expectDashboard(system);
  expect((await fetch(`${system.url}/relay.tgz`)).status).toBe(200);
  await outputOf(system.cloud(["admin", "create-user", "owner@example.com"], { input: "a long enough password\n" }));
  const code = await outputOf(system.cloud(["admin", "pair-code", "owner@example.com"]));
  await outputOf(system.handback(["pair", system.url, code]));
  await expect.poll(async () => (await system.handback(["status"])).code).toBe(0);
});

test("root runs the package's Postgres where no other user can enter", { tags: ["services"] }, async ({ skip }) => {
  skip(!isRoot, "It needs root.");
  const installation = join(programs.cloud, "../../..");
  chmodSync(installation, 0o700);
  onTestFinished(() => chmodSync(installation, 0o755));
  const system = await prepareSystem({ programs });
  onTestFinished(system.stop);
  // Data made by the package's version keeps an older installed Postgres out of the choice.
  await (await startPrivatePostgres({ home: system.home, durable: false, installed: [] })).stop();
  await system.start();
  await expectDashboard(system);
  expect((await fetch(`${system.url}/readyz`)).status).toBe(200);
});

test("both images' last stages start without root, pair, pass their health checks and end on SIGTERM", async () => {
  const from = makeScratchFolder("relay-image");
  symlinkSync(REPOSITORY_ROOT, join(from, "src"));
  const environment = baseEnvironment(from);
  const relay = await runStage(stagesOf("relay")[1], { root: join(from, "image"), from, environment });
  expect(relay.packages).toEqual(expect.arrayContaining(["git", relay.entrypoint[0]]));
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  await tryImages({ cloud: programs.image, relay }, database.url);
});

test("the package holds no source and no build cache", () => {
  const files = readdirSync(join(programs.cloud, "../../handback"), { recursive: true, encoding: "utf8" });
  expect(files).toContain("apps/cloud/.next/BUILD_ID");
  expect(files.filter((file) => /^(?!node_modules).*(\.tsx?$|\.map$|\.next\/(cache|dev))/.test(file))).toEqual([]);
});
