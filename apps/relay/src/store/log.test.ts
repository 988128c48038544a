import { appendFileSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { LogReader } from "./log.ts";

test("each line comes once and whole, across a split character and a rotation", () => {
  const folder = mkdtempSync(join(tmpdir(), "handback-log-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "relay.log");
  const reader = new LogReader(file);
  expect(reader.read()).toEqual([]);
  const bytes = Buffer.from("one\n二\n");
  appendFileSync(file, bytes.subarray(0, 5));
  expect(reader.read()).toEqual(["one"]);
  appendFileSync(file, bytes.subarray(5));
  renameSync(file, `${file}.1`);
  appendFileSync(file, "three\n");
  expect(reader.read()).toEqual(["二", "three"]);
  expect(reader.read()).toEqual([]);
});
