/**
 * Marks the files that a program wrote, which a diff folds. An agent must not be able to fold its own work, so only the
 * `.gitattributes` files from before the work count. They are read in an empty repository, since the real one's
 * `info/attributes` and config are the agent's to edit too.
 */
import { join, posix } from "node:path";
import type { ChangedFile } from "@handback/protocol/review/channel";
import { type Git, rawOf } from "../worktrees/git.ts";

const LOCK_FILES = new Set(
  `package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock Cargo.lock go.sum
  Gemfile.lock composer.lock poetry.lock uv.lock pdm.lock Pipfile.lock pixi.lock flake.lock mix.lock pubspec.lock
  Podfile.lock Package.resolved packages.lock.json gradle.lockfile .terraform.lock.hcl`.split(/\s+/),
);
/** Anything can be given such a name, so it counts only for a file that had it before. */
const GENERATED_NAME = /\.(min\.(js|css)|(js|css)\.map|pb\.go)$|_pb2\.py$/;
const SHA1_DIGITS = 40;

function kindOf(file: ChangedFile, attribute: string | undefined): ChangedFile["generated"] {
  const { path, status, before, after } = file;
  const name = posix.basename(path);
  const isPlain = [before, after].every((side) => !side || side.kind === "file");
  if (!isPlain || status === "renamed" || name === ".gitattributes") return undefined;
  if (attribute === "unset" || attribute === "false") return undefined;
  if (LOCK_FILES.has(name)) return "lock file";
  return attribute === "set" || attribute === "true" || (before && GENERATED_NAME.test(name)) ? "generated" : undefined;
}

export class GeneratedFiles {
  /** The commit that the empty repository's index holds. */
  private indexed: string | undefined;

  /** Takes a git whose objects are diverted to `scratch`, through which the empty repository finds `base`. */
  async mark(git: Git, base: string, files: ChangedFile[], scratch: string): Promise<void> {
    const apart = git.with({ GIT_DIR: join(scratch, "attributes"), GIT_WORK_TREE: git.folder });
    const paths = files.map(({ path }) => rawOf(path));
    // The diff is worth more than its folds.
    const attributes = await this.readAttributes(apart, base, paths).catch(() => []);
    for (const [index, file] of files.entries()) file.generated = kindOf(file, attributes[index]);
  }

  private async readAttributes(git: Git, base: string, paths: string[]): Promise<string[]> {
    if (this.indexed !== base) {
      await git.run("init", "--template=", `--object-format=${base.length === SHA1_DIGITS ? "sha1" : "sha256"}`);
      await git.run("read-tree", base);
      this.indexed = base;
    }
    return git.attributes("linguist-generated", paths, ["--cached"]);
  }
}
