/** `handback task import`: sends a file, standard input or a repository's GitHub issues to the server, which reads them. */

import { createReadStream } from "node:fs";
import { basename } from "node:path";
import type { Readable } from "node:stream";
import { parseInput } from "@handback/protocol/input";
import { Refusal } from "@handback/protocol/refusal";
import { quoted } from "@handback/protocol/shell-word";
import { type ImportResult, undoRequest } from "@handback/protocol/tasks/import";
import {
  checkImportSize,
  checkImportText,
  decodeImport,
  describePresent,
  describeUndo,
} from "@handback/protocol/tasks/import-text";
import { count, paragraphs } from "@handback/protocol/wording";
import { messageOf, printableLine } from "../printable.ts";
import { ProjectFolders } from "../store/project-folders.ts";
import { type ProjectOptions, projectTarget } from "./choose-project.ts";
import { commandLine, type JsonOption, paths, show, warn } from "./context.ts";
import { listGithubIssues } from "./github-issues.ts";
import { callServer } from "./relay-client.ts";

interface ImportOptions extends ProjectOptions, JsonOption {
  dryRun?: boolean;
  includeDone?: boolean;
  github?: boolean;
  label?: string[];
  undo?: string;
}

async function readAll(name: string, stream: Readable): Promise<Buffer> {
  const parts: Buffer[] = [];
  let bytes = 0;
  for await (const part of stream) {
    parts.push(part);
    bytes += part.length;
    checkImportSize(name, bytes);
  }
  return Buffer.concat(parts);
}

async function readFile(file: string): Promise<{ name: string; text: string }> {
  const name = file === "-" ? "standard input" : basename(file);
  const bytes = await readAll(name, file === "-" ? process.stdin : createReadStream(file)).catch((error: unknown) => {
    throw error instanceof Refusal ? error : new Refusal("invalid_input", `Cannot read ${file}: ${messageOf(error)}`);
  });
  return { name, text: decodeImport(name, bytes) };
}

function describeTask({ key, title, doneWhen = [] }: ImportResult["tasks"][number]): string[] {
  return [`${key ?? "-"} ${printableLine(title)}`, ...doneWhen.map((item) => `    - ${printableLine(item)}`)];
}

function describeImport(result: ImportResult, { dryRun, workspace }: ImportOptions): string {
  const { project, importId, doneLeftOut } = result;
  const added = result.tasks.filter(({ isNew }) => isNew);
  const where = `--project ${project}${workspace ? ` --workspace ${quoted(workspace)}` : ""}`;
  const summary = [
    `${dryRun ? "Would add" : "Added"} ${count(added.length, "task")} to ${project}.`,
    ...describePresent(result),
    doneLeftOut > 0 && `Left out ${count(doneLeftOut, "ticked or closed item")}, which --include-done takes too.`,
    ...result.notes,
    importId && `To undo it: ${commandLine(`task import --undo ${importId} ${where}`)}`,
  ];
  return paragraphs(added.flatMap(describeTask).join("\n"), summary.filter(Boolean).join("\n"));
}

export async function importTasks(file: string | undefined, options: ImportOptions): Promise<void> {
  const { dryRun, includeDone, github, label, undo } = options;
  if ([file, github, undo].filter((given) => given !== undefined).length !== 1) {
    throw new Refusal("invalid_input", "Give one of these: a file, - for standard input, --github, or --undo.");
  }
  if (label && !github)
    throw new Refusal("invalid_input", "--label chooses among GitHub issues, so it needs --github.");
  const target = projectTarget(options);
  if (undo !== undefined) {
    const undone = await callServer("undo_import", { ...target, ...parseInput(undoRequest, { importId: undo }) });
    return show(options, undone, describeUndo(undone));
  }
  const folder = new ProjectFolders(paths).withKey(target.project)?.folder;
  const { name, text } =
    file === undefined ? { name: "GitHub", text: listGithubIssues(folder, options) } : await readFile(file);
  checkImportText(name, text);
  const result = await callServer("import_tasks", { ...target, name, text, dryRun, includeDone });
  if (options.json) for (const note of result.notes) warn(note);
  show(options, result, describeImport(result, options));
}
