/** `handback project` and `task-folder`: say which folder each project or task has on this computer. */

import { basename, resolve } from "node:path";
import { parseInput } from "@handback/protocol/input";
import { CALLS } from "@handback/protocol/link/calls";
import { Refusal } from "@handback/protocol/refusal";
import { quoted } from "@handback/protocol/shell-word";
import { parseTaskKey, taskKey } from "@handback/protocol/tasks/keys";
import { paragraphs } from "@handback/protocol/wording";
import { messageOf } from "../printable.ts";
import { requirePairing } from "../store/pairing.ts";
import { checkFolder, expandHome, type ProjectFolder, ProjectFolders } from "../store/project-folders.ts";
import { checkNamedBy, type ProjectSettings, parseProjectSetting, withCheck } from "../store/project-settings.ts";
import type { SettingValue } from "../store/settings.ts";
import { suggestPreparation } from "../worktrees/copy.ts";
import { suggestChecks } from "../worktrees/suggest-checks.ts";
import { asText } from "./config.ts";
import { commandLine, type JsonOption, paths, show, table, warn } from "./context.ts";
import { callServer, refreshRelay } from "./relay-client.ts";
import { describeShortcomings, lookForShortcomings } from "./shortcomings.ts";

export interface AddOptions extends JsonOption {
  key?: string;
  name?: string;
  workspace?: string;
}

/** For the settings that are still unset. A project is added even where git does not run. */
async function suggest(project: ProjectFolder): Promise<Partial<Pick<ProjectSettings, "copy" | "setup">>> {
  const { copy, setup } = await suggestPreparation(project.folder, process.env).catch((error: unknown) => {
    warn(messageOf(error));
    return { copy: [], setup: null };
  });
  return {
    ...(project.copy.length === 0 && copy.length > 0 && { copy }),
    ...(!project.setup && setup && { setup }),
  };
}

const RUNS_AGENTS_CODE = "A check runs the agent's code as you, with no prompt, whenever an agent hands back.";

async function setCheck(key: string, name: string, line: string): Promise<void> {
  await new ProjectFolders(paths).change(key, ({ checks }) => ({ checks: withCheck(checks, name, line) }));
  await refreshRelay();
  const subject = `For ${key.trim().toUpperCase()}, the check ${name}`;
  show({}, null, line.trim() ? `${subject} is now: ${line.trim()}\n${RUNS_AGENTS_CODE}` : `${subject} is not set.`);
}

export async function setProjectSetting(key: string, typedName: string, typed: string): Promise<void> {
  const check = checkNamedBy(typedName);
  if (check) return setCheck(key, check, typed);
  const isFolder = typedName.trim().toLowerCase() === "folder";
  if (isFolder && typed.trim() === "") throw new Refusal("invalid_input", "folder must not be blank.");
  const changes = isFolder
    ? { folder: checkFolder(resolve(expandHome(typed))) }
    : parseProjectSetting(typedName, typed);
  await new ProjectFolders(paths).change(key, () => changes);
  await refreshRelay();
  const said = Object.entries(changes).map(
    ([name, value]) => `${name} is now ${asText(value as SettingValue) || "empty"}`,
  );
  const warning =
    "run" in changes && Boolean(changes.run) && "Run the app then runs the agent's code as you, with no prompt.";
  show({}, null, paragraphs(`For ${key.trim().toUpperCase()}, ${said.join()}.`, warning));
}

export async function addProject(typedFolder: string, options: AddOptions): Promise<void> {
  requirePairing(paths);
  const folder = checkFolder(resolve(expandHome(typedFolder)));
  const projects = new ProjectFolders(paths);
  const known = projects.list().find((project) => project.folder === folder);
  const isUnnamed = options.key === undefined && options.name === undefined;
  const wanted = isUnnamed && known ? known : { key: options.key, name: options.name ?? basename(folder) };
  const isKnown = isUnnamed || options.key?.trim().toUpperCase() === known?.key;
  const workspace = options.workspace ?? (isKnown ? known?.workspaceId : undefined);
  const { project, created, sharedIn } = await callServer(
    "ensure_project",
    parseInput(CALLS.ensure_project.input, { key: wanted.key, name: wanted.name, workspace }),
  );
  await projects.set(project, folder);
  await refreshRelay();
  const added = projects.find(project.id) as ProjectFolder;
  const [suggested, shortcomings] = await Promise.all([suggest(added), lookForShortcomings(added)]);
  const lines = Object.entries(suggested).map(
    ([name, value]) => `  ${commandLine(`project set ${project.key} ${name} ${quoted(asText(value))}`)}`,
  );
  const suggestedChecks = added.checks.length === 0 ? suggestChecks(folder) : [];
  const checkLines = suggestedChecks.map(
    ({ name, line }) => `  ${commandLine(`project set ${project.key} check.${name} ${quoted(line)}`)}`,
  );
  const subject = `${project.key} (${project.name})${sharedIn ? ` of the workspace ${sharedIn}` : ""}`;
  show(
    options,
    { id: project.id, key: project.key, name: project.name, folder, created, suggested, suggestedChecks, shortcomings },
    paragraphs(
      `${created ? `Created project ${subject}. It` : `Project ${subject}`} runs in ${folder} on this computer.`,
      lines.length > 0 &&
        ["Each task gets a fresh git worktree. To have those ready to work in, run:", ...lines].join("\n"),
      checkLines.length > 0 && ["To have each hand-back checked, run:", ...checkLines, RUNS_AGENTS_CODE].join("\n"),
      describeShortcomings(shortcomings),
    ),
  );
}

export function listProjects(options: JsonOption): void {
  const projects = new ProjectFolders(paths).list().map(({ workspaceId: _, ...project }) => project);
  const rows = projects.map(({ key, name, folder, isolate, base, copy, setup, run, checks }) => [
    key,
    name,
    folder,
    isolate,
    base,
    copy.join(" "),
    setup,
    run,
    checks.map((check) => check.name).join(" "),
  ]);
  const none = `No project has a folder on this computer. In one, run: ${commandLine("project add")}`;
  show(
    options,
    projects,
    rows.length > 0
      ? table([["KEY", "NAME", "FOLDER", "ISOLATE", "BASE", "COPY", "SETUP", "RUN", "CHECKS"], ...rows])
      : none,
  );
}

export async function removeProject(key: string): Promise<void> {
  await new ProjectFolders(paths).remove(key);
  await refreshRelay();
  show({}, null, `${key.toUpperCase()} has no folder on this computer now. Its tasks and files are untouched.`);
}

export async function setTaskFolder(
  typed: string,
  typedFolder: string | undefined,
  options: JsonOption,
): Promise<void> {
  const parsed = parseTaskKey(typed);
  if (!parsed) throw new Refusal("invalid_input", `"${typed}" is not a task's key, such as SHOP-1.`);
  const task = taskKey(parsed.projectKey, parsed.number);
  const folder = typedFolder ? checkFolder(resolve(expandHome(typedFolder))) : null;
  await new ProjectFolders(paths).change(parsed.projectKey, ({ taskFolders: { [task]: _earlier, ...others } }) => ({
    taskFolders: folder ? { ...others, [task]: folder } : others,
  }));
  show(options, { task, folder }, `New sessions of ${task} start from ${folder ?? "its project's folder"}.`);
}
