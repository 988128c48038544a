// Claude Code opens dialogs of its own, with Yes selected, while its status says that it is idle.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openBench, SLOW } from "./bench.ts";

test("a message sent as a turn ends does not accept the offer of auto mode", SLOW, async () => {
  const { model, user, launch } = await openBench("claude");
  const file = join(user.home, ".claude.json");
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), hasSeenAutoDefaultNudge: false }));
  const before = user.snapshotConfiguration();
  const runs = model.script(async (script) => {
    // On a busy computer Claude Code tells of no turn that ends at once.
    await session.reaches("working");
    await script.say("Hello.");
  });

  const session = await launch({ firstMessage: "Begin." });
  await runs.finished();
  expect(await session.send("1")).toBe("dialog");
  await session.shows("Make auto mode your default");
  expect(user.snapshotConfiguration()).toEqual(before);
});
