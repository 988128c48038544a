/** A project's `copy`, and suggestions for it and for `setup`. */
import { constants, existsSync, lstatSync } from "node:fs";
import { copyFile, mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type Environment, Git } from "./git.ts";
import { findRepository } from "./repository.ts";

const IGNORED = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard"];
const INSTALLS = [
  ["pnpm-lock.yaml", "pnpm install --frozen-lockfile"],
  ["yarn.lock", "yarn install"],
  ["bun.lock", "bun install"],
  ["bun.lockb", "bun install"],
  ["package-lock.json", "npm ci"],
  ["uv.lock", "uv sync"],
  ["poetry.lock", "poetry install"],
  ["Gemfile.lock", "bundle install"],
  ["composer.lock", "composer install"],
] as const;

/** Whether every part of the path below `root` is a real folder, or not there yet. */
export function staysInside(root: string, path: string): boolean {
  let current = root;
  return path.split(/[/\\]/).every((part) => {
    current = join(current, part);
    return lstatSync(current, { throwIfNoEntry: false })?.isDirectory() ?? true;
  });
}

/** Patterns are globs from the project folder. Symlinks are neither copied nor followed, and nothing is overwritten. */
export async function copyIgnored(git: Git, prefix: string, target: string, patterns: string[]): Promise<void> {
  const globs = patterns.map((pattern) => pattern.trim().replace(/^\//, "")).filter(Boolean);
  if (globs.length === 0) return;
  const specs = globs.map((glob) => `:(glob)${prefix.replace(/[*?[\\]/g, "\\$&")}${glob}`);
  await copyFiles(git, target, specs);
}

/** Copies the ignored files that match these pathspecs of git's. */
export async function copyFiles(git: Git, target: string, specs: string[]): Promise<void> {
  for (const file of await git.fields(...IGNORED, "--", ...specs)) {
    const [from, to] = [join(git.folder, file), join(target, file)];
    if (!lstatSync(from).isFile() || !staysInside(target, dirname(file))) continue;
    if (lstatSync(to, { throwIfNoEntry: false })) continue;
    await mkdir(dirname(to), { recursive: true });
    await copyFile(from, to, constants.COPYFILE_EXCL);
  }
}

export async function suggestPreparation(
  folder: string,
  environment: Environment,
): Promise<{ copy: string[]; setup: string | null }> {
  if (!(await findRepository(folder, environment))) return { copy: [], setup: null };
  const ignored = await Git.at(folder, environment).fields(...IGNORED, "--directory");
  return {
    copy: ignored.filter((file) => /(^|\/)\.env(\.[^/]+)?$/.test(file)),
    setup: INSTALLS.find(([file]) => existsSync(join(folder, file)))?.[1] ?? null,
  };
}
