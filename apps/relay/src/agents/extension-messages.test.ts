// What becomes of a message when the extension is missing, hangs or dies. The test stands in for the extension.
import { mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { deliverToExtension } from "./extension-messages.ts";

function setUp() {
  const privateFolder = mkdtempSync(join(tmpdir(), "extension-"));
  onTestFinished(() => rmSync(privateFolder, { recursive: true, force: true }));
  const path = (name: string) => join(privateFolder, name);
  writeFileSync(path("listener"), String(process.pid));
  const patience = new AbortController();
  return {
    path,
    patience,
    files: () => readdirSync(privateFolder),
    deliver: () => deliverToExtension({ privateFolder, messageId: "one", text: "Hello.", signal: patience.signal }),
  };
}

test("a message is left to the keys if no extension listens", async () => {
  const { path, files, deliver } = setUp();
  rmSync(path("listener"));
  expect(await deliver()).toBe("no_route");
  expect(files()).toEqual([]);
});

test("an offer that nobody claims is taken back before the keys get the message", async () => {
  const { patience, files, deliver } = setUp();
  const outcome = deliver();
  expect(files()).toContain("one.offered");
  patience.abort();
  expect(await outcome).toBe("no_route");
  expect(files()).toEqual(["listener"]);
});

test.each([
  ["claimed", "unconfirmed"],
  ["taken", null],
])("a message that an extension had %s before it died is never typed as well", async (stage, expected) => {
  const { path, deliver } = setUp();
  const outcome = deliver();
  renameSync(path("one.offered"), path(`one.${stage}`));
  rmSync(path("listener"));
  expect([await outcome, await deliver()]).toEqual([expected, expected]);
});
