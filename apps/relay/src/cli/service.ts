/** `handback service`: runs the relay at login. */
import { once } from "node:events";
import { paragraphs } from "@handback/protocol/wording";
import { connectPrivately } from "../ipc/private-socket.ts";
import { messageOf } from "../printable.ts";
import { install, serviceFor, uninstall } from "../service/install.ts";
import { openLog } from "../store/log.ts";
import { notPaired, pairingFile } from "../store/pairing.ts";
import { makePrivateFolder } from "../store/private-files.ts";
import { commandLine, type JsonOption, paths, show } from "./context.ts";
import { run } from "./run.ts";
import { findServiceProxy, keepProxy } from "./service-proxy.ts";

const PARENT_POLL_MILLISECONDS = 1000;

export async function installService(options: JsonOption): Promise<void> {
  const service = serviceFor(paths.home);
  const isPaired = pairingFile(paths).read() !== undefined;
  makePrivateFolder(paths.folder);
  await keepProxy(paths);
  await install(service, paths.home);
  show(
    options,
    { installed: true, name: service.name, file: service.file },
    paragraphs(
      `The service ${service.name} has been started, and starts at each login. It is defined in ${service.file}`,
      service.afterLogout,
      isPaired ? `To check this computer, run:\n  ${commandLine("doctor")}` : notPaired(paths),
    ),
  );
}

export async function uninstallService(options: JsonOption): Promise<void> {
  const service = serviceFor(paths.home);
  const removed = await uninstall(service);
  const agents = `Agents that are at work carry on. To end them, run:\n  ${commandLine("stop --all")}`;
  const text = removed ? `The service ${service.name} is removed. ${agents}` : `${paths.home} has no service.`;
  show(options, { installed: false, removed, name: service.name }, text);
}

function exitWithParent(parent: number): void {
  setInterval(() => {
    try {
      process.kill(parent, 0);
    } catch {
      process.exit(0);
    }
  }, PARENT_POLL_MILLISECONDS).unref();
}

/** What the service runs. It waits for another relay to stop, since exiting would have it restarted in a loop. */
export async function runService({ parent }: { parent?: number }): Promise<void> {
  if (parent) exitWithParent(parent);
  const log = openLog(paths.log, (line) => process.stdout.write(line));
  try {
    for (let other = await connectPrivately(paths.relaySocket); other; ) {
      log("Another relay is running for this home. The service takes over when it stops.");
      await once(other.resume(), "close").catch(() => undefined);
      other = await connectPrivately(paths.relaySocket);
    }
    await run(() => findServiceProxy(paths, log));
  } catch (error) {
    // Nobody is watching its output.
    log(`The relay could not start: ${messageOf(error)}`);
    process.exit(1);
  }
}
