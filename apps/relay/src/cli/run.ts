/** `handback run`: the relay in the foreground. */
import type { Socket } from "node:net";
import type { ControlMethods } from "../control/contract.ts";
import { type DoctorMethods, examineFromHere } from "../doctor/from-relay.ts";
import { VERSION } from "../installation.ts";
import { listenPrivately } from "../ipc/listen-privately.ts";
import { Peer } from "../ipc/peer.ts";
import { startRelay } from "../relay.ts";
import { openLog } from "../store/log.ts";
import { commandLine, paths, warn } from "./context.ts";
import type { ReadMethods } from "./read.ts";
import { runRead } from "./reads.ts";

const ALREADY_RUNNING = 3;

/** All that matters is on disk at every moment, and the agents belong to the keeper, so nothing needs closing. */
function exit(): void {
  process.exit(0);
}

/** Commands that arrive during `prepare` wait for it, and do not take the relay for absent. */
export async function run(prepare?: () => Promise<void>): Promise<void> {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, exit);
  // A parent that gave this process an IPC channel takes it along when it ends.
  process.once("disconnect", exit);
  if (process.connected === false) exit();

  // Commands that arrive while the relay is starting wait, unread, until it is ready.
  const early: Socket[] = [];
  let accept = (socket: Socket): void => void early.push(socket.on("error", () => socket.destroy()));
  if (!(await listenPrivately(paths.relaySocket, (socket) => accept(socket)))) {
    warn(`A relay is already running for ${paths.home}. To see it, run: ${commandLine("status")}`);
    process.exit(ALREADY_RUNNING);
  }

  const log = openLog(paths.log, (line) => process.stdout.write(line));
  process.on("uncaughtExceptionMonitor", (error) => log(`The relay crashed: ${error.stack}`));
  log(`Handback relay ${VERSION} is running. Agents keep working when it stops.`);
  await prepare?.();
  const handlers = { ...(await startRelay(paths, log)), examine: () => examineFromHere(paths), read: runRead };
  accept = (socket) => new Peer(socket, "command").serve<ControlMethods & DoctorMethods & ReadMethods>(handlers);
  for (const socket of early.splice(0)) accept(socket);
}
