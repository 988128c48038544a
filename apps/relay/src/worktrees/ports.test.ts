import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { makeScratchFolder } from "../../../../tests/support/scratch.ts";
import { relayPaths } from "../store/paths.ts";
import { firstPortOf, usableBlocks } from "./ports.ts";

test("folders that ask at once get blocks of their own, and keep them", async () => {
  const home = makeScratchFolder();
  const folders = [makeScratchFolder(), makeScratchFolder(), makeScratchFolder()];
  const ask = () => Promise.all(folders.map((folder) => firstPortOf(relayPaths(home), folder, usableBlocks(""))));
  const firsts = await ask();
  expect(new Set(firsts).size).toBe(3);
  expect(await ask()).toEqual(firsts);
});

test("a folder's block is given back when the folder has gone", async () => {
  const paths = relayPaths(makeScratchFolder());
  const [one, other] = [makeScratchFolder(), makeScratchFolder()];
  const first = await firstPortOf(paths, one);
  await expect(firstPortOf(paths, other, [first])).rejects.toThrow("no ten free ports");
  rmSync(one, { recursive: true });
  expect(await firstPortOf(paths, other, [first])).toBe(first);
});

test("a block in which anything listens is passed over", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const taken = server.address().port - 9;
  const first = await firstPortOf(relayPaths(makeScratchFolder()), makeScratchFolder(), [taken, ...usableBlocks("")]);
  expect(first).not.toBe(taken);
});

test.each([
  ["32768\t60999\n", 20_000, 29_990],
  ["25005 60999", 20_000, 24_990],
  ["1024 60999", 61_000, 65_520],
])("blocks lie outside the ephemeral range %j", (range, lowest, highest) => {
  const blocks = usableBlocks(range);
  expect([blocks[0], blocks.at(-1)]).toEqual([lowest, highest]);
});
