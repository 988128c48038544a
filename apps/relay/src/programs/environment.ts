/** The environment that agents run in: what the user would have in a fresh terminal. */

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { delimiter, isAbsolute } from "node:path";
import { Refusal } from "@handback/protocol/refusal";
import { quoted } from "@handback/protocol/shell-word";
import type { Environment } from "../agents/adapter.ts";
import { ADAPTERS } from "../agents/adapters.ts";
import { lastingPath } from "../installation.ts";
import { messageOf } from "../printable.ts";
import type { Log } from "../store/log.ts";
import { expandHome } from "../store/project-folders.ts";

/** A profile that takes longer is waiting for something. */
const SHELL_MILLISECONDS = 15_000;
/** Spares a burst of starts a login shell each, while an edited profile still counts soon. */
const REUSE_MILLISECONDS = 30_000;
/** More than any system lets an environment hold. */
const OUTPUT_CHARACTERS = 4 * 1024 * 1024;
const ERROR_CHARACTERS = 1000;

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

function parseEnvironment(listing: string): Environment {
  const pairs = [...listing.matchAll(/([^=\0]+)=([^\0]*)\0/g)].map(([, name = "", value = ""]) => [name, value]);
  return Object.fromEntries(pairs.filter(([name = ""]) => !/^(HANDBACK_.*|_|SHLVL|PWD|OLDPWD)$/.test(name)));
}

/** Interactive as well, since most installers add to PATH in a file that only interactive shells read. */
function askLoginShell(base: Environment, folder: string, script: string): Promise<Environment> {
  const mark = randomUUID();
  const list = `printf %s ${mark} && /usr/bin/env -0 && printf %s ${mark}`;
  // A profile may reset PATH or the folder. What only the relay's own PATH has is kept, last.
  const line = `export PATH="$PATH:$HANDBACK_PATH" && cd "$HANDBACK_FOLDER" && eval "$HANDBACK_SCRIPT" && ${list}`;
  const shell = spawn(base.SHELL || userInfo().shell || "/bin/sh", ["-l", "-i", "-c", line], {
    cwd: folder,
    env: { ...base, HANDBACK_PATH: base.PATH, HANDBACK_FOLDER: folder, HANDBACK_SCRIPT: script || "true" },
    // Without a session of its own, an interactive shell would take over the relay's terminal.
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  let output = "";
  let errors = "";
  let deadline: NodeJS.Timeout;
  return new Promise<Environment>((resolve, reject) => {
    const fail = (what: string): void => {
      const said = errors.replace(
        /^.*(no job control|cannot set terminal process group|job control turned off).*\n/gm,
        "",
      );
      reject(new Error(`${what}\n${said}`.trim()));
    };
    deadline = setTimeout(() => {
      fail(`did not finish within ${SHELL_MILLISECONDS / 1000} seconds.`);
      shell.kill("SIGKILL");
    }, SHELL_MILLISECONDS);
    shell.stderr.setEncoding("utf8").on("data", (text: string) => {
      errors = (errors + text).slice(-ERROR_CHARACTERS);
    });
    shell.stdout.setEncoding("utf8").on("data", (text: string) => {
      output = (output + text).slice(-OUTPUT_CHARACTERS);
      const [, listing, rest] = output.split(mark);
      if (listing !== undefined && rest !== undefined) resolve(parseEnvironment(listing));
    });
    shell.once("error", (error) => fail(`could not be run: ${error.message}.`));
    shell.once("close", (code) => fail(`ended with code ${code}.`));
  }).finally(() => clearTimeout(deadline));
}

function withTidyPath(environment: Environment): Environment {
  // A relative entry would let a repository supply the program.
  const folders = (environment.PATH ?? "").split(delimiter).map(expandHome).filter(isAbsolute);
  return { ...environment, PATH: [...new Set(folders)].join(delimiter) };
}

export class Environments {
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
      throw new Refusal("conflict", `The setting startup-script ${messageOf(error)}`);
    }
  }

  private async askAfresh(): Promise<Environment> {
    const base = inherit(this.own);
    try {
      if (process.platform !== "win32") return withTidyPath(await askLoginShell(base, base.HOME ?? homedir(), ""));
    } catch (error) {
      this.log(`Agents get the relay's own environment, because the login shell ${messageOf(error).split("\n")[0]}`);
    }
    return withTidyPath(base);
  }
}
