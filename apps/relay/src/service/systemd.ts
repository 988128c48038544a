/** The relay as a systemd user unit. */
import { rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { type Launch, RESTART_SECONDS, runTool, type Service, serviceName } from "./definition.ts";

/** systemd refuses a program whose path has a quote or a backslash, but takes any argument. */
const THROUGH_SHELL = ["/bin/sh", "-c", 'exec "$0" "$@"'];

/** As in systemd.syntax(7), with the % of specifiers doubled. */
function quote(word: string): string {
  const escaped = word
    .replace(/["\\]/g, "\\$&")
    .replace(/\p{Control}/gu, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .replaceAll("%", "%%");
  return `"${escaped}"`;
}

export function unitText({ words, variables }: Launch): string {
  // A $ means something in a command line, and nothing in Environment=.
  const command = [...THROUGH_SHELL, ...words].map((word) => quote(word).replaceAll("$", () => "$$"));
  const environment = Object.entries(variables).map(([name, value]) => `Environment=${quote(`${name}=${value}`)}`);
  return `# Written by "handback service install", which replaces it each time.
[Unit]
Description=Handback relay

[Service]
ExecStart=${command.join(" ")}
${environment.join("\n")}
SyslogIdentifier=handback
Restart=on-failure
RestartSec=${RESTART_SECONDS}
# Agents outlive the relay, and one that runs out of memory does not take the relay with it.
KillMode=process
OOMPolicy=continue

[Install]
WantedBy=default.target
`;
}

function wordsIn(content: Buffer): string[] {
  const [, line = ""] = /^ExecStart=(.*)$/m.exec(content.toString()) ?? [];
  const words = line.replace(/([%$])\1/g, "$1").match(/"(?:[^"\\]|\\["\\]|\\u[\da-f]{4})*"/g) ?? [];
  return words.slice(THROUGH_SHELL.length).map((word) => JSON.parse(word));
}

export function systemdService(home: string): Service {
  const name = `${serviceName(home)}.service`;
  const file = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "systemd", "user", name);
  const systemctl = (...args: string[]): Promise<void> => runTool("systemctl", "--user", ...args);
  return {
    name,
    file,
    content: (launch) => Buffer.from(unitText(launch)),
    wordsIn,
    probe: () => systemctl("show-environment"),
    whenMissing: "If this computer has systemd, log in as this user directly, not through su or sudo, and try again.",
    async start() {
      await systemctl("daemon-reload");
      await systemctl("enable", name);
      await systemctl("restart", name);
    },
    async remove() {
      await systemctl("disable", "--now", name);
      rmSync(file);
      await systemctl("daemon-reload");
    },
    afterLogout:
      "Your last logout ends the relay and its agents. To keep them, and to start at boot, turn on lingering:\n" +
      "  loginctl enable-linger",
  };
}
