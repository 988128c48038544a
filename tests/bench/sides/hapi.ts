// The peer: HAPI's hub and one runner, with an empty environment, on loopback, with its relay and its push off.
import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Closers } from "../../../apps/cloud/src/platform/closers.ts";
import { REPOSITORY_ROOT } from "../../../infra/test-programs.mjs";
import { BARE_PATH } from "../../support/desktop.ts";
import { outputOf, startProgram } from "../../support/program.ts";
import { makeRepository } from "../../support/repository.ts";
import { findFreePort, makeScratchFolder } from "../../support/scratch.ts";
import { killTree, processTree } from "../processes.ts";
import { until } from "../until.ts";
import { makeTerminal, TERMINAL_SIZE, type Terminal } from "./side.ts";
import { makeStandIn } from "./stand-in.ts";

const VERSION = "0.30.7";
const FOLDER = join(REPOSITORY_ROOT, "tests/bench/.peers", `hapi-${VERSION}`);
export const HAPI_PACKAGES = join(FOLDER, "node_modules/@twsxtd");
const PROGRAM = join(HAPI_PACKAGES, `hapi-linux-${process.arch}/bin/hapi`);
/** A new session takes no message for a moment. This is asked so often that the wait adds nothing to HAPI's time. */
const RETRY_MS = 2;

export type Hapi = Awaited<ReturnType<typeof startHapi>>;

async function install(): Promise<void> {
  if (existsSync(PROGRAM)) return;
  console.error(`Installing HAPI ${VERSION} into ${FOLDER}…`);
  const words = [
    "install",
    "--prefix",
    FOLDER,
    "--ignore-scripts",
    `@twsxtd/hapi@${VERSION}`,
    "socket.io-client@4.8.4",
  ];
  await outputOf(startProgram("npm", words, {}).finished);
}

export async function startHapi(closers: Closers) {
  await install();
  const { io } = createRequire(join(FOLDER, "package.json"))("socket.io-client");
  const standIn = makeStandIn();
  const home = makeScratchFolder("hapi");
  const directory = makeRepository().folder;
  const port = await findFreePort();
  const url = `http://127.0.0.1:${port}`;
  const env = {
    HOME: home,
    LANG: "C.UTF-8",
    PATH: BARE_PATH,
    SHELL: "/bin/sh",
    CLI_API_TOKEN: randomBytes(24).toString("hex"),
    HAPI_HOME: join(home, "hapi"),
    HAPI_API_URL: url,
    HAPI_LISTEN_HOST: "127.0.0.1",
    HAPI_LISTEN_PORT: String(port),
    HAPI_IOS_PUSH: "off",
    HAPI_ANDROID_PUSH: "off",
    HAPI_CLAUDE_PATH: standIn.program,
  };
  function run(program: string, words: string[]): number {
    const { pid } = startProgram(program, words, { env, cwd: home, detached: true }).child;
    closers.add(() => killTree(pid));
    return pid;
  }

  let token = "";
  /** Undefined for a conflict. */
  async function call(path: string, body?: object) {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const response = await fetch(url + path, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (response.status === 409) return undefined;
    if (!response.ok) throw new Error(`HAPI answered ${path} with ${response.status}: ${text}`);
    return JSON.parse(text);
  }

  // The hub is not on the computer, so it shares no pages with the runner.
  const hubProgram = join(home, "hub");
  copyFileSync(PROGRAM, hubProgram);
  run(hubProgram, ["hub", "--no-relay"]);
  await until("HAPI's hub", () => call("/health").catch(() => false));
  const runner = run(PROGRAM, ["runner", "start-sync"]);
  ({ token } = await call("/api/auth", { accessToken: env.CLI_API_TOKEN }));
  const machine = await until("HAPI's runner", async () => (await call("/api/machines")).machines[0]);

  const sessions: string[] = [];
  /** HAPI spawns the agent for a session's first message. */
  async function startSession(): Promise<void> {
    const spawn = async () =>
      (await call(`/api/machines/${machine.id}/spawn`, { directory, agent: "claude" }))?.sessionId;
    const sessionId = await until("a session of HAPI's", spawn);
    sessions.push(sessionId);
    const message = { text: "Be measured", localId: randomUUID() };
    await until("HAPI to take a message", () => call(`/api/sessions/${sessionId}/messages`, message), RETRY_MS);
  }

  return {
    startAgent: () => standIn.timeStart(startSession),
    async stopSessions(): Promise<void> {
      for (const sessionId of sessions.splice(0)) await call(`/api/sessions/${sessionId}/archive`, {});
      await until("HAPI's sessions to end", () => processTree(runner).length === 1);
    },
    /** Without compression, which on loopback is its faster setting. */
    async openTerminal(): Promise<Terminal> {
      await standIn.timeStart(startSession);
      const terminalId = randomUUID();
      const options = { auth: { token }, transports: ["websocket"], perMessageDeflate: false, reconnection: false };
      const socket = io(`${url}/terminal`, { ...options, forceNew: true });
      const terminal = makeTerminal({
        type: (data) => socket.emit("terminal:write", { terminalId, data }),
        close: () => socket.close(),
      });
      socket.on("terminal:output", ({ data }) => terminal.onOutput(Buffer.from(data)));
      for (const event of ["connect_error", "disconnect", "terminal:error"]) {
        socket.on(event, (cause) => terminal.fail(`HAPI's terminal: ${event} ${JSON.stringify(cause)}`));
      }
      socket.emit("terminal:create", { sessionId: sessions.at(-1), terminalId, ...TERMINAL_SIZE });
      await Promise.race([once(socket, "terminal:ready"), terminal.broken]);
      return terminal;
    },
    processes(): number[] {
      const agents = standIn.processes();
      return processTree(runner).filter((pid) => !agents.includes(pid));
    },
  };
}
