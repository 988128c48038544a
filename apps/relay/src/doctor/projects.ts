/** Checks that a session could start in a project's folder, and would not stop at a question. */

import { quoted } from "@handback/protocol/shell-word";
import { DOER_NAMES } from "@handback/protocol/tasks/vocabulary";
import type { Adapter, LaunchContext } from "../agents/adapter.ts";
import { ADAPTERS } from "../agents/adapters.ts";
import { findClash } from "../agents/user-files.ts";
import { messageOf } from "../printable.ts";
import type { Environments } from "../programs/environment.ts";
import { findProgram } from "../programs/find-program.ts";
import { checkFolder, type ProjectFolder } from "../store/project-folders.ts";
import type { Settings } from "../store/settings.ts";
import { loadEnvironment } from "../worktrees/environment.ts";
import { findShortcomings } from "../worktrees/shortcomings.ts";
import { checkBranches } from "./branches.ts";
import { attempt, broken, type Finding, fine, warning } from "./finding.ts";

type Parts = { program: string; settings: Settings; environments: Environments };

const IS_WINDOWS = process.platform === "win32";
const EDITOR = IS_WINDOWS ? "notepad" : `\${EDITOR:-vi}`;

function checkAgentThere(check: string, adapter: Adapter, executable: string, context: LaunchContext): Finding[] {
  const name = DOER_NAMES[adapter.agent];
  const problem = adapter.whyUnconnected(context);
  const clash = findClash(adapter.userServers(context));
  const findings = problem ? [broken(check, problem, clash ? `${EDITOR} ${quoted(clash.file)}` : null)] : [];
  if (adapter.isTrusted(context)) return findings;
  const message = `${name} has not been told to trust ${context.folder}, so a session would wait. Answer it once.`;
  const mend = `cd ${quoted(context.folder)}${IS_WINDOWS ? "; &" : " &&"} ${quoted(executable)}`;
  return [...findings, warning(check, message, mend)];
}

export async function checkProject(parts: Parts, project: ProjectFolder): Promise<Finding[]> {
  const { program, settings } = parts;
  const check = `project ${project.key}`;
  let folder: string;
  try {
    folder = checkFolder(project.folder);
  } catch (error) {
    const mend = `${program} project add --key ${quoted(project.key)}`;
    return [broken(check, `${messageOf(error)} Run this in the folder where the project is now.`, mend)];
  }
  const { environment } = await loadEnvironment(parts, { folder, usersFolder: folder });
  const looks = ADAPTERS.map((adapter) => {
    const executable = findProgram(settings.agent(adapter.agent).command, environment);
    return executable ? checkAgentThere(check, adapter, executable, { folder, environment }) : [];
  });
  const inWorktrees = attempt(check, async () =>
    (await findShortcomings(project, environment)).map(({ message, mend }) => warning(check, message, mend)),
  );
  const problems = (await Promise.all([...looks, inWorktrees, checkBranches(check, project, environment)])).flat();
  return problems.length > 0 ? problems : [fine(check, folder)];
}
