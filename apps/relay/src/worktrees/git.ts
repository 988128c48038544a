/**
 * Runs the user's git (2.38 or later) without the programs that a repository names, since an agent can edit those.
 * Hooks, fsmonitor, signing and upkeep are off. `guarded` deals with drivers, and lets git fetch what a partial clone lacks.
 * What remains: a driver added between our reading the config and git's reading it, and the user's own drivers (such
 * as Git LFS), which the repository's attributes can select and its config can influence.
 */
import { execFile } from "node:child_process";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "@handback/protocol/refusal";
import { chooseGuard, type Guard, type Setting } from "./guard.ts";

/** Other launches wait meanwhile. */
export const FETCH_MILLISECONDS = 60_000;
/** Room for the file list of a very large repository. */
const OUTPUT_BYTES = 256 * 1024 * 1024;
/** How the user's environment configures git. The other variables aim git at a repository, or change what it prints. */
const INHERITED =
  /^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_\d+|VALUE_\d+)|EXEC_PATH|CEILING_DIRECTORIES|DISCOVERY_ACROSS_FILESYSTEM|ATTR_NOSYSTEM|ALLOW_PROTOCOL|SSH|(SSH|SSL|PROXY|HTTP|LFS)_.*)$/;
/** Git's own transports. The others run a program that the address names. */
const TRANSPORTS = "file:git:http:https:ssh";
/** Since git 2.55, all of an event's hooks can be turned off in the config. */
const HOOK_EVENTS = ["post-checkout", "post-index-change", "post-merge", "reference-transaction"];
const FIXED = {
  "core.hooksPath": "/dev/null",
  ...Object.fromEntries(HOOK_EVENTS.map((event) => [`hook.${event}.enabled`, "false"])),
  "core.fsmonitor": "false",
  "core.safecrlf": "false",
  // Otherwise git overlooks edits, or at least those that keep a file's size and time.
  "core.ignoreStat": "false",
  "core.trustctime": "true",
  "core.checkStat": "default",
  "commit.gpgSign": "false",
  "gc.auto": "0",
  "maintenance.auto": "false",
  "submodule.recurse": "false",
};
const OWN_VARIABLES = {
  LC_ALL: "C",
  // Nobody is there to answer a question.
  GIT_TERMINAL_PROMPT: "0",
  GCM_INTERACTIVE: "never",
  SSH_ASKPASS: "false",
  SSH_ASKPASS_REQUIRE: "force",
  GIT_OPTIONAL_LOCKS: "0",
  GIT_AUTHOR_NAME: "Handback",
  GIT_AUTHOR_EMAIL: "handback@localhost",
  GIT_COMMITTER_NAME: "Handback",
  GIT_COMMITTER_EMAIL: "handback@localhost",
};

export type Environment = Record<string, string | undefined>;
type Outcome<Output> = { status: number; output: Output; errors: string };

/** Git's names are bytes, held as "raw" strings of one character for each. */
export function textOf(raw: string): string {
  return Buffer.from(raw, "latin1").toString();
}

export function rawOf(text: string): string {
  return Buffer.from(text).toString("latin1");
}

export class Git {
  private constructor(
    readonly folder: string,
    private readonly environment: Environment,
    private readonly settings: Record<string, string>,
    private readonly mayFetch: boolean = false,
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
    return new Git(this.folder, { ...this.environment, ...variables }, this.settings, this.mayFetch);
  }

  configured(settings: Record<string, string>): Git {
    return new Git(this.folder, this.environment, { ...this.settings, ...settings }, this.mayFetch);
  }

  /** The user's config, weakest first. Includes can depend on the branch, so each worktree is read for itself. */
  async readSettings(): Promise<Setting[]> {
    const fields = await new Git(this.folder, this.environment, {}).fields("config", "--list", "--show-scope", "-z");
    const settings: Setting[] = [];
    for (let index = 0; index < fields.length; index += 2) {
      const [key = "", ...value] = (fields[index + 1] ?? "").split("\n");
      const isUsers = ["system", "global", "command"].includes(fields[index] ?? "");
      settings.push({ key, value: value.join("\n"), isUsers });
    }
    return settings;
  }

