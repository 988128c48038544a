/**
 * Runs the user's git (2.38 or later) without the programs that a repository names, since an agent can edit those.
 * Hooks, fsmonitor, signing, upkeep and every transport are off. Filters and merge drivers are the user's own only.
 * What remains: a driver added between our reading the config and git's reading it, and the user's global and
 * system drivers (such as Git LFS), which the repository's attributes can select and its config can influence.
 */
import { execFile } from "node:child_process";
import { Refusal } from "@handback/protocol/refusal";

/** Room for the file list of a very large repository. */
const OUTPUT_BYTES = 256 * 1024 * 1024;
const INHERITED = /^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|EXEC_PATH|CEILING_DIRECTORIES)$/;
const DRIVER = /^(filter\..*\.(clean|smudge|process|required)|merge\..*\.driver)$/s;
/** Since git 2.54 the config can name hooks too. Each can be turned off by its name, and since 2.55 all of an event's. */
const NAMED_HOOK = /^(hook\..*)\.(command|event)$/s;
const HOOK_EVENTS = ["post-checkout", "post-index-change", "post-merge", "reference-transaction"];
const FIXED = {
  "core.hooksPath": "/dev/null",
  ...Object.fromEntries(HOOK_EVENTS.map((event) => [`hook.${event}.enabled`, "false"])),
  "core.fsmonitor": "false",
  "core.safecrlf": "false",
  "commit.gpgSign": "false",
  "gc.auto": "0",
  "maintenance.auto": "false",
  "submodule.recurse": "false",
};
const OWN_VARIABLES = {
  LC_ALL: "C",
  GIT_ALLOW_PROTOCOL: "none",
  GIT_OPTIONAL_LOCKS: "0",
  GIT_AUTHOR_NAME: "Handback",
  GIT_AUTHOR_EMAIL: "handback@localhost",
  GIT_COMMITTER_NAME: "Handback",
  GIT_COMMITTER_EMAIL: "handback@localhost",
};

export type Environment = Record<string, string | undefined>;
/** `isUsers`: it is from the user's global or system config, not the repository's. */
export type Setting = { key: string; value: string; isUsers: boolean };
type Outcome<Output> = { status: number; output: Output; errors: string };

export class Git {
  private constructor(
    readonly folder: string,
    private readonly environment: Environment,
    private readonly settings: Record<string, string>,
  ) {}

  /** For commands that pass no file's content through a driver; the others need `guarded`. */
  static at(folder: string, environment: Environment): Git {
    const kept = Object.entries(environment).filter(([name]) => !name.startsWith("GIT_") || INHERITED.test(name));
    return new Git(folder, { ...Object.fromEntries(kept), ...OWN_VARIABLES }, FIXED);
  }

  /** Pins the work tree, so that `core.worktree` cannot point a command at another folder. */
  inWorktree(path: string): Git {
    return new Git(path, { ...this.environment, GIT_WORK_TREE: path }, FIXED);
  }

  with(variables: Environment): Git {
    return new Git(this.folder, { ...this.environment, ...variables }, this.settings);
  }

  configured(settings: Record<string, string>): Git {
    return new Git(this.folder, this.environment, { ...this.settings, ...settings });
  }

  /** What the config files hold, weakest first. Includes can depend on the branch, so each worktree is read for itself. */
  async readSettings(): Promise<Setting[]> {
    const fields = await this.fields("config", "--list", "--show-scope", "-z");
    const settings: Setting[] = [];
    for (let index = 0; index < fields.length; index += 2) {
      const [key = "", ...value] = (fields[index + 1] ?? "").split("\n");
      const isUsers = fields[index] === "global" || fields[index] === "system";
      if (fields[index] !== "command") settings.push({ key, value: value.join("\n"), isUsers });
    }
    return settings;
  }

  /** Overrides the repository's drivers, and every hook that has a name. */
  async guarded(): Promise<Git> {
    const neutral: Record<string, string> = {};
    const users: Record<string, string> = {};
    for (const { key, value, isUsers } of await this.readSettings()) {
      const hook = NAMED_HOOK.exec(key)?.[1];
      if (!hook && !DRIVER.test(key)) continue;
      if (key.includes("\uFFFD"))
        throw new Refusal("refused", "Git's config has a driver or hook whose name is not text.");
      if (hook) neutral[`${hook}.enabled`] = "false";
      else if (isUsers) users[key] = value;
      else neutral[key] = key.startsWith("merge.") ? "git merge-file %A %O %B" : "";
    }
    return new Git(this.folder, this.environment, { ...FIXED, ...neutral, ...users });
  }

  attemptBytes(args: string[], input: string | Buffer = ""): Promise<Outcome<Buffer>> {
    const settings = Object.entries(this.settings);
    const env: Environment = { ...this.environment, GIT_CONFIG_COUNT: String(settings.length) };
    for (const [index, [key, value]] of settings.entries()) {
      env[`GIT_CONFIG_KEY_${index}`] = key;
      env[`GIT_CONFIG_VALUE_${index}`] = value;
    }
    const options = { env: env as NodeJS.ProcessEnv, maxBuffer: OUTPUT_BYTES, windowsHide: true };
    return new Promise((resolve, reject) => {
      const line = ["-C", this.folder, ...args];
      const child = execFile("git", line, { ...options, encoding: "buffer" }, (error, output, errors) => {
        const status = error ? error.code : 0;
        if (typeof status === "number") resolve({ status, output, errors: errors.toString() });
        else reject(new Refusal("refused", `git could not be run: ${error?.message}`));
      });
      // A git that ends without reading says why by its status.
      child.stdin?.on("error", () => undefined).end(input);
    });
  }

  async attempt(...args: string[]): Promise<Outcome<string>> {
    const outcome = await this.attemptBytes(args);
    return { ...outcome, output: outcome.output.toString() };
  }

  async bytes(args: string[], input?: string | Buffer): Promise<Buffer> {
    const { status, output, errors } = await this.attemptBytes(args, input);
    if (status !== 0) throw new Refusal("refused", `git ${args[0]} failed: ${errors.trim()}`);
    return output;
  }

  async run(...args: string[]): Promise<string> {
    return (await this.bytes(args)).toString().replace(/\n$/, "");
  }

  /** Like `fields`, for names that need not be UTF-8: in and out, each character stands for one byte. */
  async rawFields(args: string[], input: string[] = []): Promise<string[]> {
    const output = await this.bytes(args, Buffer.from(input.map((field) => `${field}\0`).join(""), "latin1"));
    return output.toString("latin1").split("\0").slice(0, -1);
  }

  /** Output of a command that was given `-z`. */
  async fields(...args: string[]): Promise<string[]> {
    return (await this.run(...args)).split("\0").slice(0, -1);
  }

  async head(): Promise<string | null> {
    return (await this.attempt("rev-parse", "--verify", "--quiet", "HEAD")).output.trim() || null;
  }

  /** Whether `inner` is that commit or one of its ancestors. */
  async contains(outer: string, inner: string): Promise<boolean> {
    return (await this.attempt("merge-base", "--is-ancestor", inner, outer)).status === 0;
  }

  commit(tree: string, parents: string[], message: string): Promise<string> {
    return this.run("commit-tree", ...parents.flatMap((parent) => ["-p", parent]), "-m", message, tree);
  }
}
