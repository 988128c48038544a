/** How a new worktree would differ from the user's own checkout, for `project add`, `doctor` and Start. It changes nothing. */

import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Shortcoming } from "@handback/protocol/link/description";
import { quoted } from "@handback/protocol/shell-word";
import type { Environment } from "../agents/adapter.ts";
import { findProgram } from "../programs/find-program.ts";
import type { ProjectFolder } from "../store/project-folders.ts";
import { whyFetchingDiffers } from "./check-out.ts";
import { askDirenv, findEnvrc } from "./environment.ts";
import type { Git } from "./git.ts";
import { usesCrypt, usesFilter } from "./git-crypt.ts";
import type { Guard, Setting } from "./guard.ts";
import { relativeHooksPath } from "./hooks.ts";
import { readText } from "./list.ts";
import { findRepository, type Repository } from "./repository.ts";
import { fillingLine, listEmpty } from "./submodules.ts";
import { findWanderingRunners } from "./test-runners.ts";

type Checkout = Repository & { guarded: Git; guard: Guard; settings: Setting[]; environment: Environment };

function gitLine({ top }: Checkout, words: string): string {
  return `git -C ${quoted(top)} ${words}`;
}

function lacking(program: string, effect: string): Shortcoming {
  const installer = process.platform === "darwin" ? "brew install" : "sudo apt install";
  const mend = process.platform === "win32" ? null : `${installer} ${program}`;
  return { message: `${program} is not installed, so ${effect}.`, mend };
}

async function ofSubmodules(checkout: Checkout): Promise<Shortcoming[]> {
  const [first, ...others] = await listEmpty(checkout.git);
  if (!first) return [];
  const which = others.length > 0 ? `${first} and ${others.length} more` : first;
  const message = `A submodule that is not checked out in your folder is empty in worktrees too: ${which}.`;
  return [{ message, mend: fillingLine(checkout.git) }];
}

async function ofHooks(checkout: Checkout): Promise<Shortcoming[]> {
  const path = await relativeHooksPath(checkout.git);
  if (!path || path.startsWith("..") || !existsSync(join(checkout.top, path))) return [];
  const untracked = await checkout.git.fields(
    "ls-files",
    "-z",
    "--others",
    "--exclude-standard",
    "--",
    `:(literal)${path}`,
  );
  if (untracked.length === 0) return [];
  const message = `The hooks in ${path} are neither committed nor ignored, so an agent's commits in a worktree skip them. Commit them.`;
  return [{ message, mend: gitLine(checkout, `add -- ${quoted(path)}`) }];
}

async function ofCrypt(checkout: Checkout): Promise<Shortcoming[]> {
  const { git, guarded, environment } = checkout;
  if (!(await usesCrypt(guarded))) return [];
  if (!findProgram("git-crypt", environment)) return [lacking("git-crypt", "worktrees cannot get decrypted files")];
  if (existsSync(join(await git.gitFolder(), "git-crypt", "keys"))) return [];
  return [{ message: "git-crypt is locked, so agents get encrypted files.", mend: gitLine(checkout, "crypt unlock") }];
}

async function ofLfs(checkout: Checkout): Promise<Shortcoming[]> {
  const { top, common, guarded, settings, environment } = checkout;
  if (!(await usesFilter(guarded, "lfs"))) return [];
  const effect = "worktrees get pointers in place of large files";
  if (!findProgram("git-lfs", environment)) return [lacking("git-lfs", effect)];
  const mend = gitLine(checkout, "lfs install");
  if (!settings.some(({ key }) => key.startsWith("filter.lfs."))) {
    return [{ message: `Git LFS is not set up, so ${effect}.`, mend }];
  }
  const hasOwnFolder = settings.some(({ key }) => key === "core.hookspath");
  if (hasOwnFolder || /\blfs\b/.test(readText(resolve(top, common, "hooks", "pre-push")))) return [];
  return [{ message: "No pre-push hook runs Git LFS, so a push leaves large files behind.", mend }];
}

function ofConfig(checkout: Checkout): Shortcoming[] {
  const { guard, settings } = checkout;
  const filters = [...guard.withheld.filter];
  const fetches = settings.some(({ key }) => /^(extensions\.partialclone|remote\..*\.promisor|lfs\..*)$/.test(key));
  const fetching = fetches && whyFetchingDiffers(guard);
  return [
    filters.length > 0 &&
      `Worktrees get their files without the filter ${filters.join(", ")}, since it is in the repository's config, which an agent can edit. Move it to your global config.`,
    fetching && `A worktree may need files from the remote. ${fetching}`,
  ].flatMap((message) => (message ? { message, mend: gitLine(checkout, "config --local --edit") } : []));
}

async function ofDirenv(folder: string, environment: Environment): Promise<Shortcoming[]> {
  const envrc = findEnvrc(folder);
  if (!envrc) return [];
  const status = await askDirenv(["status"], folder, environment);
  if (status === undefined) return [lacking("direnv", `agents do not get the variables of ${envrc}`)];
  // Since version 2.33, direnv prints 0 for a file that is allowed, and 2 for one that the user has denied.
  if (/^Found RC allowed (true|0|2)$/m.test(status)) return [];
  const message = `You have not allowed ${envrc} as it is now, so agents do not get its variables. Read it first.`;
  return [{ message, mend: `direnv allow ${quoted(dirname(envrc))}` }];
}

function ofTestRunners({ top, prefix }: Checkout): Shortcoming[] {
  // A run in a subfolder does not reach the worktrees, which lie at the top.
  if (prefix) return [];
  return findWanderingRunners(top).map(({ name, setting }) => ({
    message: `${name} in your own folder also finds each worktree's copy of the tests. Add this to its config.`,
    mend: setting,
  }));
}

export async function findShortcomings(
  { folder, isolate }: Pick<ProjectFolder, "folder" | "isolate">,
  environment: Environment,
): Promise<Shortcoming[]> {
  const [repository, direnv] = await Promise.all([findRepository(folder, environment), ofDirenv(folder, environment)]);
  if (!repository || isolate === "off") return direnv;
  const { git } = repository;
  const [guard, settings] = await Promise.all([git.readGuard(), git.readSettings()]);
  const checkout = { ...repository, guard, settings, environment, guarded: await git.guarded(guard) };
  const looks = [ofSubmodules, ofHooks, ofCrypt, ofLfs, ofConfig, ofTestRunners];
  return [...direnv, ...(await Promise.all(looks.map((look) => look(checkout)))).flat()];
}
