/** Asks a program for its version, and tells whether an agent's CLI is too old to launch. */
import { execFile } from "node:child_process";
import { statSync } from "node:fs";
import { homedir } from "node:os";
import { promisify } from "node:util";
import { DOER_NAMES } from "@handback/protocol/tasks/vocabulary";
import type { Adapter, Environment, LaunchContext } from "../agents/adapter.ts";
import { toRun } from "../agents/npm-shim.ts";

/** A CLI's first run on a busy computer takes a few seconds. */
const VERSION_MILLISECONDS = 20_000;
/** What a build from source calls itself. */
const UNRELEASED = "0.0.0";

/** What the program prints for `--version`. Throws if it fails. */
export async function askVersion(path: string, env: Environment, cwd: string = homedir()): Promise<string> {
  const { program, args } = toRun(path, ["--version"], env);
  const running = promisify(execFile)(program, args, {
    env,
    cwd,
    timeout: VERSION_MILLISECONDS,
    killSignal: "SIGKILL",
  });
  running.child.stdin?.end();
  const { stdout, stderr } = await running;
  return `${stdout}\n${stderr}`.trim();
}

/** Undefined also where what was printed is not that CLI's version, as with a wrapper that prints its own. */
export function whyTooOld({ agent, version }: Adapter, printed: string): string | undefined {
  const [, found = UNRELEASED] = version.pattern.exec(printed) ?? [];
  if (found === UNRELEASED || found.localeCompare(version.minimum, "en", { numeric: true }) >= 0) return undefined;
  return `${DOER_NAMES[agent]} ${found} is too old for Handback, which needs ${version.minimum} or later.`;
}

/** Asks each file once. One that was too old is asked again, since an update may leave a shim's file as it was. */
export class CliVersions {
  private readonly passed = new Set<string>();

  /** A CLI that cannot tell its version is launched all the same, and its terminal shows what is wrong with it. */
  async whyTooOld(adapter: Adapter, executable: string, context: LaunchContext): Promise<string | undefined> {
    const { ino, size, mtimeMs } = statSync(executable);
    const file = [adapter.agent, executable, ino, size, mtimeMs].join(" ");
    if (this.passed.has(file)) return undefined;
    const printed = await askVersion(executable, context.environment, context.folder).catch(() => "");
    const reason = whyTooOld(adapter, printed);
    if (!reason) this.passed.add(file);
    return reason;
  }
}
