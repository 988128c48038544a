/** The relay as a launchd agent. */
import { rmSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Launch, RESTART_SECONDS, runTool, type Service, serviceName, succeeds } from "./definition.ts";
import { buildXml, unescapeXml } from "./xml.ts";

/** launchd kills a job that has not exited after 20 seconds. */
const UNLOAD_MILLISECONDS = 25_000;
const POLL_MILLISECONDS = 100;

const HEADER = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">`;

/** A value as a property list's element. The `plist` package would do this too, but adds 170 KB to every command. */
function element(value: string | number | boolean | object): object {
  if (typeof value === "boolean") return { [String(value)]: [] };
  if (typeof value !== "object") return { [typeof value === "string" ? "string" : "integer"]: [{ "#text": value }] };
  if (Array.isArray(value)) return { array: value.map(element) };
  return { dict: Object.entries(value).flatMap(([key, item]) => [{ key: [{ "#text": key }] }, element(item)]) };
}

export function propertyListText(label: string, { words, variables }: Launch): string {
  const job = {
    Label: label,
    ProgramArguments: words,
    EnvironmentVariables: variables,
    RunAtLoad: true,
    KeepAlive: { SuccessfulExit: false },
    ThrottleInterval: RESTART_SECONDS,
    AbandonProcessGroup: true,
    // Otherwise launchd would throttle the processor and disk of every agent.
    ProcessType: "Interactive",
  };
  const plist = [{ plist: [element(job)], ":@": { "@_version": "1.0" } }];
  return `${HEADER}\n${buildXml(plist, { preserveOrder: true }).trim()}\n`;
}

function wordsIn(content: Buffer): string[] {
  const [, words = ""] = /<key>ProgramArguments<\/key>\s*<array>(.*?)<\/array>/s.exec(content.toString()) ?? [];
  return [...words.matchAll(/<string>([^<]*)</g)].map(([, word = ""]) => unescapeXml(word));
}

export function launchdService(home: string): Service {
  const name = `local.${serviceName(home)}`;
  const file = join(homedir(), "Library", "LaunchAgents", `${name}.plist`);
  const domain = `gui/${userInfo().uid}`;
  const target = `${domain}/${name}`;
  const isLoaded = (): Promise<boolean> => succeeds("launchctl", "print", target);

  /** `bootout` returns before the job has gone, and until it has, `bootstrap` fails. */
  async function unload(): Promise<void> {
    if (!(await isLoaded())) return;
    await runTool("launchctl", "bootout", target);
    const deadline = performance.now() + UNLOAD_MILLISECONDS;
    while (performance.now() < deadline && (await isLoaded())) await sleep(POLL_MILLISECONDS);
  }

  return {
    name,
    file,
    content: (launch) => Buffer.from(propertyListText(name, launch)),
    wordsIn,
    probe: () => runTool("launchctl", "print-disabled", domain),
    whenMissing: "Log in at this Mac's own screen, and try again without sudo.",
    async start() {
      await unload();
      await runTool("launchctl", "enable", target);
      await runTool("launchctl", "bootstrap", domain, file);
    },
    async remove() {
      await unload();
      rmSync(file);
    },
    afterLogout: "It runs for as long as you are logged in. A locked screen does not stop it.",
  };
}
