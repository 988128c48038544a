/** The environment that agents run in: what the user would have in a fresh terminal. */

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute } from "node:path";
import { Refusal } from "@handback/protocol/refusal";
import { quoted } from "@handback/protocol/shell-word";
import type { Environment } from "../agents/adapter.ts";
import { ADAPTERS } from "../agents/adapters.ts";
import { lastingPath } from "../installation.ts";
import { messageOf } from "../printable.ts";
import type { Log } from "../store/log.ts";
import { expandHome } from "../store/project-folders.ts";
import { askLoginShell, ShellUnread } from "./login-shell.ts";

/** Spares a burst of starts a login shell each, while an edited profile still counts soon. */
const REUSE_MILLISECONDS = 30_000;

/** Dropped from what the relay inherited. The user's profile is free to set them. */
const INHERITED = [
  /^(HANDBACK_.*|(DATABASE|REDIS|S3|SMTP)_URL|HOST|PORT|_*NEXT(AUTH)?_.*)$/,
  /^(npm_.*|INIT_CWD|NODE_ENV|NODE_CHANNEL_.*|TURBO_HASH|INVOCATION_ID|JOURNAL_STREAM|NOTIFY_SOCKET)$/,
  // The terminal that the relay was started in is not the one that agents get.
  /^(TMUX|TMUX_PANE|STY|WINDOW|WINDOWID|COLUMNS|LINES|TERMCAP|TERM_PROGRAM.*|TERM_SESSION_ID|KITTY_.*|ITERM_.*)$/,
  // Marks of an enclosing agent, whether or not this relay can launch it.
  /^(AI_AGENT|GEMINI_CLI|CURSOR_AGENT)$/,
  ...ADAPTERS.map(({ childVariables }) => childVariables),
];

function inherit(own: NodeJS.ProcessEnv): Environment {
  const kept = Object.entries(own).filter(([name]) => !INHERITED.some((pattern) => pattern.test(name)));
  const others = kept.filter(([name]) => name.toUpperCase() !== "PATH");
  const PATH = lastingPath(own.PATH).join(delimiter);
  return { ...(Object.fromEntries(others) as Environment), PATH, TERM: "xterm-256color", COLORTERM: "truecolor" };
}

function withTidyPath(environment: Environment): Environment {
  // A relative entry would let a repository supply the program.
  const folders = (environment.PATH ?? "").split(delimiter).map(expandHome).filter(isAbsolute);
  return { ...environment, PATH: [...new Set(folders)].join(delimiter) };
}

/** Leaves out what the shell printed, since this goes to the log and to the server. */
function describeUnread(error: unknown): string {
  return (
    `Handback could not read your login shell's environment: ${messageOf(error).split("\n")[0]} ` +
    "Its start-up files must finish without a terminal, so put `[ -t 0 ] &&` before a line that waits or runs `exec`."
  );
}

export class Environments {
  /** Set while agents get the relay's own environment, because the login shell's could not be read. */
  whyUnread: string | undefined;
  private latest: { environment: Promise<Environment>; at: number } | undefined;

  constructor(
    private readonly own: NodeJS.ProcessEnv,
    private readonly log: Log,
  ) {}

  /** The login shell's. With a shell that does not answer, the relay's own. */
  general(): Promise<Environment> {
    if (!this.latest || Date.now() - this.latest.at > REUSE_MILLISECONDS) {
      this.latest = { environment: this.askAfresh(), at: Date.now() };
    }
    return this.latest.environment;
  }

  /** After a failed start, the user will have changed something. */
  forget(): void {
    this.latest = undefined;
  }

  /** A startup script is a file to source or a line of shell. It runs before every launch, in the session's folder. */
  async forLaunch(folder: string, startupScript: string): Promise<Environment> {
    if (!startupScript) return this.general();
    const file = expandHome(startupScript);
    const script = isAbsolute(file) && existsSync(file) ? `. ${quoted(file)}` : startupScript;
    try {
      if (process.platform === "win32") throw new Error("needs a login shell, which Windows does not have.");
      return withTidyPath(await askLoginShell(inherit(this.own), folder, script));
    } catch (error) {
      if (error instanceof ShellUnread) throw new Refusal("conflict", describeUnread(error));
      throw new Refusal("conflict", `The setting startup-script ${messageOf(error)}`);
    }
  }

  private async askAfresh(): Promise<Environment> {
    const base = inherit(this.own);
    if (process.platform === "win32") return withTidyPath(base);
    try {
      const environment = await askLoginShell(base, base.HOME ?? homedir(), "");
      this.whyUnread = undefined;
      return withTidyPath(environment);
    } catch (error) {
      this.whyUnread = describeUnread(error);
      this.log(`${this.whyUnread} Until then, agents get the relay's own environment.`);
      return withTidyPath(base);
    }
  }
}
