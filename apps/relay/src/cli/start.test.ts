import type { StartAction } from "@handback/protocol/commands/order";
import { expect, test } from "vitest";
import { quote } from "./context.ts";
import { checkSameTask, confirmPlace } from "./start.ts";

const task = { id: "id", key: "DEV-1", title: "Greet", description: "a\u{E0100}\u2764\uFE0F\uFE0F", doneWhen: [] };
const action = { task, where: "cloud" } as unknown as StartAction;

test("another task than the one typed is refused, and so is a cloud that was not agreed to", async () => {
  checkSameTask(" dev-1", action);
  expect(() => checkSameTask("DEV-2", action)).toThrow("not DEV-2");
  await confirmPlace(action, "cloud", false);
  await expect(confirmPlace(action, undefined, false)).rejects.toThrow("--where cloud");
});

test("variation selectors are spelled out, but for one after an emoji", () => {
  expect(quote(task.description)).toContain("a\\u{e0100}\u2764\uFE0F\\u{fe0f}");
});
