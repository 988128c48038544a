/**
 * The checks whose outcome depends on who runs them. A service has other variables than a terminal, and on macOS other
 * privacy rights, so the running relay makes these checks itself.
 */
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { homedir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { holdAwake } from "../awake/inhibitors.ts";
import { programLine } from "../installation.ts";
import { Environments } from "../programs/environment.ts";
import type { Paths } from "../store/paths.ts";
import { type ProjectFolder, ProjectFolders } from "../store/project-folders.ts";
import { Settings } from "../store/settings.ts";
import { attempt, broken, type Finding, fine, warning } from "./finding.ts";
import { checkAgents, checkGit } from "./programs.ts";
import { checkProject } from "./projects.ts";

export interface DoctorMethods {
  examine(input: null): Finding[];
}

/** PowerShell takes a few seconds to start and to compile its call. */
const INHIBITOR_MILLISECONDS = 20_000;
const OPEN_PRIVACY_SETTINGS = "open 'x-apple.systempreferences:com.apple.preference.security?Privacy_AllFiles'";

async function checkKeepAwake(settings: Settings, program: string): Promise<Finding[]> {
  if (!settings.keepsAwake()) return [fine("keep-awake", "It is off, so this computer may sleep while agents work.")];
  const cannot = (problem: string): Finding =>
    warning(
      "keep-awake",
      `This computer cannot be kept awake. ${problem}\nSet it never to sleep by itself, and then run this.`,
      `${program} config set keep-awake off`,
    );
  const hold = holdAwake();
  const finding = await Promise.race([
    hold.taken.then((name) => fine("keep-awake", `${name} keeps this computer awake while agents work.`)),
    hold.ended.then(cannot),
    sleep(INHIBITOR_MILLISECONDS, cannot("The system did not answer."), { ref: false }),
  ]);
  hold.release();
  return [finding];
}

/** macOS refuses a protected folder with EPERM, and only once it is opened. A folder that is missing is not judged here. */
export function deniedFolder(
  { key, folder }: Pick<ProjectFolder, "key" | "folder">,
  { code }: NodeJS.ErrnoException,
  platform: NodeJS.Platform = process.platform,
): Finding | undefined {
  const check = `project ${key}`;
  if (code !== "EPERM" && code !== "EACCES") return undefined;
  if (platform !== "darwin" || code === "EACCES") {
    return broken(check, `The relay may not read ${folder}. Give its user the right to.`, null);
  }
  const message =
    `macOS does not let the relay read ${folder}, though a terminal may.\n` +
    "Move the project out of Desktop, Documents, Downloads, iCloud Drive and external disks, " +
    `or give Full Disk Access to ${process.execPath} and restart the relay.`;
  return broken(check, message, OPEN_PRIVACY_SETTINGS);
}

export async function examineFromHere(paths: Paths): Promise<Finding[]> {
  const shell: Finding[] = [];
  const environments = new Environments(process.env, (message) => shell.push(warning("shell", message, null)));
  const settings = new Settings(paths);
  const program = programLine(paths.home);

  async function checkOneProject(project: ProjectFolder): Promise<Finding[]> {
    const denial = await readdir(project.folder).then(
      () => undefined,
      (error) => deniedFolder(project, error),
    );
    return denial ? [denial] : checkProject({ program, settings, environments }, project);
  }

  async function checkProjects(): Promise<Finding[]> {
    const projects = new ProjectFolders(paths).list();
    if (projects.length === 0) {
      return [warning("projects", "No project has a folder here. Run this in one.", `${program} project add`)];
    }
    const findings: Finding[] = [];
    for (const project of projects) {
      findings.push(...(await attempt(`project ${project.key}`, () => checkOneProject(project))));
    }
    return findings;
  }

  const findings = await Promise.all([
    attempt("git", async () => checkGit(await environments.general())),
    attempt("agents", async () => {
      // A startup script may be what puts a CLI on PATH, and may need a project's folder to do so.
      const folder = new ProjectFolders(paths).list().find((project) => existsSync(project.folder))?.folder;
      const environment = await environments.forLaunch(folder ?? homedir(), settings.startupScript());
      return checkAgents(settings, environment, program, environments.whyUnread !== undefined);
    }),
    attempt("projects", checkProjects),
    attempt("keep-awake", () => checkKeepAwake(settings, program)),
  ]);
  return [...findings.flat(), ...shell];
}
