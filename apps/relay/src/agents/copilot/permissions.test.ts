import { expect, test } from "vitest";
import { readPermissionHook } from "./permissions.ts";

const read = (request: object, command?: string) => readPermissionHook(JSON.stringify({ request, command }));
const touch = {
  kind: "commands",
  fullCommandText: "touch x",
  commandIdentifiers: ["touch"],
  canOfferSessionApproval: true,
};

test.each([{ requestSandboxBypass: true }, { managedApprovalRequired: true }])(
  "a prompt with %o shows that, and is not allowed for the session",
  (warning) => {
    const input = JSON.stringify({ command: "touch x", ...warning });
    expect(read({ ...touch, ...warning }).asked).toEqual({ tool: "shell", input, forSession: undefined });
  },
);

test("a prompt about a path shows the command that uses it", () => {
  const { asked } = read({ kind: "path", paths: ["/etc/hosts"] }, "cat /etc/hosts");
  expect(JSON.parse(asked.input)).toEqual({ command: "cat /etc/hosts", paths: ["/etc/hosts"] });
});

test.each(["extension-permission-access", "a-new-kind"])("a prompt of the kind %s is left to the terminal", (kind) => {
  expect(read({ ...touch, kind })).toBeUndefined();
});
