/** `handback doctor`: checks all that a session needs of this computer, and says how to mend what is wrong. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { count } from "@handback/protocol/wording";
import { checkFiles } from "../doctor/files.ts";
import { attempt, type Finding, warning } from "../doctor/finding.ts";
import { checkClock, checkLink, checkOutbox, checkService } from "../doctor/link.ts";
import { checkAgents, checkGit } from "../doctor/programs.ts";
import { checkProject } from "../doctor/projects.ts";
import { programLine } from "../installation.ts";
import { Environments } from "../programs/environment.ts";
import { ProjectFolders } from "../store/project-folders.ts";
import { Settings } from "../store/settings.ts";
import { commandLine, type JsonOption, paths, show, table, warn } from "./context.ts";
import { ifRelayRuns } from "./relay-client.ts";

async function examine(): Promise<Finding[]> {
  const shell: Finding[] = [];
  const environments = new Environments(process.env, (message) => shell.push(warning("shell", message, null)));
  const settings = new Settings(paths);
  const program = programLine(paths.home);

  async function checkProjects(): Promise<Finding[]> {
    const projects = new ProjectFolders(paths).list();
    if (projects.length === 0) {
      return [warning("projects", "No project has a folder here. Run this in one.", commandLine("project add"))];
    }
    const findings: Finding[] = [];
    for (const project of projects) {
      const look = (): Promise<Finding[]> => checkProject({ program, settings, environments }, project);
      findings.push(...(await attempt(`project ${project.key}`, look)));
    }
    return findings;
  }

  const findings = await Promise.all([
    attempt("link", async () => checkLink(paths, await ifRelayRuns((relay) => relay.call("status", null)))),
    attempt("service", () => checkService(paths)),
    attempt("clock", () => checkClock(paths)),
    attempt("git", async () => checkGit(await environments.general())),
    attempt("agents", async () => {
      // A startup script may be what puts a CLI on PATH, and may need a project's folder to do so.
      const folder = new ProjectFolders(paths).list().find((project) => existsSync(project.folder))?.folder;
      return checkAgents(
        settings,
        await environments.forLaunch(folder ?? homedir(), settings.startupScript()),
        program,
      );
    }),
    attempt("projects", checkProjects),
    attempt("files", () => checkFiles(paths)),
    attempt("outbox", () => checkOutbox(paths)),
  ]);
  return [...findings.flat(), ...shell];
}

function rowsOf({ state, check, message, mend }: Finding): string[][] {
  const [first = "", ...others] = message.split("\n");
  return [[state, check, first], ...[...others, ...(mend ? [`  ${mend}`] : [])].map((line) => ["", "", line])];
}

export async function doctor(options: JsonOption): Promise<void> {
  const checks = await examine();
  const failed = checks.filter(({ state }) => state === "broken").length;
  show(options, { ok: failed === 0, checks }, table(checks.flatMap(rowsOf)));
  if (failed === 0) return;
  warn(`${count(failed, "check")} failed.`);
  process.exitCode = 1;
}
