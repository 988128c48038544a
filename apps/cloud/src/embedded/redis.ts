// An installed Redis or Valkey on a loopback port, for as long as this process lives. It stores nothing.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import which from "which";
import { makeCloudFolder } from "../platform/home/cloud-folder.ts";
import { findFreePort, LOOPBACK } from "./free-port.ts";
import { type SupervisedProcess, startSupervised } from "./supervised-process.ts";

export async function findRedisProgram(): Promise<string | undefined> {
  const find = (name: string): Promise<string | null> => which(name, { nothrow: true });
  return (await find("redis-server")) ?? (await find("valkey-server")) ?? undefined;
}

export async function startPrivateRedis(home: string, program: string): Promise<SupervisedProcess & { url: string }> {
  const folder = await makeCloudFolder(home, "redis");
  const port = await findFreePort();
  const password = randomBytes(32).toString("hex");
  const server = await startSupervised({
    program,
    args: ["-", "--dir", folder],
    input: `bind ${LOOPBACK}\nport ${port}\nrequirepass ${password}\nsave ""\nloglevel warning\n`,
    logFile: join(folder, "redis.log"),
    stopSignal: "TERM",
    isReady: () => isListening(port),
  });
  return { ...server, url: `redis://:${password}@${LOOPBACK}:${port}` };
}

async function isListening(port: number): Promise<boolean> {
  const socket = connect(port, LOOPBACK);
  try {
    await once(socket, "connect");
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
