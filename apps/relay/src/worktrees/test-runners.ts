/** The test runners that would find every worktree's copy of the tests, since worktrees lie inside the repository. */
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { readText } from "./list.ts";

interface Runner {
  name: string;
  /** The files that may name it, and that hold its settings. */
  files: RegExp;
  isUsed: RegExp;
  /** A setting by which it looks only in certain folders. */
  isNarrowed: RegExp;
  setting: string;
}

/** Pytest, Go, Mocha and most others pass over a folder whose name starts with a dot. */
const RUNNERS: Runner[] = [
  {
    name: "Vitest",
    files: /^(package\.json|vite(st)?\.config\.\w+)$/,
    isUsed: /["']vitest["'/]/,
    isNarrowed: /test:\s*\{[^{}]*\b(dir:|include:\s*\[\s*["'`]\w)/,
    setting: `test: { exclude: [...configDefaults.exclude, ".claude/worktrees/**"] }`,
  },
  {
    name: "Jest",
    files: /^(package\.json|jest\.config\.\w+)$/,
    isUsed: /"jest"/,
    isNarrowed: /\b(roots|rootDir)"?:\s*\[?\s*["'](<rootDir>\/|\.\/)?\w/,
    setting: `modulePathIgnorePatterns: ["<rootDir>/.claude/worktrees/"]`,
  },
  {
    name: "Playwright",
    files: /^playwright\.config\.\w+$/,
    isUsed: /playwright/,
    isNarrowed: /\btestDir:(?!\s*["'`]\.\/?["'`])/,
    setting: `testDir: "THE FOLDER OF YOUR TESTS"`,
  },
  {
    name: "pytest",
    files: /^(pytest\.ini|pyproject\.toml|setup\.cfg|tox\.ini)$/,
    isUsed: /^norecursedirs\b/m,
    isNarrowed: /^testpaths\b|[\s"'=]\.\*/m,
    setting: "norecursedirs = .claude",
  },
];

export function findWanderingRunners(top: string): Pick<Runner, "name" | "setting">[] {
  const names = readdirSync(top);
  return RUNNERS.filter(({ files, isUsed, isNarrowed }) => {
    const paths = names.filter((name) => files.test(name)).map((name) => join(top, name));
    const text = paths
      .map((path) => (statSync(path, { throwIfNoEntry: false })?.isFile() ? readText(path) : ""))
      .join("\n");
    return isUsed.test(text) && !isNarrowed.test(text) && !text.includes(".claude");
  });
}
