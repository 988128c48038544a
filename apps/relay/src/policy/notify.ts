/** Shows a desktop notification. Its text reaches each notifier as data, never as part of a script. */
import { execFile } from "node:child_process";
import { summarize } from "@handback/protocol/commands/actions";
import type { WaitingRequest } from "@handback/protocol/commands/request";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import type { Environment } from "../agents/adapter.ts";
import { printableLine } from "../printable.ts";
import { findProgram } from "../programs/find-program.ts";

const TITLE = "Handback is waiting for you";
const NOTIFIER_MILLISECONDS = 15_000;

const APPLE_SCRIPT = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];
const POWERSHELL_SCRIPT = [
  "Add-Type -AssemblyName System.Windows.Forms, System.Drawing",
  "$icon = New-Object System.Windows.Forms.NotifyIcon",
  "$icon.Icon = [System.Drawing.SystemIcons]::Information",
  "$icon.Visible = $true",
  "$icon.ShowBalloonTip(10000, $env:HANDBACK_TITLE, $env:HANDBACK_TEXT, 'Info')",
  "Start-Sleep 10",
  "$icon.Dispose()",
].join("; ");

interface Notifier {
  program: string;
  args: string[];
  variables?: Environment;
}

export function notifierFor(platform: NodeJS.Platform, text: string): Notifier {
  if (platform === "darwin") {
    return { program: "osascript", args: [...APPLE_SCRIPT.flatMap((line) => ["-e", line]), TITLE, text] };
  }
  if (platform === "win32") {
    const args = ["-NoProfile", "-NonInteractive", "-Command", POWERSHELL_SCRIPT];
    return { program: "powershell", args, variables: { HANDBACK_TITLE: TITLE, HANDBACK_TEXT: text } };
  }
  // The text is read first for backslash escapes, and then as markup.
  const plain = text.replace(/[&<>\\]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  return { program: "notify-send", args: ["--app-name=Handback", "--", TITLE, plain] };
}

/** A computer with no desktop, or no notifier, shows nothing. */
export function notifyOf({ id, action, askedBy }: WaitingRequest, environment: Environment): void {
  const text = printableLine(`${summarize(action)}? ${askedBy} asks. See request ${shortId(id)} in handback requests.`);
  const { program, args, variables } = notifierFor(process.platform, text);
  const executable = findProgram(program, environment);
  const options = { env: { ...environment, ...variables }, timeout: NOTIFIER_MILLISECONDS, windowsHide: true };
  if (executable) execFile(executable, args, options, () => undefined);
}
