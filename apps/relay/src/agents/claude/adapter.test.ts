import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchHome } from "../../../test/scratch-home.ts";
import { claude } from "./adapter.ts";

const { isTrusted, userServers } = claude;

test("trust covers subfolders and a repository's worktrees, but no repository beneath a trusted folder", () => {
  const { home } = scratchHome();
  for (const folder of ["code/notes", "code/other/.git", "shop/.git", "shop/src", "tree"]) {
    mkdirSync(join(home, folder), { recursive: true });
  }
  writeFileSync(join(home, "tree/.git"), `gitdir: ${home}/shop/.git/worktrees/tree\n`);
  const trusted = { hasTrustDialogAccepted: true };
  const projects = { [`${home}/code`]: trusted, [`${home}/shop`]: trusted, [`${home}/code/other`]: {} };
  writeFileSync(join(home, ".claude.json"), JSON.stringify({ projects }));

  const trusts = (folder: string, more = {}) =>
    isTrusted({ folder: join(home, folder), environment: { HOME: home, ...more } });
  expect(["code/notes", "shop/src", "tree", "code/other"].map((folder) => trusts(folder))).toEqual([
    true,
    true,
    true,
    false,
  ]);
  expect(trusts("shop", { CLAUDE_CONFIG_DIR: join(home, "elsewhere") })).toBe(false);
});

test("the user's servers come from their own file and the project's, and a broken file names none", () => {
  const { home } = scratchHome();
  const context = { folder: home, environment: { HOME: home } };
  const own = { mcpServers: { everywhere: {} }, projects: { [home]: { mcpServers: { here: {} } } } };
  writeFileSync(join(home, ".claude.json"), JSON.stringify(own));
  writeFileSync(join(home, ".mcp.json"), `\uFEFF${JSON.stringify({ mcpServers: { shared: {} } })}`);
  expect(userServers(context).map(({ name }) => name)).toEqual(["everywhere", "here", "shared"]);
  writeFileSync(join(home, ".claude.json"), "{ half");
  expect(userServers(context)).toEqual([{ name: "shared", file: join(home, ".mcp.json") }]);
});
