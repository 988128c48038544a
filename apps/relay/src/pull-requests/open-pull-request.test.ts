import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, pushOf } from "../../../../tests/support/review-project.ts";
import { openPullRequest } from "./open-pull-request.ts";

test("gh opens the pull request, and what stops it is put in plain words", async () => {
  const { sh, bin, home, work, env, open } = project();
  const url = "https://example.com/owner/repository/pull/7";
  const request = pushOf({ target: "main", pushRoute: { branch: "task", remote: { address: "/a/folder" } } });
  sh(`ln -s "$(command -v git)" ../bin/git`);
  expect(await openPullRequest(await open(work, { ...env, PATH: bin }), request)).toEqual({
    problem: expect.stringContaining("There is no gh"),
  });
  async function withGh(script) {
    writeFileSync(join(bin, "gh"), `#!/bin/sh\nprintf '%s\\n' "$@" > ~/asked\ncat >> ~/asked\n${script}`, {
      mode: 0o755,
    });
    return openPullRequest(await open(), request);
  }
  expect(await withGh(`echo ${url}`)).toMatchObject({ url });
  expect(readFileSync(join(home, "asked"), "utf8")).toBe(
    "pr\ncreate\n--head=task\n--base=main\n--title=--Greet\n--body-file=-\nIt greets.\n",
  );
  expect(
    await withGh(`printf 'a pull request for branch "task" already exists:\\n${url}\\n' >&2; exit 1`),
  ).toMatchObject({
    url,
  });
  expect(await withGh("exit 4")).toEqual({ problem: expect.stringContaining("gh auth login") });
  expect(await withGh("exit 1")).toEqual({ problem: expect.stringContaining("gh pr create") });
});
