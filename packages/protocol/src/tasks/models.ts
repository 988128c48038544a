/** Which model an agent runs with, and how hard that thinks. Free of zod, so that pages can import it cheaply. */
import { Refusal } from "../refusal.ts";
import { type Agent, DOER_NAMES, type Doer, type Place, projectAgent, whoDoes } from "./vocabulary.ts";

const COMMON_EFFORTS = ["low", "medium", "high", "xhigh", "max"] as const;
export const EFFORTS = ["off", "none", "minimal", ...COMMON_EFFORTS, "ultra"] as const;
export type Effort = (typeof EFFORTS)[number];

/** Given any other word, a CLI falls back to its default or sends the word on, so Handback checks it first. */
export const AGENT_EFFORTS: Record<Agent, readonly Effort[]> = {
  claude: COMMON_EFFORTS,
  codex: ["none", "minimal", ...COMMON_EFFORTS, "ultra"],
  copilot: ["none", "minimal", ...COMMON_EFFORTS],
  pi: ["off", "minimal", ...COMMON_EFFORTS],
};

/** It fits names such as `opus[1m]` and `openai/gpt-5.5`, and nothing that a CLI or a shell would read as more than a name. */
export const MODEL_NAME = /^[A-Za-z0-9][A-Za-z0-9._:/@[\]-]*$/;
export const MODEL_NAME_RULE = "must be a model's name, such as opus or openai/gpt-5.5";

/** What is left out is up to the CLI's own settings. */
export interface ModelChoice {
  model?: string | undefined;
  effort?: Effort | undefined;
}

/** The same, as a task, a project or a session stores it. */
export interface StoredModel {
  model: string | null;
  effort: Effort | null;
}

/** Takes the model and the effort, each from the first source that has one. */
export function chooseModel(...sources: (ModelChoice | StoredModel | false | undefined)[]): ModelChoice {
  const given = sources.flatMap((source) => source || []);
  const model = given.find((source) => source.model)?.model;
  const effort = given.find((source) => source.effort)?.effort;
  return { ...(model && { model }), ...(effort && { effort }) };
}

type PlannedTask = StoredModel & { doneBy: Doer | null; project: StoredModel & { agent: Agent | null } };

/** A model belongs to an agent, so the task's counts only for the task's agent, and the project's for the project's. */
export function plannedModel(task: PlannedTask, agent: Agent): ModelChoice {
  const { project } = task;
  return chooseModel(agent === whoDoes(task, project) && task, agent === projectAgent(project) && project);
}

/** Such as "opus, high effort". Empty if neither is chosen. */
export function describeModel({ model, effort }: ModelChoice | StoredModel): string {
  return [model, effort && `${effort} effort`].filter(Boolean).join(", ");
}

/** Why that agent cannot be launched there with that choice. Undefined if it can. */
export function whyModelUnfit({
  agent,
  where,
  model,
  effort,
}: ModelChoice & { agent: Agent; where: Place }): string | undefined {
  if (where !== "terminal" && (model || effort)) return "A model and an effort can be chosen only for a terminal.";
  const known = AGENT_EFFORTS[agent];
  if (!effort || known.includes(effort)) return undefined;
  return `${DOER_NAMES[agent]} has no effort "${effort}". Choose from: ${known.join(", ")}.`;
}

export function checkModel(launch: Parameters<typeof whyModelUnfit>[0]): void {
  const problem = whyModelUnfit(launch);
  if (problem) throw new Refusal("invalid_input", problem);
}
