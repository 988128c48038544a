/** Each system's own means of putting off sleep. None keeps the screen on or unlocked, or overrides a closed lid. */
import { spawn } from "node:child_process";
import { release } from "node:os";
import { delimiter } from "node:path";
import type { ProgramToRun } from "../keeper/contract.ts";
import { findProgram } from "../programs/find-program.ts";

/** An inhibitor prints this once it holds, and holds until its input closes. So it ends with a relay that is killed. */
const HELD = "awake";
const UNTIL_INPUT_CLOSES = ["/bin/sh", "-c", `echo ${HELD}; exec cat`];
const REASON = "Agents are at work";
const ERROR_CHARACTERS = 300;

/** ES_CONTINUOUS and ES_SYSTEM_REQUIRED. */
const SYSTEM_REQUIRED = 0x80000001;
const POWERSHELL_SCRIPT = [
  "$ErrorActionPreference = 'Stop'",
  `$import = '[DllImport("kernel32.dll")] public static extern uint SetThreadExecutionState(uint flags);'`,
  "$power = Add-Type -MemberDefinition $import -Name Power -Namespace Handback -PassThru",
  `if ($power::SetThreadExecutionState(${SYSTEM_REQUIRED}) -eq 0) { exit 1 }`,
  `[Console]::Out.WriteLine('${HELD}')`,
  "[void][Console]::In.ReadToEnd()",
].join("\n");
/** A service in WSL does not get the PATH of Windows. */
const POWERSHELL_FROM_WSL = "/mnt/c/Windows/System32/WindowsPowerShell/v1.0";

export interface Inhibitor extends ProgramToRun {
  /** Where the program is if it is not on PATH. */
  folder?: string;
}

export function inhibitorsFor(platform: NodeJS.Platform = process.platform, kernel: string = release()): Inhibitor[] {
  if (platform === "darwin") return [{ program: "caffeinate", args: ["-i", ...UNTIL_INPUT_CLOSES] }];
  const script = Buffer.from(POWERSHELL_SCRIPT, "utf16le").toString("base64");
  const powershell = { program: "powershell.exe", args: ["-NoProfile", "-NonInteractive", "-EncodedCommand", script] };
  if (platform === "win32") return [powershell];
  // Under WSL it is Windows that sleeps.
  if (/microsoft/i.test(kernel)) return [{ ...powershell, folder: POWERSHELL_FROM_WSL }];
  return [
    {
      program: "systemd-inhibit",
      args: ["--what=sleep", "--mode=block", "--who=Handback", `--why=${REASON}`, ...UNTIL_INPUT_CLOSES],
    },
    // GNOME suspends as the user, and before version 257 systemd lets users pass their own locks.
    {
      program: "gnome-session-inhibit",
      args: ["--app-id", "Handback", "--reason", REASON, "--inhibit", "suspend", ...UNTIL_INPUT_CLOSES],
    },
  ];
}

export interface Hold {
  /** Gives the name of the first program that holds. Never settles if none does. */
  taken: Promise<string>;
  /** Says why, once no program holds any more. */
  ended: Promise<string>;
  release(): void;
}

function startInhibitor(executable: string, { program, args }: Inhibitor): Hold {
  const child = spawn(executable, args, { windowsHide: true });
  child.stdin.on("error", () => undefined);
  let errors = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    errors = (errors + text).slice(-ERROR_CHARACTERS);
  });
  return {
    taken: new Promise((resolve) => child.stdout.on("data", (text) => String(text).includes(HELD) && resolve(program))),
    ended: new Promise((resolve) => {
      child.once("error", (error) => resolve(`${program} could not be run: ${error.message}`));
      child.once("close", (code, signal) => resolve(`${program} ended: ${errors.trim() || signal || `code ${code}`}`));
    }),
    release: () => void child.stdin.end(),
  };
}

/** Starts every inhibitor that is installed. They are the system's programs, so no login shell is needed to find them. */
export function holdAwake(inhibitors: Inhibitor[] = inhibitorsFor()): Hold {
  const holds = inhibitors.flatMap((inhibitor) => {
    const PATH = [process.env.PATH, inhibitor.folder].filter(Boolean).join(delimiter);
    const executable = findProgram(inhibitor.program, { PATH });
    return executable ? [startInhibitor(executable, inhibitor)] : [];
  });
  const missing = `There is no ${inhibitors.map(({ program }) => program).join(" or ")} on the relay's PATH.`;
  return {
    taken: Promise.race(holds.map(({ taken }) => taken)),
    ended: Promise.all(holds.map(({ ended }) => ended)).then((reasons) => reasons.join("\n") || missing),
    release() {
      for (const hold of holds) hold.release();
    },
  };
}
