/**
 * Decides whether Codex runs as an app server of its own with a screen connected to it, which lets the relay answer its
 * prompts and give it messages without keys. Such a screen skips some of Codex's guards and refuses some options, so
 * this is done only where both ways are known to behave alike.
 */
import { closeSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { parse } from "smol-toml";
import { z } from "zod";
import type { SideServer } from "../../keeper/contract.ts";
import type { RunDetails } from "../adapter.ts";
import { readUserFile } from "../user-files.ts";
import { configurationFiles } from "./modes.ts";
import type { Rollout } from "./transcript.ts";

const VALUE = { type: "string", multiple: true } as const;
const FLAG = { type: "boolean" } as const;

/** The server takes these too. */
const SETTING_OPTIONS = { config: { ...VALUE, short: "c" }, enable: VALUE, disable: VALUE };
/** A connected screen refuses these when it resumes a conversation. */
const PERMISSION_OPTIONS = {
  sandbox: { ...VALUE, short: "s" },
  "ask-for-approval": { ...VALUE, short: "a" },
  "dangerously-bypass-approvals-and-sandbox": FLAG,
  yolo: FLAG,
};
const SCREEN_OPTIONS = { model: { ...VALUE, short: "m" }, search: FLAG, "no-alt-screen": FLAG };

/** A connected screen refuses some overrides of these, and passes others on only in part. */
const PERMISSION_SETTING = /^[\s"'=]*(approval|sandbox|default_permissions|permissions|network|profile|projects)/;
/** A connected screen turns a profile of permissions into the nearest plain sandbox, without the paths that it denies. */
const PROFILE_KEYS = ["default_permissions", "permissions", "profile"];
const SYSTEM_FILES = ["config", "managed_config", "requirements"].map((name) => `/etc/codex/${name}.toml`);

/** A rollout's first row names its folder within this many. */
const ROLLOUT_START_BYTES = 8192;

export function socketLink(privateFolder: string): string {
  return join(privateFolder, "codex.sock");
}

function hasProfile({ context }: RunDetails): boolean {
  return [...SYSTEM_FILES, ...configurationFiles(context)].some((file) => {
    const settings = readUserFile(file, z.record(z.string(), z.unknown()), parse);
    return PROFILE_KEYS.some((key) => key in settings);
  });
}

/** A connected screen resumes a conversation in its old folder, even if the worktree has moved. */
function beganIn({ file }: Rollout, folder: string): boolean {
  const start = Buffer.alloc(ROLLOUT_START_BYTES);
  const descriptor = openSync(file, "r");
  try {
    readSync(descriptor, start);
  } finally {
    closeSync(descriptor);
  }
  return start.includes(`"cwd":${JSON.stringify(folder)}`);
}

/** Those of the options that are for the server. Undefined if any might mean something else to a connected screen. */
function serverOptions(args: string[], isResumed: boolean): string[] | undefined {
  const options = { ...SETTING_OPTIONS, ...SCREEN_OPTIONS, ...(!isResumed && PERMISSION_OPTIONS) };
  try {
    const given = parseArgs({ args, options, tokens: true }).tokens.filter((token) => token.kind === "option");
    if (given.some(({ name, value = "" }) => name === "config" && PERMISSION_SETTING.test(value))) return undefined;
    return given.flatMap(({ name, rawName, value = "" }) =>
      // Codex reads `-c=VALUE` as `-c VALUE`.
      name in SETTING_OPTIONS ? [`--${name}`, rawName === "-c" ? value.replace(/^=/, "") : value] : [],
    );
  } catch {
    return undefined;
  }
}

/**
 * For a folder that the user has told Codex to trust, since a connected screen would not ask. `argumentsWith` gives the screen's whole
 * command line, with some options added to `options`.
 */
export function serverLaunch(
  run: RunDetails,
  { options, earlier }: { options: string[]; earlier: Rollout | undefined },
  argumentsWith: (added: string[]) => string[],
): SideServer | undefined {
  if (process.platform === "win32" || run.isReviewer || hasProfile(run)) return undefined;
  if (earlier && !beganIn(earlier, run.context.folder)) return undefined;
  const shared = serverOptions(options, earlier !== undefined);
  const link = socketLink(run.privateFolder);
  return (
    shared && {
      args: ["app-server", "--listen", `unix://${link}`, ...shared],
      link,
      // With --cd it would ask whether to trust each worktree, and without it this is the only choice of folder it takes.
      screenArgs: argumentsWith(["--remote", `unix://${link}`, "-c", 'tui.resume_cwd="session"']),
    }
  );
}
