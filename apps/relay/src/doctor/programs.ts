/** Checks that git and the agents' CLIs run, in the environment that a session would get. */
import { DOER_NAMES } from "@handback/protocol/tasks/vocabulary";
import type { Adapter, Environment } from "../agents/adapter.ts";
import { ADAPTERS } from "../agents/adapters.ts";
import { messageOf } from "../printable.ts";
import { findProgram, notFound } from "../programs/find-program.ts";
import { askVersion, whyTooOld } from "../programs/versions.ts";
import type { Settings } from "../store/settings.ts";
import { whyGitIsTooOld } from "../worktrees/repository.ts";
import { broken, type Finding, fine, warning } from "./finding.ts";

const SAID_CHARACTERS = 300;

const GIT_INSTALLERS = {
  "apt-get": "sudo apt-get install git",
  dnf: "sudo dnf install git",
  pacman: "sudo pacman -S git",
  zypper: "sudo zypper install git",
  apk: "sudo apk add git",
  "xcode-select": "xcode-select --install",
  winget: "winget install --id Git.Git -e",
};

async function checkProgram(
  check: string,
  path: string,
  environment: Environment,
  mend: string | null,
  findFault: (printed: string) => Finding | undefined,
): Promise<Finding> {
  try {
    const printed = await askVersion(path, environment);
    return findFault(printed) ?? fine(check, `${printed.split("\n")[0]?.slice(0, SAID_CHARACTERS)} at ${path}`);
  } catch (error) {
    return broken(check, `${path} does not run. ${messageOf(error).trim().slice(0, SAID_CHARACTERS)}`, mend);
  }
}

export async function checkGit(environment: Environment): Promise<Finding[]> {
  const path = findProgram("git", environment);
  const mend = Object.entries(GIT_INSTALLERS).find(([installer]) => findProgram(installer, environment))?.[1] ?? null;
  if (!path) return [broken("git", `${notFound("git", environment)} Install git.`, mend)];
  const finding = await checkProgram("git", path, environment, mend, (printed) => {
    const reason = whyGitIsTooOld(printed);
    return reason ? broken("git", reason, mend) : undefined;
  });
  return [finding];
}

/** A computer needs one CLI, not all of them. */
export function checkAgents(
  settings: Settings,
  environment: Environment,
  program: string,
  isShellUnread: boolean,
): Promise<Finding[]> {
  const locate = ({ agent }: Adapter): string | undefined => findProgram(settings.agent(agent).command, environment);
  const missing = ADAPTERS.some(locate) ? warning : broken;
  const checks = ADAPTERS.map((adapter) => {
    const { agent, installLine } = adapter;
    const path = locate(adapter);
    if (path) {
      return checkProgram(agent, path, environment, installLine, (printed) => {
        const reason = whyTooOld(adapter, printed);
        return reason ? broken(agent, reason, adapter.version.updateLine) : undefined;
      });
    }
    if (isShellUnread) {
      return missing(
        agent,
        `Whether ${DOER_NAMES[agent]} is installed is unknown until your login shell can be read.`,
        null,
      );
    }
    const { command } = settings.agent(agent);
    const mend = command === agent ? installLine : `${program} config set agents.${agent}.command ${agent}`;
    return missing(agent, `${DOER_NAMES[agent]} was not found. ${notFound(command, environment)}`, mend);
  });
  return Promise.all(checks);
}
