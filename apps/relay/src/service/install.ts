/** Installs and removes a home's service, with whichever service manager the platform has. */
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { Refusal } from "@handback/protocol/refusal";
import { paragraphs } from "@handback/protocol/wording";
import { programLine } from "../installation.ts";
import { messageOf } from "../printable.ts";
import { replaceFile } from "../store/private-files.ts";
import { ownLaunch, type Service } from "./definition.ts";
import { areCopiesCurrent, makeCopies, type RelayProgram, THIS_PROGRAM } from "./lasting-program.ts";
import { launchdService } from "./launchd.ts";
import { systemdService } from "./systemd.ts";
import { scheduledTask } from "./task-scheduler.ts";

/** launchd refuses a file that others can write. It holds no secret. */
const FILE_MODE = 0o644;

export function serviceFor(home: string, platform: NodeJS.Platform = process.platform): Service {
  if (platform === "darwin") return launchdService(home);
  return platform === "win32" ? scheduledTask(home) : systemdService(home);
}

export function serviceState(
  service: Service,
  home: string,
  program: RelayProgram = THIS_PROGRAM,
): "absent" | "current" | "different" {
  if (!existsSync(service.file)) return "absent";
  const isSame = readFileSync(service.file).equals(service.content(ownLaunch(home, program)));
  return isSame && areCopiesCurrent(home, program) ? "current" : "different";
}

async function requireManager(service: Service, otherwise: string): Promise<void> {
  await service.probe().catch((error: unknown) => {
    const problem = `No service manager answers for this user, so nothing was changed. ${messageOf(error)}`;
    throw new Refusal("unavailable", paragraphs(problem, service.whenMissing, otherwise));
  });
}

export async function install(service: Service, home: string, program: RelayProgram = THIS_PROGRAM): Promise<void> {
  const content = service.content(ownLaunch(home, program));
  const line = `${programLine(home)} run`;
  await requireManager(service, `Otherwise, keep this running in tmux or under a supervisor of your own:\n  ${line}`);
  const isNew = !existsSync(service.file);
  makeCopies(home, program);
  mkdirSync(dirname(service.file), { recursive: true });
  replaceFile(service.file, content, FILE_MODE);
  try {
    await service.start();
  } catch (error) {
    if (isNew) await service.remove().catch(() => rmSync(service.file, { force: true }));
    throw error;
  }
}

/** False if it was not installed. */
export async function uninstall(service: Service): Promise<boolean> {
  if (!existsSync(service.file)) return false;
  await requireManager(service, `Otherwise, delete ${service.file}`);
  await service.remove();
  return true;
}
