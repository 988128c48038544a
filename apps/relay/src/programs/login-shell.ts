/** Reads the variables that the user's login shell sets, whichever shell it is. */
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { userInfo } from "node:os";
import { basename } from "node:path";
import type { Environment } from "../agents/adapter.ts";

/** A profile that takes longer is waiting for something. */
export const SHELL_MILLISECONDS = 15_000;
/** More than any system lets an environment hold. */
const OUTPUT_CHARACTERS = 4 * 1024 * 1024;
const ERROR_CHARACTERS = 1000;
const NO_TERMINAL = /^.*(job control|cannot set terminal process group|no access to tty).*\n/gm;

/** The mark is the variable twice, so that a profile that prints its variables prints no mark. */
const MARK = 'printf %s "$HANDBACK_MARK$HANDBACK_MARK"';
/** Prints a mark before the startup script, and the variables between two more. */
const LISTING = [
  MARK,
  // A profile may reset PATH or the folder. What only the relay's own PATH has is kept, last.
  'export PATH="$PATH:$HANDBACK_PATH"',
  'cd "$HANDBACK_FOLDER"',
  'eval "$HANDBACK_SCRIPT"',
  MARK,
  "/usr/bin/env -0",
  MARK,
].join(" && ");
/** These shells run the listing themselves, so a startup script can call the profile's functions. */
const RUNS_LISTING = /^(sh|ash|dash|bash|ksh|mksh|zsh|fish)\b/;
/** Every shell reads this line alike. */
const LISTING_IN_SH = `/bin/sh -c 'eval "$HANDBACK_LISTING"'`;

/** The shell never ran Handback's command, so its start-up files are at fault and the startup script is not. */
export class ShellUnread extends Error {
  constructor(
    message: string,
    readonly hasHung: boolean,
  ) {
    super(message);
  }
}

interface Question {
  args: string[];
  /** A line for its standard input, which is otherwise empty. */
  input?: string;
  argv0?: string;
}

/** The way to ask and the way to fall back on. Both are interactive, since most installers add to PATH only there. */
function questionsFor(shell: string): [Question, Question] {
  const name = basename(shell);
  const input = LISTING_IN_SH;
  if (/^t?csh$/.test(name)) {
    // These take -l only as their sole argument, and with -c they set no prompt, by which their files tell a person.
    // But a start-up file that asks something uses up the input.
    return [
      { args: ["-l"], input },
      { args: ["-i", "-c", LISTING_IN_SH], argv0: `-${name}` },
    ];
  }
  // A start-up file that runs `exec fish` drops the arguments, but the new shell reads the input.
  return [
    { args: ["-l", "-i", "-c", RUNS_LISTING.test(name) ? LISTING : LISTING_IN_SH] },
    { args: ["-l", "-i"], input },
  ];
}

function parseEnvironment(listing: string): Environment {
  const pairs = [...listing.matchAll(/([^=\0]+)=([^\0]*)\0/g)].map(([, name = "", value = ""]) => [name, value]);
  return Object.fromEntries(pairs.filter(([name = ""]) => !/^(HANDBACK_.*|_|SHLVL|PWD|OLDPWD)$/.test(name)));
}

function ask(program: string, question: Question, folder: string, variables: Environment): Promise<Environment> {
  const { args, input, argv0 } = question;
  const half = randomUUID();
  const mark = half.repeat(2);
  // Node's own pipes are sockets, which fish does not read.
  const piped = input && ["-c", 'printf "%s\\n" "$0" | "$@"', input, program, ...args];
  const shell = spawn(piped ? "/bin/sh" : program, piped || args, {
    argv0,
    cwd: folder,
    env: { ...variables, HANDBACK_MARK: half },
    // Without a session of its own, an interactive shell would take over the relay's terminal.
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  let output = "";
  let errors = "";
  let deadline: NodeJS.Timeout;
  return new Promise<Environment>((resolve, reject) => {
    const fail = (what: string, hasHung: boolean = false): void => {
      const message = `${what}\n${errors.replace(NO_TERMINAL, "")}`.trim();
      reject(output.includes(mark) ? new Error(message) : new ShellUnread(`${program} ${message}`, hasHung));
    };
    deadline = setTimeout(() => {
      fail(`did not finish within ${SHELL_MILLISECONDS / 1000} seconds.`, true);
      try {
        // The whole group, since whatever the shell waits for would otherwise stay.
        if (shell.pid) process.kill(-shell.pid, "SIGKILL");
      } catch {
        // The group has ended, and a program that left it holds the output open.
      }
    }, SHELL_MILLISECONDS);
    shell.stderr.setEncoding("utf8").on("data", (text: string) => {
      errors = (errors + text).slice(-ERROR_CHARACTERS);
    });
    shell.stdout.setEncoding("utf8").on("data", (text: string) => {
      output = (output + text).slice(-OUTPUT_CHARACTERS);
      const [listing, rest] = output.split(mark).slice(2);
      if (listing !== undefined && rest !== undefined) resolve(parseEnvironment(listing));
    });
    shell.once("error", (error) => fail(`could not be run: ${error.message}.`));
    shell.once("close", (code) => fail(`ended with code ${code}.`));
  }).finally(() => clearTimeout(deadline));
}

/** The variables after the shell's start-up files and then the script, which runs in the folder. */
export async function askLoginShell(base: Environment, folder: string, script: string): Promise<Environment> {
  const shell = base.SHELL || userInfo().shell || "/bin/sh";
  const given = { HANDBACK_PATH: base.PATH ?? "", HANDBACK_FOLDER: folder, HANDBACK_SCRIPT: script || "true" };
  const variables = { ...base, ...given, HANDBACK_LISTING: LISTING };
  const [first, second] = questionsFor(shell);
  return ask(shell, first, folder, variables).catch((error: unknown) => {
    if (!(error instanceof ShellUnread) || error.hasHung) throw error;
    return ask(shell, second, folder, variables);
  });
}
