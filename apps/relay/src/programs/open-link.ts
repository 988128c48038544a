/** Hands a link to the desktop app that has registered its scheme. */
import { spawn } from "node:child_process";
import { Refusal } from "@handback/protocol/refusal";
import type { Environment } from "../agents/adapter.ts";

/** Some openers stay for as long as the app does. One that has not failed by now has found it. */
const OPENER_MILLISECONDS = 3000;

const OPENERS: Partial<Record<NodeJS.Platform, [string, ...string[]]>> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};
const [program, ...OPENER_ARGUMENTS] = OPENERS[process.platform] ?? ["xdg-open"];
export const OPENER: string = program;

/** Not through the keeper, which would end the app along with its opener. */
export function openLink(executable: string, link: string, environment: Environment): Promise<void> {
  const opener = spawn(executable, [...OPENER_ARGUMENTS, link], { env: environment, detached: true, stdio: "ignore" });
  opener.unref();
  return new Promise((resolve, reject) => {
    setTimeout(resolve, OPENER_MILLISECONDS).unref();
    opener.once("error", reject);
    opener.once("exit", (code) => {
      const mend = "Install the agent's desktop app, or set the task to run in a terminal.";
      if (code === 0) resolve();
      else reject(new Refusal("not_found", `No app opened the link: ${OPENER} ended with code ${code}. ${mend}`));
    });
  });
}
