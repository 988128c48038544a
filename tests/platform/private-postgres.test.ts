import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, onTestFinished, test, vi } from "vitest";
import * as ports from "../../apps/cloud/src/embedded/free-port.ts";
import { PostgresInUse, startPrivatePostgres } from "../../apps/cloud/src/embedded/postgres.ts";
import { queryOnce } from "../support/postgres.ts";
import { makeScratchFolder } from "../support/scratch.ts";

async function start(home: string, installed?: string[]) {
  const postgres = await startPrivatePostgres({ home, durable: false, installed });
  onTestFinished(postgres.stop);
  return postgres;
}

test("with none installed the package's Postgres runs, and keeps its data when another is installed later", async () => {
  const home = join(makeScratchFolder(), "a home with spaces", "long".repeat(40));
  const first = await start(home, []);
  await queryOnce(first.url, "CREATE TABLE notes AS SELECT current_setting('server_version') AS version");
  await first.stop();

  const second = await start(home);
  expect(await queryOnce(second.url, "SELECT version FROM notes")).toEqual([
    { version: expect.stringMatching(/^18\./) },
  ]);
});

test("it asks for its password, runs once per home, and comes back after it was ended", async () => {
  const home = makeScratchFolder();
  const { url, superuserUrl } = await start(home);
  for (const address of [url, superuserUrl]) {
    const guessed = Object.assign(new URL(address), { password: "wrong" }).href;
    await expect(queryOnce(guessed, "SELECT 1")).rejects.toThrow("password authentication failed");
  }
  await expect(start(home)).rejects.toThrow(PostgresInUse);

  const startedAt = async () => (await queryOnce(url, "SELECT pg_postmaster_start_time()::text AS time"))[0].time;
  const before = await startedAt();
  process.kill(Number.parseInt(readFileSync(join(home, "cloud/postgres/data/postmaster.pid"), "utf8"), 10), "SIGQUIT");
  await expect.poll(startedAt).not.toBe(before);
});

test("it takes another port if the one that it chose is taken before it starts", async () => {
  const taken = Number(new URL(inject("postgres").url).port);
  const choosing = vi.spyOn(ports, "findFreePort").mockResolvedValueOnce(taken);
  onTestFinished(() => choosing.mockRestore());
  const { url } = await start(makeScratchFolder());
  expect(choosing).toHaveBeenCalledTimes(2);
  expect(await queryOnce(url, "SELECT 1 AS one")).toEqual([{ one: 1 }]);
});

test("data from a version that is not installed is left alone, with the version to install", async () => {
  const home = makeScratchFolder();
  await (await start(home)).stop();
  writeFileSync(join(home, "cloud/postgres/data/PG_VERSION"), "99\n");
  await expect(start(home)).rejects.toThrow("needs Postgres 99");
});
