// The least that two hops cost in Node: no sealing, no screen, no checks.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { WebSocket } from "ws";
import type { Closers } from "../../../apps/cloud/src/platform/closers.ts";
import { BARE_PATH } from "../../support/desktop.ts";
import { startProgram } from "../../support/program.ts";
import { killTree } from "../processes.ts";
import { makeTerminal, type Terminal } from "./side.ts";

const HOP = fileURLToPath(new URL("floor-hop.mjs", import.meta.url));

export async function openFloorTerminal(closers: Closers): Promise<Terminal> {
  async function startHop(...next: string[]): Promise<string> {
    const hop = startProgram(process.execPath, [HOP, randomUUID(), ...next], { env: { PATH: BARE_PATH } });
    closers.add(() => killTree(hop.child.pid));
    return (await hop.waitFor(/(\S+)\n/))[1];
  }
  const socket = new WebSocket(await startHop(await startHop()));
  const terminal = makeTerminal({ type: (keys) => socket.send(keys), close: () => socket.terminate() });
  // The shell's prompt says that both hops are up.
  await once(socket, "message");
  socket.on("message", (bytes: Buffer) => terminal.onOutput(bytes));
  socket.on("close", () => terminal.fail("The floor's socket closed."));
  return terminal;
}
