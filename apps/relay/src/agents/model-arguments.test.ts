import { expect, test } from "vitest";
import { AGENT_ADAPTERS } from "./adapters.ts";
import { withModel } from "./model-arguments.ts";

test.each(["--model mine", "--model=mine", "-m mine", "-mmine"])("a chosen model replaces the user's %s", (own) => {
  const given = ["--search", ...own.split(" "), "-s", "read-only"];
  expect(withModel(AGENT_ADAPTERS.codex, given, { model: "chosen" }).join(" ")).toBe(
    "--search -s read-only --model chosen",
  );
  expect(withModel(AGENT_ADAPTERS.codex, given, {})).toEqual(given);
});

test("a chosen effort leaves the user's provider and model", () => {
  const given = "--provider mine --thinking off --model mine".split(" ");
  expect(withModel(AGENT_ADAPTERS.pi, given, { effort: "max" }).join(" ")).toBe(
    "--provider mine --model mine --thinking max",
  );
});
