/** The relay as a Windows scheduled task. */
import { rmSync } from "node:fs";
import { hostname, userInfo } from "node:os";
import { join } from "node:path";
import { relayPaths } from "../store/paths.ts";
import { type Launch, nameWithHome, RESTART_SECONDS, runTool, type Service, succeeds } from "./definition.ts";
import { buildXml } from "./xml.ts";

/** PowerShell takes typographic single quotes for plain ones. */
function quote(word: string): string {
  return `'${word.replace(/['\u2018-\u201b]/g, "$&$&")}'`;
}

/** A task cannot set variables, and is not restarted for an exit code. Ending it ends only this script. */
function scriptText({ words, variables }: Launch): string {
  return [
    "$ErrorActionPreference = 'Stop'",
    ...Object.entries(variables).map(([name, value]) => `$env:${name} = ${quote(value)}`),
    "while ($true) {",
    `  & ${words.map(quote).join(" ")} --parent $PID`,
    "  if ($LASTEXITCODE -eq 0) { exit 0 }",
    `  Start-Sleep -Seconds ${RESTART_SECONDS}`,
    "}",
  ].join("\n");
}

/** The script is encoded because Task Scheduler expands %NAME% in arguments, and has no escape for it. */
export function taskText(user: string, launch: Launch): string {
  const script = Buffer.from(scriptText(launch), "utf16le").toString("base64");
  return buildXml({
    "?xml": { "@_version": "1.0", "@_encoding": "UTF-16" },
    Task: {
      "@_version": "1.2",
      "@_xmlns": "http://schemas.microsoft.com/windows/2004/02/mit/task",
      RegistrationInfo: { Description: "Handback relay" },
      Triggers: { LogonTrigger: { UserId: user } },
      Principals: {
        Principal: { "@_id": "Owner", UserId: user, LogonType: "InteractiveToken", RunLevel: "LeastPrivilege" },
      },
      Settings: {
        MultipleInstancesPolicy: "StopExisting",
        DisallowStartIfOnBatteries: false,
        StopIfGoingOnBatteries: false,
        ExecutionTimeLimit: "PT0S",
        Priority: 5,
        RestartOnFailure: { Interval: "PT1M", Count: 3 },
      },
      Actions: {
        "@_Context": "Owner",
        Exec: {
          Command: "%SystemRoot%\\System32\\WindowsPowerShell\\v1.0\\powershell.exe",
          Arguments: `-NoProfile -NonInteractive -WindowStyle Hidden -EncodedCommand ${script}`,
        },
      },
    },
  });
}

function wordsIn(content: Buffer): string[] {
  const [, script = ""] = /-EncodedCommand ([\w+/=]+)/.exec(content.toString("utf16le")) ?? [];
  const [, line = ""] = /^ {2}& (.*)$/m.exec(Buffer.from(script, "base64").toString("utf16le")) ?? [];
  const words = [...line.matchAll(/'((?:[^']|'')*)'/g)];
  return words.map(([, word = ""]) => word.replace(/(['\u2018-\u201b])\1/g, "$1"));
}

export function scheduledTask(home: string): Service {
  // All of a computer's users share one list of tasks.
  const name = nameWithHome(home);
  const file = join(relayPaths(home).folder, "task.xml");
  const user = `${process.env.USERDOMAIN ?? hostname()}\\${userInfo().username}`;
  return {
    name,
    file,
    content: (launch) => Buffer.from(`\uFEFF${taskText(user, launch)}`, "utf16le"),
    wordsIn,
    probe: () => runTool("schtasks", "/Query"),
    whenMissing: "Ask this computer's administrator to let you use Task Scheduler.",
    async start() {
      await runTool("schtasks", "/Create", "/TN", name, "/XML", file, "/F");
      await runTool("schtasks", "/Run", "/TN", name);
    },
    async remove() {
      if (await succeeds("schtasks", "/Query", "/TN", name)) {
        await succeeds("schtasks", "/End", "/TN", name);
        await runTool("schtasks", "/Delete", "/TN", name, "/F");
      }
      rmSync(file);
    },
    afterLogout: "It runs for as long as you are signed in. A locked screen does not stop it.",
  };
}