  /** Where this checkout's HEAD and index are. */
  gitFolder(): Promise<string> {
    return this.run("rev-parse", "--absolute-git-dir");
  }

  async readGuard(): Promise<Guard> {
    const settings = await this.readSettings();
    const hasCrypt = settings.some(({ key }) => key.startsWith("filter.git-crypt"));
    const cryptKeys = hasCrypt ? await readdir(join(await this.gitFolder(), "git-crypt", "keys")).catch(() => []) : [];
    const guard = chooseGuard(settings, cryptKeys);
    if (Object.keys(guard.overrides).some((key) => key.includes("\uFFFD"))) {
      throw new Refusal("refused", "Git's config has a driver or hook whose name is not text.");
    }
    return guard;
  }

  /** Overrides the repository's drivers, and every hook that has a name. */
  async guarded(known?: Guard): Promise<Git> {
    const { overrides, mayFetch } = known ?? (await this.readGuard());
    return new Git(this.folder, this.environment, { ...FIXED, ...overrides }, mayFetch);
  }

  attemptBytes(args: string[], input: string | Buffer = "", timeout: number = 0): Promise<Outcome<Buffer>> {
    const env = { ...this.environment };
    env.GIT_ALLOW_PROTOCOL = this.mayFetch ? (env.GIT_ALLOW_PROTOCOL ?? TRANSPORTS) : "none";
    // Ours follow the settings that the user's environment has, and so win.
    let count = Number(env.GIT_CONFIG_COUNT) || 0;
    for (const [key, value] of Object.entries(this.settings)) {
      env[`GIT_CONFIG_KEY_${count}`] = key;
      env[`GIT_CONFIG_VALUE_${count}`] = value;
      count += 1;
    }
    env.GIT_CONFIG_COUNT = String(count);
    const options = { env: env as NodeJS.ProcessEnv, maxBuffer: OUTPUT_BYTES, windowsHide: true, timeout };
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

  /** The value of one attribute for each of these raw paths, or else "set", "unset" or "unspecified". */
  async attributes(name: string, paths: string[], options: string[] = []): Promise<string[]> {
    const fields = await this.rawFields(["check-attr", "-z", "--stdin", ...options, name], paths);
    return paths.map((_, index) => textOf(fields[3 * index + 2] ?? ""));
  }

  /** The content of each of these blobs. */
  async blobs(ids: string[]): Promise<Buffer[]> {
    const output = await this.bytes(["cat-file", "--batch=%(objectsize)"], ids.map((id) => `${id}\n`).join(""));
    let end = -1;
    return ids.map(() => {
      const start = output.indexOf("\n", end + 1) + 1;
      const size = Number(output.toString("latin1", end + 1, start));
      if (Number.isNaN(size)) throw new Refusal("not_found", "Git lacks the content of a file.");
      end = start + size;
      return output.subarray(start, end);
    });
  }

  async head(): Promise<string | null> {
    return (await this.attempt("rev-parse", "--verify", "--quiet", "HEAD")).output.trim() || null;
  }

  /** Git's id for what that name means, if it means anything. */
  async resolve(name: string): Promise<string | undefined> {
    const { status, output, errors } = await this.attempt("rev-parse", "--verify", "--quiet", name);
    if (status > 1) throw new Refusal("refused", `git rev-parse failed: ${errors.trim()}`);
    return output.trim() || undefined;
  }

  /** Whether `inner` is that commit or one of its ancestors. */
  async contains(outer: string, inner: string): Promise<boolean> {
    return (await this.attempt("merge-base", "--is-ancestor", inner, outer)).status === 0;
  }

  commit(tree: string, parents: string[], message: string): Promise<string> {
    return this.run("commit-tree", ...parents.flatMap((parent) => ["-p", parent]), "-m", message, tree);
  }
}
