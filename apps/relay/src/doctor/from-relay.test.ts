import { expect, test } from "vitest";
import { deniedFolder } from "./from-relay.ts";

test("a folder that macOS keeps from the relay is told apart from one that is missing or closed", () => {
  const project = { key: "DEV", folder: "/Users/ada/Documents/shop" };
  const judge = (code: string) => deniedFolder(project, Object.assign(new Error(), { code }), "darwin");
  expect(judge("EPERM")).toEqual({
    check: "project DEV",
    state: "broken",
    message: expect.stringContaining(`Full Disk Access to ${process.execPath}`),
    mend: "open 'x-apple.systempreferences:com.apple.preference.security?Privacy_AllFiles'",
  });
  expect(judge("EACCES")).toMatchObject({ state: "broken", mend: null });
  expect(judge("ENOENT")).toBeUndefined();
});
