import { expect, test } from "vitest";
import { parseFields } from "./task-controls.ts";

test("only edited fields are sent, and an emptied one is cleared", () => {
  expect(parseFields({ done_by: "", waits_for: " dev-1,DEV-2  DEV-3" })).toEqual({
    done_by: null,
    waits_for: ["dev-1", "DEV-2", "DEV-3"],
  });
});
