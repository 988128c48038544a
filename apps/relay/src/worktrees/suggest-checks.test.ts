import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeScratchFolder } from "../../../../tests/support/scratch.ts";
import { suggestChecks } from "./suggest-checks.ts";

const manifest = (scripts: object) => JSON.stringify({ scripts });

test.each([
  [{ "package.json": manifest({ test: "vitest", "test; evil": "x" }), "yarn.lock": "" }, ["yarn run test"]],
  [{ "package.json": manifest({ test: "echo no test specified && exit 1" }) }, []],
  [{ "package.json": manifest({ lint: "biome" }), "go.mod": "" }, ["npm run lint", "go test ./..."]],
  [{ "package.json": "{", "pyproject.toml": "[tool.pytest]", "uv.lock": "" }, ["uv run pytest"]],
  [{ Makefile: "all:\ntest: all\n" }, ["make test"]],
])("%j suggests %j", (files, lines) => {
  const folder = makeScratchFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  expect(suggestChecks(folder).map(({ line }) => line)).toEqual(lines);
});
