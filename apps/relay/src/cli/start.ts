/** `handback start`, `new` and `resume`: launch a session, now. */

import type { StartAction } from "@handback/protocol/commands/order";
import { newSessionAction, startAction } from "@handback/protocol/commands/order";
import { parseInput } from "@handback/protocol/input";
import { CALLS } from "@handback/protocol/link/calls";
import type { BaseBranch } from "@handback/protocol/link/description";
import { Refusal } from "@handback/protocol/refusal";
import { shortId } from "@handback/protocol/sessions/vocabulary";
import { formatBrief } from "@handback/protocol/tasks/brief";
import { chooseModel, describeModel } from "@handback/protocol/tasks/models";
import { describeElsewhere, describeLag, workElsewhere } from "@handback/protocol/tasks/starting-point";
import { programName } from "@handback/protocol/tasks/vocabulary";
import { DEFAULT_WORKTREE } from "@handback/protocol/worktrees/vocabulary";
import type { Launched } from "../control/contract.ts";
import { namesTask } from "../policy/launch-action.ts";
import { printableLine } from "../printable.ts";
import { requirePairing } from "../store/pairing.ts";
import { ProjectFolders } from "../store/project-folders.ts";
import { Settings } from "../store/settings.ts";
import { chooseProject, workspaceOf } from "./choose-project.ts";
import { askYesOrNo, commandLine, type JsonOption, paths, quote, show, warn } from "./context.ts";
import { withRelay } from "./relay-client.ts";
import { findSession } from "./sessions.ts";
import { describeShortcomings, lookForShortcomings } from "./shortcomings.ts";

export interface StartOptions extends JsonOption {
  agent?: string;
  model?: string;
  effort?: string;
  where?: string;
  workspace?: string;
  base?: string;
  fromUpstream?: boolean;
  allowMissing?: boolean;
}

export interface NewOptions extends StartOptions {
  project?: string;
  worktree?: string;
  label?: string;
  prompt?: string;
}

function showLaunch(options: JsonOption, verb: string, { record, note }: Launched): void {
  const { sessionId, brief, agent, model, effort, folder, activity, where, base, remarks = [] } = record;
  const session = shortId(sessionId);
  const next =
    activity === "waiting_trust" ? "It will ask whether you trust that folder. To answer" : "To watch or type";
  for (const remark of remarks) warn(remark);
  if (note) warn(note);
  show(
    options,
    { session, task: brief?.key ?? null, agent, model, effort, folder, base, note },
    `${verb} ${programName(agent)}${brief ? ` on ${brief.key}` : ""} in ${folder}, as session ${session}.\n` +
      (model || effort ? `It runs with ${describeModel(record)}.\n` : "") +
      (base ? `Its base is ${base}.\n` : "") +
      (where === "desktop"
        ? "Its desktop app has the first message ready for you to send."
        : `${next}, run:\n  ${commandLine(`attach ${session}`)}`),
  );
}

/** What the options say of a task's launch, as the server's calls take it. */
export function launchChoices(task: string, { workspace, agent, model, effort }: StartOptions): object {
  return {
    workspace: workspace ?? workspaceOf(task),
    agent: agent?.trim().toLowerCase(),
    model,
    effort: effort?.trim().toLowerCase(),
  };
}

export async function start(task: string, options: StartOptions): Promise<void> {
  const input = parseInput(CALLS.prepare_start.input, { task, ...launchChoices(task, options) });
  const { base } = parseInput(startAction.pick({ base: true }), { base: options.base });
  const { computerId } = requirePairing(paths);
  const { output } = await withRelay((relay) => relay.call("callServer", { name: "prepare_start", input }));
  const prepared = CALLS.prepare_start.output.parse(output);
  const { fromUpstream, allowMissing } = options;
  const action = {
    ...prepared,
    ...chooseModel(input, prepared),
    base: base ?? prepared.base,
    fromUpstream,
    allowMissing,
  };
  checkSameTask(input.task, action);
  if (!options.json) show(options, null, `${quote(formatBrief(action.task))}\n`);
  const project = new ProjectFolders(paths).find(action.project.id);
  const folder = project?.taskFolders[action.task.key] ?? project?.folder;
  const shortcomings = project && folder ? await lookForShortcomings({ ...project, folder }) : [];
  if (shortcomings.length > 0) warn(describeShortcomings(shortcomings));
  const canAsk = process.stdin.isTTY && !options.json;
  await confirmPlace(action, options.where, canAsk);
  const { base: from } = await withRelay((relay) => relay.call("checkBase", action));
  if (from) for (const work of workElsewhere(action, computerId)) warn(describeElsewhere(work));
  if (from?.lag && !fromUpstream) action.fromUpstream = await offerUpstream(from, canAsk);
  showLaunch(options, "Started", await withRelay((relay) => relay.call("start", action)));
}

export async function startWithoutTask(options: NewOptions): Promise<void> {
  requirePairing(paths);
  const action = parseInput(newSessionAction, {
    type: "new_session",
    project: chooseProject(options.project),
    worktree: options.worktree ?? DEFAULT_WORKTREE,
    agent: options.agent?.trim().toLowerCase() ?? new Settings(paths).defaultAgent(),
    label: options.label,
    prompt: options.prompt,
  });
  showLaunch(options, "Started", await withRelay((relay) => relay.call("launch", action)));
}

export async function resume(typed: string, options: JsonOption): Promise<void> {
  const { project, sessionId, brief: task, live } = await findSession(typed);
  const launched = await withRelay((relay) => relay.call("launch", { type: "resume", project, sessionId, task }));
  showLaunch(options, live ? "Already running:" : "Resumed", launched);
}

/** The server says what a task is, so this checks that it is the task that the owner typed. */
export function checkSameTask(typed: string, { task }: StartAction): void {
  if (!namesTask(typed, task))
    throw new Refusal("refused", `The server answered with ${task.key}, not ${typed}. Nothing was started.`);
}

/** `agreed` is the value of `--where`. */
export async function confirmPlace(
  { task, where }: StartAction,
  agreed: string | undefined,
  canAsk: boolean,
): Promise<void> {
  if (agreed !== undefined) {
    if (agreed.trim().toLowerCase() === where) return;
    throw new Refusal("conflict", `${task.key} is set to run in "${where}", not "${agreed}". Nothing was started.`);
  }
  if (where !== "cloud") return;
  const warning = `${printableLine(task.key)} is set to run in its vendor's cloud, which sends the task and your code there.`;
  if (!canAsk) throw new Refusal("refused", `${warning} To agree, add: --where cloud`);
  if (!(await askYesOrNo(`${warning} Start it?`))) throw new Refusal("refused", "Nothing was started.");
}

async function offerUpstream(base: BaseBranch, canAsk: boolean): Promise<boolean> {
  if (canAsk) return askYesOrNo(`${describeLag(base)} Start from ${base.lag?.upstream} instead?`);
  warn(`${describeLag(base)} The task starts from ${base.name}. With --from-upstream it would start from there.`);
  return false;
}
