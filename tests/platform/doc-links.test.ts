// Every link in the docs, and every page that the code names, leads to a file and a heading that exist.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { REPOSITORY_ROOT } from "../../infra/test-programs.mjs";

/** Searches the files that git does not ignore, also in a copy that is not a repository. */
const grep = (...args: string[]) =>
  execFileSync("git", ["grep", "--no-index", "--exclude-standard", ...args], { cwd: REPOSITORY_ROOT, encoding: "utf8" })
    .trim()
    .split("\n");

const withoutCodeBlocks = (page: string) =>
  readFileSync(join(REPOSITORY_ROOT, page), "utf8").replace(/```[\s\S]*?```/g, "");

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(page: string): string[] {
  return [...withoutCodeBlocks(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function exists(file: string, anchor?: string): boolean {
  return existsSync(join(REPOSITORY_ROOT, file)) && (!anchor || anchorsOf(file).includes(anchor));
}

test("every link in the docs leads to a file and a heading that exist", () => {
  const links = grep("-l", ".", "--", "*.md", ":!tests").flatMap((page) =>
    [...withoutCodeBlocks(page).matchAll(/(?:\]\(|src=")(?!https?:)([^)"]+)/g)].map(([, link]) => ({ page, link })),
  );
  expect(links).toContainEqual({ page: "README.md", link: "docs/glossary.md" });
  const broken = links.filter(({ page, link }) => {
    const [path, anchor] = link.split("#");
    return !exists(path ? join(dirname(page), path) : page, anchor);
  });
  expect(broken).toEqual([]);
});

test("every page of the docs that the code names exists", () => {
  const named = grep("-ohE", "docs/[a-z-]+\\.md", "--", ":!*.md", ":!tests/demo");
  expect(named.filter((page) => !exists(page))).toEqual([]);
});
